"""Figures 1 to 7. A figure whose models or variants the config lacks is left out."""

from dataclasses import replace
from typing import NamedTuple


class Plot(NamedTuple):
    title: str
    caption: str
    stage: str
    inputs: dict
    settings: dict = {}


def preferred(wanted, available, most):
    """The paper's choice as far as the config has it, and else the config's first few."""
    return [name for name in wanted if name in available] or list(available)[:most]


def marginals_plot(title, caption, stage, names):
    inputs = {
        "models": list(map(model_file, names)),
        "histograms": list(map(histograms_file, names)),
    }
    return Plot(title, caption, f"model_figures:{stage}", inputs, {"names": names})


def ablated(**change):
    """The (variant, seed) of two runs that differ by just this change: with it, then without."""
    runs = {training.settings: run for run, training in reversed(VARIANTS.items())}
    for run, training in VARIANTS.items():
        changed = replace(training.settings, **change)
        if changed != training.settings and changed in runs:
            return [runs[changed], run]
    return None


#: What the figures and the report show. The image is in landscape, with edges and fine detail.
SHOWN_CONDITION = preferred([("8bit", 25)], CONDITIONS, 1)[0]
REFERENCE_METHOD = preferred(["bm3d", "bls-gsm"], METHODS, 1)[0]
BEST_MRF = preferred(["pcd-5x5-16", "shipped-pcd-5x5-16", "pcd-3x3-8"], METHODS, 1)[0]
EXAMPLE_IMAGE = preferred(["119082"], TEST_IMAGES, 1)[0]

BOUNDARY_SAMPLES = f"{RESULTS}/statistics/boundaries/{{model}}.npz"


def plan_figures():
    """Yield the file stem and the Plot of each figure that the config allows."""
    if names := preferred(["cd-3x3-8", "pcd-3x3-fixed", "pcd-3x3-8"], MODELS, 3):
        yield "figure1", marginals_plot(
            "Figure 1",
            "Each filter with its potential, and its marginal on fresh patches of the training "
            "photographs and on the model's samples. Filters are scaled to unit norm.",
            "marginals",
            names,
        )
    if {"cd-3x3-8", "pcd-3x3-fixed"} <= set(MODELS):
        yield "figure2a", marginals_plot(
            "Figure 2a",
            "CD against PCD, for the most active filter of the CD model.",
            "cd_against_pcd",
            ["cd-3x3-8", "pcd-3x3-fixed"],
        )
    if runs := ablated(normalise_filters=False):
        yield "figure2b", Plot(
            "Figure 2b",
            "Filter coefficients and norms during training, without and with normalisation.",
            "ablation_figures:normalisation",
            {"histories": [variant_history_file(*run) for run in runs]},
        )
    for name in preferred(["pcd-3x3-8"], MODELS, 1):
        yield "figure3", Plot(
            "Figure 3",
            f"Samples of {name} after {STATISTICS['toroidal']['burn_in']} sweeps from a natural "
            "patch, with the border outside the frame held fixed, and on a torus.",
            "model_figures:boundaries",
            {"samples": BOUNDARY_SAMPLES.format(model=slug(name))},
        )
    if runs := ablated(initialisation="uniform"):
        yield "figure4", Plot(
            "Figure 4",
            "Initial potentials, relative to their peaks, and the filters learned from each.",
            "ablation_figures:initialisation",
            {
                "photographs": photographs_file("train"),
                "models": [variant_model_file(*run) for run in runs],
            },
            {"settings": [VARIANTS[run].given for run in runs]},
        )
    for name in preferred(["pcd-5x5-16"], list(MODELS)[::-1], 1):
        yield "figure5", Plot(
            "Figure 5",
            f"The filters of {name}.",
            "model_figures:filters",
            {"model": model_file(name)},
        )
    if "pcd-5x5-16" in MODELS:
        yield "figure5-marginals", marginals_plot(
            "Figure 5, continued",
            "The same filters with their potentials and marginals, which the paper does not show.",
            "marginals",
            ["pcd-5x5-16"],
        )
    if names := preferred(["cd-3x3-8", "pcd-3x3-8", "pcd-5x5-16"], MODELS, 3):
        yield "figure6", Plot(
            "Figure 6",
            "Mean marginals of eight random filters of each size (top), derivatives at three "
            "scales (middle), and the distribution of a derivative given its neighbour (bottom; "
            "each column scaled to its peak). Grey repeats the natural marginals.",
            "model_figures:generic_statistics",
            {"natural": NATURAL_HISTOGRAMS, "histograms": list(map(histograms_file, names))},
            {"names": names},
        )
    protocol, sigma = SHOWN_CONDITION
    # The paper's choice has first call on the four places. They are filled in the config's order.
    places = dict.fromkeys([BEST_MRF, REFERENCE_METHOD, "cd-3x3-8", "nlsc", *reversed(METHODS)])
    chosen = [name for name in places if name in METHODS][:4]
    names = [name for name in METHODS if name in chosen]
    yield "figure7", Plot(
        "Figure 7",
        f"Denoising the image {EXAMPLE_IMAGE} at σ = {sigma:g}, protocol {protocol}.",
        "denoising_figures:example",
        {
            "photographs": photographs_file("test"),
            "noisy": noisy_file(protocol, sigma),
            "restored": [restored_file(name, EXAMPLE_IMAGE, protocol, sigma) for name in names],
        },
        {"names": names, "image": EXAMPLE_IMAGE},
    )
    if len(METHODS) > 1:
        yield "per-image", Plot(
            "Image by image",
            f"Each method against {REFERENCE_METHOD} at σ = {sigma:g}, protocol {protocol}.",
            "denoising_figures:per_image",
            {"scores": LISTED_SCORES},
            {"protocol": protocol, "sigma": sigma, "reference": REFERENCE_METHOD},
        )


FIGURES = dict(plan_figures())


rule figures:
    """The figures, as PNG and PDF."""
    input:
        # A function, since later rule files add to FIGURES.
        lambda _: [f"{RESULTS}/figures/{stem}.png" for stem in FIGURES],


TARGETS += rules.figures.input


rule sample_boundaries:
    input:
        model=f"{RESULTS}/models/{{model}}.json",
        photographs=photographs_file("train"),
    output:
        samples=BOUNDARY_SAMPLES,
    log:
        f"{RESULTS}/logs/sample_boundaries/{{model}}.log",
    params:
        **call(
            "prior_samples:sample_boundaries",
            size=STATISTICS["size"],
            sweeps=STATISTICS["toroidal"]["burn_in"],
            seed=STATISTICS["seed"],
        ),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=20,
    shell:
        RUN_STAGE


rule draw_figure:
    input:
        unpack(lambda w: FIGURES[w.figure].inputs),
    output:
        files=[f"{RESULTS}/figures/{{figure}}.{suffix}" for suffix in ("png", "pdf")],
    log:
        f"{RESULTS}/logs/draw_figure/{{figure}}.log",
    params:
        **call(lambda w: FIGURES[w.figure].stage, lambda w: FIGURES[w.figure].settings, note=NOTE),
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        RUN_STAGE
