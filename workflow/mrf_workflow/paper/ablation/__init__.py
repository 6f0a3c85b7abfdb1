"""Variants of one model, each trained from several seeds."""
