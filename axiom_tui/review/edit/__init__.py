"""Amending a plan, merging it, and approving automatically."""
