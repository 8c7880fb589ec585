"""The hook for agents that edit with tools of their own.

It runs at every tool call. So `process` and all that it imports use only the cheapest parts of the
standard library, not even `typing` or `dataclasses`. The rest loads once a call is an edit.
"""
