"""Sending notes to AX Code's sessions."""
