"""Wiring agents to the review, undoing that, and testing that it holds."""
