"""Larkspur, the made-up company of `deskhand demo`: its people, articles, tickets and settings."""
