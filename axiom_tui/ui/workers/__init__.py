"""Slow work, kept off the event loop."""
