"""The person's own checkout: what HEAD holds, and committing to it."""
