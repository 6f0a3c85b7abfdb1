import weakref

import numpy as np
import pytest

import mrf
from mrf.levels import find_levels
from mrf.restoration import restore_planes

pytestmark = pytest.mark.filterwarnings("ignore::mrf.ConvergenceWarning")

QUICK = {"model": "pcd-3x3-8", "quality": "fast", "threads": 1}


@pytest.fixture
def stack(noisy):
    return np.stack([noisy + 100, np.zeros_like(noisy), noisy[::-1] + 400]).astype(np.uint16)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_planes_share_one_scale_and_noise_level_along_any_axis(stack, axis):
    whole = mrf.posterior(np.moveaxis(stack, 0, axis), axis=axis, samples=2, **QUICK)
    assert whole.sigma == pytest.approx(10, rel=0.15)
    assert whole.samples.shape == (2, *whole.image.shape)
    last = mrf.posterior(
        stack[2], whole.sigma, levels=find_levels(stack), seed=2, samples=2, **QUICK
    )
    np.testing.assert_array_equal(whole.image.take(2, axis), last.image, strict=True)
    np.testing.assert_array_equal(whole.std.take(2, axis), last.std)
    np.testing.assert_array_equal(whole.samples[1].take(2, axis), last.samples[1])


def test_each_plane_may_have_its_own_mask(stack):
    mask = np.random.default_rng(0).random(stack.shape) < 0.2
    filled = mrf.inpaint(np.where(mask, 60000, stack), mask, axis=0, **QUICK)
    np.testing.assert_array_equal(filled[~mask], stack[~mask])
    assert np.abs(filled - 1.0 * stack)[mask].mean() < 15


def test_planes_that_are_done_are_not_kept(noisy):
    read, held = [], []

    class Lazy:
        def __len__(self):
            return 12

        def __getitem__(self, index):
            held.append(sum(reference() is not None for reference in read))
            plane = noisy[:16, :16] + index
            read.append(weakref.ref(plane))
            return plane

    assert sum(1 for _ in restore_planes(Lazy(), **QUICK)) == 12
    assert max(held) <= 3


@pytest.mark.parametrize(
    ("shape", "axis", "cause"),
    [
        ((5, 8, 8), None, "give its axis"),
        ((8, 8), 0, "3 or 4"),
        ((5, 8, 8), 3, "axis must lie"),
        ((0, 8, 8), 0, "at least one"),
    ],
)
def test_unclear_stacks_are_refused(shape, axis, cause):
    with pytest.raises(mrf.InputError, match=cause):
        mrf.denoise(np.zeros(shape), axis=axis)
