"""Two byte strings to rows, and text made safe to show. No I/O."""
