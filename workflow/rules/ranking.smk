"""The ranking of the density models. It follows every file that adds to DENSITY_RATES."""

import re

DENSITIES_INTRODUCTION = (
    "The models of the chapter on natural image statistics, ranked by their likelihood on held-out "
    "images. Multi-information (its equation 1.18) is the redundancy among pixels that a model "
    "captures, and does not depend on their units. Published for 8×8 patches of BSDS300 under the "
    "same protocol, in nats: a Gaussian 96.7, 200 Gaussians 152.8, RNADE 153.7, and an ensemble of "
    "deep RNADEs 157.0."
)


def chapter_order(stem):
    """Sort the chapter's figures by their numbers, and put any others after them."""
    found = re.fullmatch(r"figure1\.(\d+)", stem)
    return int(found[1]) if found else float("inf")


if DATASETS:

    rule rank_densities:
        input:
            scores=[density_scores(key, name) for key in DATASETS for name in DATASETS[key].models],
            marginals=expand(rules.describe_marginals.output.marginals, dataset=DATASETS),
            rates=[rate.scores for rate in DENSITY_RATES],
            rate_images=[rate.images for rate in DENSITY_RATES],
        output:
            **table_files("densities"),
            densities=f"{RESULTS}/densities.csv",
            claims=f"{RESULTS}/densities/claims.csv",
        log:
            f"{RESULTS}/logs/rank_densities.log",
        params:
            **call(
                "densities.ranking:rank",
                models={key: list(dataset.models) for key, dataset in DATASETS.items()},
                ensembles={key: dataset.ensembles for key, dataset in DATASETS.items()},
                rate_datasets=[rate.dataset for rate in DENSITY_RATES],
            ),
        threads: 1
        resources:
            mem_mb=3900,
            runtime=10,
        shell:
            RUN_STAGE

    SAMPLED_DATASET = preferred(["vanhateren"], DATASETS, 1)[0]
    SAMPLED_DENSITIES = preferred(["pca", "gsm", "isa", "mogsm"], DATASETS[SAMPLED_DATASET].models, 4)
    SAMPLED_CAUSAL = preferred(["mcgsm"], CAUSAL_MODELS, 1)
    RANKING_FIGURES = {
        "figure1.6": Plot(
            "Figure 1.6",
            "The multi-information that each model captures: patch models in blue, and rates on "
            "whole images in orange. Open marks are estimates (≈) or lower bounds (≥). A bar is "
            "the 95% interval, paired by image, of the gain over pca or over the lowest rate.",
            "densities.figures:ranking",
            {"table": rules.rank_densities.output.densities},
        ),
        "figure1.7": Plot(
            "Figure 1.7",
            f"Samples of models of {SAMPLED_DATASET}, and test patches, without their means and on "
            "one grey scale. Unlike the chapter's, these models were trained without added "
            "Gaussian noise.",
            "densities.figures:samples",
            {
                "models": [density_file(SAMPLED_DATASET, name) for name in SAMPLED_DENSITIES],
                "causal": [causal_file(SAMPLED_DATASET, name) for name in SAMPLED_CAUSAL],
                "images": density_images(SAMPLED_DATASET, "test"),
            },
            {
                "names": SAMPLED_DENSITIES + [f"{name}, cut from images" for name in SAMPLED_CAUSAL],
                "margin": SAMPLE_MARGIN if CAUSAL else 0,
                "size": DATASETS[SAMPLED_DATASET].size,
                "seed": DATASETS[SAMPLED_DATASET].seed,
            },
        ),
    }
    FIGURES |= RANKING_FIGURES
    CLAIM_PARTS.append(rules.rank_densities.output.claims)
    SECTIONS["densities"].tables.insert(0, "densities")
    SECTIONS["densities"].figures.extend(RANKING_FIGURES)
    SECTIONS["densities"].figures.sort(key=chapter_order)
    SECTIONS["densities"].paragraphs.insert(0, DENSITIES_INTRODUCTION)


if "densities" in config:

    rule densities:
        """The chapter's density models: their ranking, its claims and its figures."""
        input:
            rules.rank_densities.output if DATASETS else [],
            [f"{RESULTS}/figures/{stem}.png" for stem in SECTIONS["densities"].figures],

    TARGETS += rules.densities.input
