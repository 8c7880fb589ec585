"""The user's settings and themes."""
