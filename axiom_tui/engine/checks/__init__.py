"""Profiles, predicates and the run that turns a bundle into a CheckReport."""
