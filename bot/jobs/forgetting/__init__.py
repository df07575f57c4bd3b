"""Erases what is stored of one person, while workers go on answering everybody else."""
