"""What must not leave the review: private files and credentials."""
