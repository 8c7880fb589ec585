"""Comparing an agent in two arms."""
