"""Deskhand's guarantees under faults, with real processes. Run `python -m tests.chaos --help`."""
