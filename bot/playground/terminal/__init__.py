"""The workspace in a terminal, for SSH and scripts."""
