"""The tool loop, the model client, history and the prompt. Knows nothing of Slack."""
