"""A local stand-in for Slack, as strict as the real one. The tests use it too."""
