"""Mixtures of Gaussians and of Gaussian scale mixtures (equations 1.6, 1.13 and 1.14)."""
