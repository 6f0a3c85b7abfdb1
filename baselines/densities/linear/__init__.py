"""Exact densities of linearly filtered patches: ICA, its extensions, and the Lp family."""
