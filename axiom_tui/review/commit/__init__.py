"""Committing approved work, and nothing else."""
