"""Matched experiments: one set of tasks, two arms, and how the arms compare."""
