"""Deciding whether a guard may run, running it, and reading what it prints."""
