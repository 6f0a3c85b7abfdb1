"""The experiment that goes beyond the paper."""
