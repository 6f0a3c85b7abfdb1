"""Fetching, verifying and storing photographs and published models."""
