"""EPLL, the expected patch log-likelihood of Zoran and Weiss (ICCV 2011)."""

from baselines.denoisers.patch_mixture.denoiser import epll

__all__ = ["epll"]
