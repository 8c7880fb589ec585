"""A project, the state of each of its plans, and the inbox."""
