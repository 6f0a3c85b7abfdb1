"""The error that bad input raises, and the warning of an unfinished result."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause, and any remedy."""


class ConvergenceWarning(UserWarning):
    """Sampling reached its limit on sweeps before the result was as accurate as was asked."""
