"""What has happened in a project, and searching it."""
