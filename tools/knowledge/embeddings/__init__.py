"""Vectors that stand for the meaning of a text: where they come from, and where they are kept."""
