"""The one rule for an image's range: the contrast that the prior sees, and where the sensor clips.

It looks only at the order of values and at ratios of their differences, so multiplying the data by
a constant, or adding one, moves the levels with it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.arguments import as_array, as_flag, as_positive
from mrf.errors import InputError

# This share of the pixels at either end may be defects.
_STRAY_SHARE = 0.001
# Fewer distinct values than this are a drawing's inks, of which none is a filler.
_FEWEST_SHADES = 16

# The grey levels that a noisy image is to span. Too little contrast costs less than too much.
_NOISY_SPAN = 128
# In grey levels: noise much fainter than this falls below the priors' narrowest states.
_FAINTEST_NOISE = 4.0
# In grey levels squared: where noise × contrast is larger, their widest states blunt edges.
_MOST_NOISE_TIMES_CONTRAST = 10_000.0

# In grey levels: beyond this, single precision loses the noise.
_WIDEST_SPAN = 1e6

# Floats that span this much are grey levels already, perhaps with noise or drawn from a prior.
_GREY_SPANS = (4, 4 * 255)


@dataclass(frozen=True)
class Levels:
    """How an image's values relate to the grey levels 0-255 of a prior.

    Attributes
    ----------
    black, white : float
        The values that stand for 0 and 255.
    low, high : float
        The values at which the sensor clips, or ∓inf.
    measured : bool
        Whether black and white come from the data, and not from `data_range` or 8 bits.
    """

    black: float
    white: float
    low: float = -np.inf
    high: float = np.inf
    measured: bool = False

    def __post_init__(self) -> None:
        if not (-np.inf < self.black < self.white < np.inf and self.low < self.high):
            raise InputError(f"black must lie below white, and low below high, unlike in {self}")

    @property
    def span(self) -> float:
        """White less black."""
        return self.white - self.black

    @property
    def reach(self) -> tuple[float, float]:
        """The values beyond which a pixel is an outlier, such as a hot pixel."""
        if not self.measured:
            return -np.inf, np.inf
        return self.black - self.span, self.white + self.span

    def scale(self, sigma: float = 0.0) -> float:
        """Return the image's own units in one grey level, under noise of this σ.

        A measured span is given less contrast, unless that leaves the noise too faint to remove.
        """
        if not (self.measured and sigma):
            return self.span / 255
        # A few pixels may span less than their noise does.
        span = max(self.span, 4 * sigma)
        finest = np.sqrt(sigma) * np.sqrt(span / _MOST_NOISE_TIMES_CONTRAST)
        return float(
            max(min(span / _NOISY_SPAN, sigma / _FAINTEST_NOISE), finest, span / _WIDEST_SPAN)
        )

    def to_grey(self, pixels: ArrayLike, scale: float | None = None) -> NDArray[np.float32]:
        """Return `pixels` in grey levels, with outliers pulled in to `reach`."""
        values, scale = np.asarray(pixels), scale or self.scale()
        if self.measured or self.black:
            shifted = values.astype(float).clip(*self.reach)
            shifted -= self.black
            return np.divide(shifted, scale, out=shifted).astype(np.float32)
        # Single precision is enough, at half the memory, where the scale is a whole number.
        dtype = np.result_type(values, np.float32) if scale in (1, 257) else float
        return np.divide(values, scale, dtype=dtype).astype(np.float32, copy=False)


class _Survey(NamedTuple):
    """One plane's robust ends, its extremes, and whether values pile up at those."""

    black: float
    white: float
    least: float
    most: float
    piled_low: bool
    piled_high: bool


def find_levels(
    planes: Iterable[ArrayLike], data_range: float | None = None, clipped: bool | None = None
) -> Levels:
    """Return the levels that these images share.

    Parameters
    ----------
    planes : iterable of (H, W) or (H, W, 3) arrays of one dtype
        They are read once and not kept. Masked and non-finite values are ignored.
    data_range : float, optional
        The value of white, where black is 0. It is 255 for uint8, and otherwise measured.
    clipped : bool, optional
        As in `mrf.posterior`.

    Examples
    --------
    >>> counts = np.tile(np.arange(1000, 1400, dtype=np.uint16), (10, 1))
    >>> counts[5, 5] = 65535
    >>> levels = find_levels([counts])
    >>> levels.black, levels.white
    (1000.0, 1399.0)
    """
    if clipped is not None:
        clipped = as_flag("clipped", clipped)
    if not isinstance(planes, Iterable):
        raise InputError(f"planes must be a sequence of images, not {type(planes).__name__}")
    arrays = (as_array("the image", plane) for plane in planes)
    if (first := next(arrays, None)) is None:
        raise InputError("there are no images")
    images = chain([first], arrays)
    if data_range is None and first.dtype != np.uint8:
        return _measured_levels(images, clipped is not False)

    white = 255.0 if data_range is None else as_positive("data_range", data_range)
    if first.dtype.kind != "f" and white > np.iinfo(first.dtype).max:
        raise InputError(f"data_range is {white:g}, which is more than {first.dtype} can hold")
    if clipped is None and first.dtype.kind == "i":
        # A negative value shows that nothing was clipped at 0.
        clipped = not any(np.ma.filled(image < 0, False).any() for image in images)
    if first.dtype.kind == "u" if clipped is None else clipped:
        return Levels(0.0, white, 0.0, white)
    return Levels(0.0, white)


def training_levels(images: Iterable[ArrayLike], data_range: float | None = None) -> Levels:
    """Return `find_levels` for images of one dtype, unless they are in grey levels already.

    Those keep their units, since a model is to describe images in the units that it was given.
    """
    least, most, whole = np.inf, -np.inf, True

    def watched() -> Iterable[NDArray[Any]]:
        nonlocal least, most, whole
        for image in images:
            array = as_array("a training image", image)
            if array.size:
                least, most = min(least, float(array.min())), max(most, float(array.max()))
            whole = array.dtype.kind != "f"
            yield array

    stream = watched()
    levels = find_levels(stream, data_range)
    if data_range is not None:
        for _ in stream:
            pass
        # Noise may take floats past their range, but not by as much as the range itself.
        margin = 0 if whole else levels.span
        if least < -levels.span or most > levels.span + margin:
            raise InputError(
                f"the training images span {least:g} to {most:g}, but data_range is {levels.span:g}"
            )
    elif levels.measured:
        fits = (
            least >= 0 and most <= 255 if whole else _GREY_SPANS[0] < most - least < _GREY_SPANS[1]
        )
        return Levels(0.0, 255.0) if fits else levels
    return levels


def _measured_levels(images: Iterable[NDArray[Any]], clipped: bool) -> Levels:
    black = least = low = np.inf
    white = most = high = -np.inf
    for survey in filter(None, map(_survey, images)):
        least, most = min(least, survey.least), max(most, survey.most)
        # A blank frame says nothing of the others' contrast.
        if survey.black < survey.white:
            black, white = min(black, survey.black), max(white, survey.white)
        low = min(low, survey.least) if survey.piled_low else low
        high = max(high, survey.most) if survey.piled_high else high
    if least > most:
        raise InputError("the image has no pixel that is known and finite")
    if max(-black, white) > 1e300:
        raise InputError("the image's values are too large to compute with: scale them down")
    if black > white:
        black, white = least, most if most > least else least + (abs(least) or 1.0)
    low = low if clipped and low == least else -np.inf
    high = high if clipped and high == most else np.inf
    return Levels(black, white, low, high, measured=True)


def _survey(image: NDArray[Any]) -> _Survey | None:
    if image.ndim not in (2, 3):
        raise InputError(f"an image must have shape (H, W) or (H, W, 3), not {image.shape}")
    pixels = np.ma.getdata(image)
    usable = np.isfinite(pixels) & ~np.ma.getmaskarray(image)
    if pixels.ndim == 3 and (pixels == pixels[..., :1])[usable].all():
        pixels, usable = pixels[..., 0], usable[..., 0]
    shades, counts = np.unique_counts(pixels[usable])
    if not len(shades):
        return None
    least, most = float(shades[0]), float(shades[-1])
    piled = _piles_up(counts), _piles_up(counts[::-1])

    content = _without_fillers(shades)
    shades, ranks = shades[content], counts[content].cumsum()
    usable &= (pixels >= shades[0]) & (pixels <= shades[-1])
    strays = int(np.ceil(_STRAY_SHARE * ranks[-1])) if ranks[-1] > _FEWEST_SHADES else 0
    black, white = shades[np.searchsorted(ranks, [1 + strays, ranks[-1] - strays])]
    # A star is rare too, but unlike a defect it fills a square of 2 × 2 pixels.
    squares = _over_squares(np.logical_and, usable)
    black = _over_squares(np.maximum, pixels).min(initial=black, where=squares)
    white = _over_squares(np.minimum, pixels).max(initial=white, where=squares)
    return _Survey(float(black), float(white), least, most, *piled)


def _over_squares(combine: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
    pairs = combine(values[1:], values[:-1])
    return combine(pairs[:, 1:], pairs[:, :-1])


def _piles_up(counts: NDArray[np.intp]) -> bool:
    """Return whether the first value is far more common than the tail that leads to it."""
    return len(counts) > 1 and bool(counts[0] > 2 * counts[1:4].mean() + 6)


def _without_fillers(shades: NDArray[Any]) -> slice:
    """Leave out an extreme value far from all the others, such as padding or -9999 for no data."""
    if len(shades) <= _FEWEST_SHADES:
        return slice(None)
    least, second, last_but_one, most = shades[[0, 1, -2, -1]].astype(float)
    gap = 2 * (last_but_one - second)
    return slice(int(second - least > gap), len(shades) - int(most - last_but_one > gap))
