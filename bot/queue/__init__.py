"""The inbox and its workers. Knows nothing of what a job does."""
