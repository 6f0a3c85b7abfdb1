"""Likelihoods of models whose normalisers have no closed form."""
