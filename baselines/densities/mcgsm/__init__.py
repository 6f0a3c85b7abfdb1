"""Mixtures of conditional Gaussian scale mixtures (Theis, Hosseini and Bethge, 2012).

`conditional` is the density of one pixel given its neighbours, and `training` fits it. The chain
rule (equation 1.15 of the chapter) makes of it a density of `images`, and one of `patches`.
"""
