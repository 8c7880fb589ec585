"""Signing a bundle, and verifying its signatures against a trust store."""
