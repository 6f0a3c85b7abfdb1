"""Adding noise, running each kind of denoiser, and scoring the results."""
