"""Turns each kind of document into Markdown. The modules with heavy libraries are imported on first use."""
