"""Keeping a workspace, its one waiting plan and the project in step."""
