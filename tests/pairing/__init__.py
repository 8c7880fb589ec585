"""Reshaping plans, comments and notes, with agents on the other side."""
