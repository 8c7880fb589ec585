"""Verifying, pruning and exporting the store."""
