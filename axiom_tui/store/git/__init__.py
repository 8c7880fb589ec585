"""What git knows: the checkout, past versions, and what it ignores."""
