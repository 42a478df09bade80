"""Real datasheets and army lists. Translation only: no rules."""
