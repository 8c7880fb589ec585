"""Review, approve and take back what a coding agent wants to write."""
