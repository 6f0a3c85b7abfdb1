"""The study `priors`: our own priors, and the comparisons that justify their settings."""
