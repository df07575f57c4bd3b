"""What follows a click."""
