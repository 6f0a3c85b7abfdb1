"""Maximum-likelihood learning by contrastive divergence, persistent or not."""

from mrf.learning.initialisation import initial_model
from mrf.learning.recipes import quick_settings
from mrf.learning.settings import Settings
from mrf.learning.trainer import DivergedError
from mrf.learning.training import train

__all__ = ["DivergedError", "Settings", "initial_model", "quick_settings", "train"]
