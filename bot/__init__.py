"""The assistant: Slack in front, a tool loop behind, Redis between."""
