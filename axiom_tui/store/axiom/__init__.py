"""AXIOM's own files in `.axiom/`, in AXIOM's formats."""
