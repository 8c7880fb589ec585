"""Following a project as it changes."""
