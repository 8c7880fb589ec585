"""Writing files wholly or not at all, taking that back, and recovering from a crash."""
