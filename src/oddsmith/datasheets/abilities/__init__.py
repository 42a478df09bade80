"""What an ability does: reading it from its text, and saying it in a player's words."""
