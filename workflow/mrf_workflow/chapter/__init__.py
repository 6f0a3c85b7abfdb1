"""The study `chapter`: the density models of the chapter on natural image statistics."""
