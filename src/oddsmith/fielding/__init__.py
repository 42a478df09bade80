"""Units on the table, and the fights that two of them make."""
