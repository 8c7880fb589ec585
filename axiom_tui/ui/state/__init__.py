"""What is selected, and what the screen says about it."""
