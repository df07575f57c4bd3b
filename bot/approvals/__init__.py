"""Proposals, their states and the audit trail. Knows nothing of Slack or models."""
