"""The project's files as a whole: walking, scanning and copying them."""
