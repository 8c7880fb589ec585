"""Committing a plan to a new branch, in a worktree of its own."""

BRANCH_NOTE = "branching.json"
"""In the data folder, from the start of an attempt until it has been cleared away."""
