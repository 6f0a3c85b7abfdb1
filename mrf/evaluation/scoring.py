"""All the scores of one restored image, under a protocol."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.errors import InputError
from mrf.evaluation.registration import best_shift, shifted
from mrf.evaluation.scores import comparable, psnr, ssim
from mrf.evaluation.uncertainty import negative_log_likelihood, uncertainty_scores

# No restorer is wrong by these factors, and any mistaken range is: 1, 4095 or 65535 for 255.
_WRONG_SCALE, _WRONG_SCALE_OF_STD = 8, 64
# The strongest noise that a task may add. A method may leave it all in.
_MOST_NOISE = 255
_SSIM_WINDOW = 11


@dataclass(frozen=True)
class Scoring:
    """How an estimate is set against the truth. By default, all of it is scored as it lies.

    Attributes
    ----------
    border : int
        So many pixels on each side are left out.
    reach : int
        The estimate is first moved onto the truth, by up to so many pixels.

    Examples
    --------
    >>> clean = np.full((16, 16), 100)
    >>> scores = Scoring().score(clean, clean + 2.55, std=2)
    >>> round(scores["psnr"], 2), scores["coverage"], scores["coverage_50"]
    (40.0, 1.0, 0.0)
    """

    border: int = 0
    reach: int = 0

    def score(
        self,
        clean: NDArray[Any],
        mean: NDArray[Any],
        std: ArrayLike | None = None,
        missing: NDArray[np.bool_] | None = None,
        constant: float | None = None,
    ) -> dict[str, float]:
        """Return `psnr`, `ssim` and, where there are error bars, the `uncertainty_scores`.

        Parameters
        ----------
        std : array or float, optional
            The estimate's error bars.
        missing : array of the image's shape, optional
            The values that were not observed. Error bars are scored on those alone, and
            `psnr_missing` is their PSNR.
        constant : float, optional
            One error bar for all values, whose score is `constant_nll`. It stands in for `std`.

        Raises
        ------
        InputError
            If the estimate or its error bars have the wrong shape, or are not in grey levels.
        """
        _check_scale(clean, mean, std)
        if min(clean.shape[:2]) < 2 * self.border + _SSIM_WINDOW:
            raise InputError(f"an image of {clean.shape[:2]} is too small to score")
        spread = np.broadcast_to((constant or 0) if std is None else std, clean.shape)
        if self.reach:
            shift = best_shift(clean, mean, self.reach)
            mean, spread = shifted(mean, shift), shifted(spread, shift)
        inner = (slice(self.border, -self.border or None),) * 2
        unknown = (np.ones(clean.shape, bool) if missing is None else missing)[inner]
        clean, mean, spread = clean[inner], mean[inner], spread[inner]
        scores = {"psnr": psnr(clean, mean), "ssim": ssim(clean, mean)}
        if missing is not None:
            scores["psnr_missing"] = psnr(clean[unknown], mean[unknown])
        if std is not None or constant is not None:
            scores |= uncertainty_scores(clean, mean, spread, unknown)
        if std is not None:
            scores["mean_std"] = float(spread[unknown].mean())
        if constant is not None:
            scores["constant_nll"] = negative_log_likelihood(
                clean[unknown], mean[unknown], constant
            )
        return scores


def _check_scale(clean: NDArray[Any], mean: NDArray[Any], std: ArrayLike | None) -> None:
    errors = np.subtract(*comparable(clean, mean))
    size, due = _rms(mean), _rms(clean)
    too_small = size < due / _WRONG_SCALE and due > 1
    if too_small or size > _WRONG_SCALE * due + _MOST_NOISE:
        raise InputError(
            f"the estimate runs from {mean.min():.3g} to {mean.max():.3g}, and the truth from "
            f"{clean.min():.3g} to {clean.max():.3g}: give it in grey levels 0-255"
        )
    # A std of 0 is a claim of certainty, on any scale.
    if std is not None and _rms(errors) > 1 and np.any(std):
        ratio = _rms(std) / _rms(errors)
        if not 1 / _WRONG_SCALE_OF_STD < ratio < _WRONG_SCALE_OF_STD:
            raise InputError(
                f"the std is about {_rms(std):.3g}, and the error {_rms(errors):.3g}: "
                "give the std in grey levels 0-255"
            )


def _rms(values: ArrayLike) -> float:
    return float(np.sqrt(np.square(values, dtype=float).mean()))
