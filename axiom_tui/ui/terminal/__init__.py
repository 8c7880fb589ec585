"""The terminal itself: its driver, notifications and the editor."""
