"""Densities that can only be estimated or bounded: PoT, overcomplete ICA and the DBN."""
