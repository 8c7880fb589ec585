"""Running a command in a workspace, and supervising it from outside."""
