"""The write gate: compile, check, apply, roll back, recover."""
