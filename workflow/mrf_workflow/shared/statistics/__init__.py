"""Sampling models, and comparing the samples with natural patches."""
