"""Many weapons against many units at once, as products of offences and response tables."""
