"""The log-likelihood rates of the MRFs."""
