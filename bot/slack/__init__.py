"""Payloads in, replies and cards out, and who is speaking."""
