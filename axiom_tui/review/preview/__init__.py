"""What the reviewer is shown of a change."""
