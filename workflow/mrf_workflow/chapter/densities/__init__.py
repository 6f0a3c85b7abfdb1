"""The stages that rank the density models."""
