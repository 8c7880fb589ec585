"""Deciding about work that is in the project already."""
