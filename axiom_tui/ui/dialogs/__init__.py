"""Dialogs. The app hands them each key in turn, so type-ahead cannot overtake anything."""
