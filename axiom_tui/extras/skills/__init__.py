"""Turning verified work into a SKILL.md."""
