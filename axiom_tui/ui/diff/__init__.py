"""The diff pane: one stream of rows over all files."""
