"""Measurements of Deskhand, each run as `python -m benchmarks.NAME`."""
