"""The files of a workspace: where they are, what they started from, and what has changed."""
