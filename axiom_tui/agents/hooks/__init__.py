"""The hook for agents that edit with tools of their own.

It runs at every tool call. So `main` and all that it imports use only the cheapest parts of the
standard library, not even `typing` or `dataclasses`. The work is done in `handler`: by the open
app's `server`, which has the engine loaded, or else in the hook's own process.
"""
