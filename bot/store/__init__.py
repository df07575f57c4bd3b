"""The Redis connection, the embedded server and the format version."""
