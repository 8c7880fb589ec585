"""The tools, each declared once beside its handler."""
