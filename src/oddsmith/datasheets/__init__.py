"""What is printed, and where it is kept. No fight is assembled here."""
