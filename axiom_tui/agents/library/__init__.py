"""The Python library for harnesses."""
