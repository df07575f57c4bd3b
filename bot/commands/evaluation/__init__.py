"""Puts the configured model through scenarios, in the real bot, and grades what happened."""
