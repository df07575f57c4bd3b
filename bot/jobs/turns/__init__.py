"""Answering a message."""
