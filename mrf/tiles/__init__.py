"""The compiled Gaussian step on tiles of pixels, which every kind of field shares."""
