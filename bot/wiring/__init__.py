"""Builds each exchangeable part from the settings, for the app and for the commands."""
