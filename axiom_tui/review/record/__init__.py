"""Putting what an agent wrote by itself into the log, turn by turn."""
