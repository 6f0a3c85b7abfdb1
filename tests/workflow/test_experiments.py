"""The restoration experiments are what they claim to be, and fair to the classical methods."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data, restoration

from mrf_workflow.leaderboard import classical, damage
from mrf_workflow.leaderboard.experiments import BLUR_NOISE, coverage
from mrf_workflow.shared.denoising.noise import noisy_image
from mrf_workflow.shared.denoising.scores import psnr


def test_gaussian_errors_are_covered_nine_times_in_ten():
    errors = 3 * np.random.default_rng(0).standard_normal(100_000)
    assert coverage(errors, 0, 3) == pytest.approx(0.9, abs=0.004)


@pytest.mark.parametrize(
    ("draw", "share"), [(damage.stroke_mask, 0.1), (damage.scattered_mask, 0.7)]
)
def test_masks_hide_the_stated_share(draw, share):
    assert draw((321, 481), np.random.default_rng(0)).mean() == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("kernel", [damage.gaussian_kernel(), damage.motion_kernel()])
def test_wiener_filter_is_not_handicapped_by_the_border(kernel):
    assert kernel.sum() == pytest.approx(1)
    clean, blurred = damage.blur(data.camera()[::2, ::2], kernel)
    padded = classical.wiener(noisy_image(blurred, "1", BLUR_NOISE, "8bit"), kernel)

    # The filter's ideal case: a blur that really wraps around.
    wrapped = ndimage.convolve(clean.astype(float), kernel, mode="wrap")
    observed = noisy_image(wrapped, "1", BLUR_NOISE, "8bit") / 255
    ideal = 255 * restoration.unsupervised_wiener(observed, kernel, clip=False, rng=0)[0]
    assert psnr(clean, padded) > psnr(clean, ideal) - 0.3
