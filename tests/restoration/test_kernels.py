import numpy as np
import pytest
from scipy import signal

from mrf import InputError
from mrf.restoration.kernels import read_kernel


def bell(side, width):
    taps = signal.windows.gaussian(side, width)
    return np.outer(taps, taps) / taps.sum() ** 2


def response(kernel):
    """Return what the kernel makes of one bright pixel."""
    return signal.convolve(signal.unit_impulse((41, 41), "mid"), kernel / kernel.sum(), "same")


ROWS, COLUMNS = np.mgrid[-7:8, -7:8]
RADII = np.hypot(ROWS, COLUMNS)
BLURS = {
    "bell": bell(15, 1.5),
    "disc": 1.0 * (RADII < 3.3),
    "slanted streak": 1.0 * ((ROWS == COLUMNS) & (RADII < 6)),
    "level streak": 1.0 * ((ROWS == 0) & (RADII < 4)),
}
FORMS = {
    "even": lambda k: np.pad(k, (1, 0)),
    "even in one side": lambda k: np.pad(k, [(0, 0), (1, 0)]),
    "wrapped": np.fft.ifftshift,
    "wrapped and even": lambda k: np.fft.ifftshift(np.pad(k, (1, 0))),
    "wrapped in a frame": lambda k: np.fft.ifftshift(np.pad(k, (249, 248))),
    "on an offset": lambda k: k + 0.1 * k.max(),
    "on a high offset": lambda k: k + 20 * k.max(),
    "below zero": lambda k: k - 0.05 * k.max(),
    "inverted": lambda k: k.max() - k,
    "inverted and even": lambda k: np.pad(k.max() - k, (1, 0), "edge"),
    "wrapped on an offset": lambda k: np.fft.ifftshift(k) + 0.1 * k.max(),
    "grey as RGB": lambda k: np.dstack([k] * 3),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", BLURS)
def test_every_form_gives_the_same_blur(name, form):
    read = read_kernel(FORMS[form](BLURS[name]))
    assert np.abs(response(read) - response(BLURS[name])).sum() < 0.01


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("seed", range(3))
def test_a_measured_kernel_loses_its_offset_and_the_noise_on_it(seed, sign):
    truth = bell(31, 1.5)
    bead = np.random.default_rng(seed).normal(1000 + sign * 500 * truth / truth.max(), 3).round()
    assert np.abs(response(read_kernel(bead)) - response(truth)).sum() < 0.06


@pytest.mark.parametrize("kernel", [bell(3, 0.8), bell(7, 2.5), bell(9, 1.6)[4:5]])
def test_a_kernel_that_fills_its_array_is_unwrapped_too(kernel):
    np.testing.assert_allclose(read_kernel(np.fft.ifftshift(kernel)), kernel / kernel.sum())


@pytest.mark.parametrize(
    "kernel",
    [
        *(bell(side, width) for side, width in [(15, 1.5), (9, 1.6), (7, 5), (8, 1.5), (5, 1)]),
        *(np.ones(shape) for shape in [(1, 1), (2, 2), (9, 9), (1, 8)]),
        1 / (1 + RADII**2),
        np.sinc(RADII / 3) ** 2,
        1.0 * (RADII < 9.5),
        1.0 * (RADII < 7.4),
        1.0 * (abs(RADII - 6) < 1),
        np.eye(9),
        np.eye(9) + np.eye(9)[::-1],
        np.minimum.outer(*[[1.0, 2, 3, 2, 1]] * 2),
        np.array([[1.0, 0, 0, 0, 1]]),
        np.exp(-np.arange(7.0) / 3)[None],
        np.array([[1.0, 1, 1], [1, 4, 1], [1, 1, 1]]),
    ],
)
def test_ordinary_kernels_are_only_scaled(kernel):
    np.testing.assert_array_equal(read_kernel(kernel), kernel / kernel.sum())


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        (np.pad(bell(7, 1), (0, 25)), "one side of its array's centre"),
        (bell(3, 0.8).max() - bell(3, 0.8), "inverted or wrapped"),
        (np.zeros((5, 5)), "positive sum"),
        ([[1, np.nan]], "NaN"),
        ([1, 2, 1], "2-D"),
        ([[1, 2], [1]], "rectangular"),
        ("kernel.csv", "integers or floats"),
        (np.ones((1, 256)), "at most 255"),
    ],
)
def test_unclear_kernels_are_refused_with_their_cause(kernel, cause):
    with pytest.raises(InputError, match=cause):
        read_kernel(kernel)
