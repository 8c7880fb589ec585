"""Syntax colour, worked out lazily in a child process. Only that process imports pygments."""
