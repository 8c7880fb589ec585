"""The hook for agents that edit with tools of their own."""
