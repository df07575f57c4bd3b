"""Confluence Cloud as a source of articles."""
