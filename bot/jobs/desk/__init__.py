"""The desk around the conversations: ticket updates, the staff channel, incidents."""
