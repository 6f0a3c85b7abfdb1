"""The paper's claims, each with its tolerance and its basis.

Do not change a tolerance to change a verdict. docs/statistics.md says how they were chosen.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from mrf.evaluation.intervals import Estimate
from mrf_workflow.paper.claims.evidence import DERIVATIVES, FIGURE_6, Evidence
from mrf_workflow.paper.published import TABLE_1
from mrf_workflow.shared.reporting.verdicts import Relation

OLD, FIXED, SMALL, MEDIUM, LARGE = MRFS = (
    "schmidt-2010",
    "pcd-3x3-fixed-2010",
    "pcd-3x3-8",
    "pcd-5x5-8",
    "pcd-5x5-16",
)
#: The paper's procedure with none of our stabilisers.
WRITTEN = "pcd-3x3-8-as-written"


class Basis(NamedTuple):
    """How far a measurement is a test of the paper, and why not further."""

    name: Literal["independent", "calibrated", "changed protocol"]
    reason: str = ""


INDEPENDENT = Basis("independent")
OUR_RECIPE = Basis("changed protocol", "trained with our stabilisers")
FITTED = Basis("calibrated", "a setting was chosen on training images to give the published gap")
PROTOCOL = Basis("calibrated", "the protocol 8bit was chosen because it gives this score")
THRESHOLD = Basis("calibrated", "the threshold of activity was chosen to give this count")


class Claim(NamedTuple):
    """A claim. One that follows from others is not `counted`. A `finding` opens the report."""

    section: str
    text: str
    relation: Relation
    published: float
    tolerance: float
    basis: Basis
    measure: Callable[[Evidence], Estimate]
    counted: bool = True
    finding: str = ""


#: Method -> (basis, relation, PSNR tolerance, SSIM tolerance). The paper's own models may do better
#: than published. What they are compared with may not, and reimplementations get more room.
_LEVELS: dict[str, tuple[Basis, Relation, float, float]] = {
    "roth-black": (FITTED, "within", 0.15, 0.01),
    OLD: (INDEPENDENT, "within", 0.15, 0.01),
    FIXED: (OUR_RECIPE, "at least", 0.05, 0.004),
    SMALL: (OUR_RECIPE, "at least", 0.03, 0.004),
    MEDIUM: (OUR_RECIPE, "at least", 0.03, 0.004),
    LARGE: (OUR_RECIPE, "at least", 0.03, 0.004),
    "bls-gsm": (PROTOCOL, "within", 0.05, 0.004),
    "nlsc": (FITTED, "within", 0.12, 0.01),
    "bm3d": (PROTOCOL, "within", 0.05, 0.004),
}


def _level(method: str, column: str) -> Callable[[Evidence], Estimate]:
    return lambda run: run.level(method, column)


def _table_claims() -> Iterator[Claim]:
    """Each PSNR counts once: a trained model's as its gain over the row before, and not here.

    SSIM is a second score of the same images, and is not counted again.
    """
    for method, (basis, relation, *tolerances) in _LEVELS.items():
        scores = zip(("PSNR (dB)", "SSIM"), TABLE_1[method], tolerances, strict=True)
        for name, published, tolerance in scores:
            assert published is not None
            column = name[:4].lower()
            counted = column == "psnr" and basis != OUR_RECIPE
            rule = relation, published, tolerance
            yield Claim(
                "Table 1", f"{name} of {method}", *rule, basis, _level(method, column), counted
            )


# fmt: off
CLAIMS = (
    Claim("4.2", f"Gain over the 2010 model: {LARGE} minus {OLD} (dB)",
          "at least", 0.3, 0.1, OUR_RECIPE, lambda run: run.gain(LARGE, OLD), counted=False,
          finding="The largest model denoises 0.3 dB better than the model of 2010."),
    Claim("4.2", f"Competitive with BM3D: PSNR of {LARGE} minus bm3d (dB)",
          "at least", -0.09, 0.05, OUR_RECIPE, lambda run: run.gain(LARGE, "bm3d"), counted=False,
          finding="It comes within 0.09 dB of BM3D."),
    Claim("4.1", f"KL of {OLD} over that of {LARGE}, on the statistics of Figure 6",
          "at least", 10, 2, OUR_RECIPE, lambda run: run.kl_ratio(OLD, LARGE, FIGURE_6),
          finding="Its samples match photographs ten times as closely as the 2010 model's."),
    Claim("4.1", f"Largest marginal KL of {LARGE}",
          "below", 0.002, 0, OUR_RECIPE, lambda run: run.largest_kl(LARGE),
          finding="The marginals of its own filters match to a KL of 0.002."),
    Claim("4.2", f"Gain of the procedure as written: {WRITTEN} minus {OLD} (dB)",
          "at least", 0.23, 0.09, INDEPENDENT, lambda run: run.gain(WRITTEN, OLD),
          finding="The paper's procedure, as written, gains 0.23 dB with 3×3 filters."),
    Claim("4.1", f"KL of {OLD} over that of {WRITTEN}, on the statistics of Figure 6",
          "at least", 10, 2, INDEPENDENT, lambda run: run.kl_ratio(OLD, WRITTEN, FIGURE_6),
          finding="As written, it also gives the tenfold closer samples."),
    Claim("3.1", "PCD against CD at equal budget, both with a fixed border: PSNR (dB)",
          "above", 0, 0, OUR_RECIPE,
          lambda run: run.change("controlled", "pcd-fixed-border", "cd", "psnr"),
          finding="With all else equal, PCD gives a better denoiser than CD."),
    Claim("3.1", "KL of CD over that of PCD at equal budget, both with a fixed border",
          "above", 1, 0, OUR_RECIPE,
          lambda run: run.ratio("controlled", "cd", "pcd-fixed-border", "kl_fixed"),
          finding="With all else equal, PCD gives more natural samples than CD."),
    Claim("3.1", f"Largest marginal KL of {FIXED}",
          "below", 0.01, 0, OUR_RECIPE, lambda run: run.largest_kl(FIXED)),
    Claim("3.2", "A sample's interior keeps its start's contrast: fixed border minus torus",
          "above", 0, 0, OUR_RECIPE, lambda run: run.border_memory()),
    Claim("3.2", "KL of training with a fixed border over that of training on a torus",
          "above", 1, 0, OUR_RECIPE,
          lambda run: run.ratio("controlled", "pcd-fixed-border", "pcd-torus", "kl")),
    Claim("3.3", f"Inactive filters of {OLD}",
          "within", 3, 1, THRESHOLD, lambda run: run.inactive_filters(OLD)),
    Claim("3.3", "Filters decay: inactive ones without normalisation minus with it",
          "above", 0, 0, INDEPENDENT,
          lambda run: run.change("ablation", "written-no-normalisation", "written", "inactive")),
    Claim("3.4", "Distinct filters after a broad start minus after a uniform one",
          "above", 0, 0, INDEPENDENT,
          lambda run: run.change("ablation", "written", "written-uniform-start", "distinct")),
    Claim("4.1", f"Marginal KL of {OLD} over that of {SMALL}",
          "above", 1, 0, OUR_RECIPE, lambda run: run.kl_ratio(OLD, SMALL, None)),
    Claim("4.1", f"KL of {OLD} over that of {SMALL}, on the statistics of Figure 6",
          "at least", 10, 2, OUR_RECIPE, lambda run: run.kl_ratio(OLD, SMALL, FIGURE_6)),
    Claim("4.1", f"Derivative KL of {SMALL} over that of {LARGE}",
          "above", 1, 0, OUR_RECIPE, lambda run: run.kl_ratio(SMALL, LARGE, DERIVATIVES),
          counted=False),
    Claim("4.2", f"Gain from PCD potentials: {FIXED} minus {OLD} (dB)",
          "at least", 0.15, 0.05, OUR_RECIPE, lambda run: run.gain(FIXED, OLD)),
    Claim("4.2", f"Gain from the full procedure: {SMALL} minus {FIXED} (dB)",
          "at least", 0.08, 0.04, OUR_RECIPE, lambda run: run.gain(SMALL, FIXED)),
    Claim("4.2", f"Gain from larger filters: {MEDIUM} minus {SMALL} (dB)",
          "at least", 0.04, 0.03, OUR_RECIPE, lambda run: run.gain(MEDIUM, SMALL)),
    Claim("4.2", f"Gain from more filters: {LARGE} minus {MEDIUM} (dB)",
          "at least", 0.04, 0.03, OUR_RECIPE, lambda run: run.gain(LARGE, MEDIUM)),
    Claim("4.2", f"Gain over Roth and Black: {LARGE} minus roth-black (dB)",
          "at least", 0.8, 0.15, FITTED, lambda run: run.gain(LARGE, "roth-black"), counted=False),
    Claim("4.2", f"Competitive with BM3D: SSIM of {LARGE} minus bm3d",
          "at least", 0.002, 0.002, OUR_RECIPE, lambda run: run.gain(LARGE, "bm3d", "ssim"),
          counted=False),
    Claim("4.2", f"Competitive with NLSC: PSNR of {LARGE} minus nlsc (dB)",
          "at least", -0.02, 0.1, FITTED, lambda run: run.gain(LARGE, "nlsc"), counted=False),
    *_table_claims(),
)
# fmt: on
