"""Risk battles."""
