"""Damage images, score restorations and their error bars, and put intervals on the scores.

Images are in grey levels 0-255. docs/leaderboard.md gives the protocols that are built from these.
"""

from mrf.evaluation.captures import captured
from mrf.evaluation.degradations import Case, Degradation, image_seed, noisy_image
from mrf.evaluation.intervals import Estimate, gap_over_seeds, paired_gap
from mrf.evaluation.registration import best_shift, matched_in_gain, shifted
from mrf.evaluation.scores import luminance, psnr, ssim
from mrf.evaluation.scoring import Scoring
from mrf.evaluation.uncertainty import (
    constant_error_bar,
    coverage,
    negative_log_likelihood,
    uncertainty_scores,
)

__all__ = [
    "Case",
    "Degradation",
    "Estimate",
    "Scoring",
    "best_shift",
    "captured",
    "constant_error_bar",
    "coverage",
    "gap_over_seeds",
    "image_seed",
    "luminance",
    "matched_in_gain",
    "negative_log_likelihood",
    "noisy_image",
    "paired_gap",
    "psnr",
    "shifted",
    "ssim",
    "uncertainty_scores",
]
