"""Patches in three formats."""
