"""Hooks for one launch of each CLI. Nothing is written to a project or to the settings."""
