"""The restoration experiments are what they claim to be, and fair to the classical methods."""

import pytest
from scipy import ndimage
from skimage import data, restoration

from mrf.evaluation import Degradation, damage, noisy_image, psnr
from mrf_workflow.leaderboard import classical
from mrf_workflow.leaderboard.experiments import BLUR_NOISE


@pytest.mark.parametrize("kernel", [damage.gaussian_kernel(), damage.motion_kernel()])
def test_wiener_filter_is_not_handicapped_by_the_border(kernel):
    assert kernel.sum() == pytest.approx(1)
    clean, blurred, _ = Degradation(kernel).apply(data.camera()[::2, ::2], 0)
    padded = classical.wiener(noisy_image(blurred, "1", BLUR_NOISE, "8bit"), kernel)

    # The filter's ideal case: a blur that really wraps around.
    wrapped = ndimage.convolve(clean.astype(float), kernel, mode="wrap")
    observed = noisy_image(wrapped, "1", BLUR_NOISE, "8bit") / 255
    ideal = 255 * restoration.unsupervised_wiener(observed, kernel, clip=False, rng=0)[0]
    assert psnr(clean, padded) > psnr(clean, ideal) - 0.3
