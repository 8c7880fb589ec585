"""Combines several entries of the inbox, and approves them under one digest."""
