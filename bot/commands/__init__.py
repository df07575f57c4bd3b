"""What each command of `deskhand` does."""
