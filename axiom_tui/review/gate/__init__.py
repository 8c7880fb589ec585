"""Submitting, approving and rejecting plans."""
