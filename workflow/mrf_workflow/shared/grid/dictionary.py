"""Learn the dictionary that NLSC starts from."""

from pathlib import Path

import numpy as np

from baselines import denoisers
from mrf_workflow.shared.data.archives import read_images


def learn_dictionary(photographs: Path, dictionary: Path, sigma: float) -> None:
    """Learn it from the training photographs, with the patch size that suits `sigma`."""
    np.save(dictionary, denoisers.learn_dictionary(list(read_images(photographs).values()), sigma))
