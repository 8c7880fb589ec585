"""The project's files as a whole: walking and copying them."""
