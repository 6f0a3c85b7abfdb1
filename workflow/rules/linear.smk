"""The chapter's figures on linear models. One whose model the config lacks is left out."""

# More patches than these hardly smooth the histograms of Figure 1.4.
RESPONSE_PATCHES = 200_000


def shown_fit(kind):
    """The data set, inputs and settings of a figure on this kind of model, if there is one."""
    # The chapter's figures are of van Hateren's images.
    for dataset in sorted(DATASETS, key=lambda name: name != "vanhateren"):
        for name, fit in DATASETS[dataset].models.items():
            if fit.kind == kind:
                inputs = {"model": density_file(dataset, name), "test": split_files(dataset)["test"]}
                return dataset, inputs, {"size": DATASETS[dataset].size, "seed": fit.seed}
    return None


def plan_linear_figures():
    yield "figure1.1", Plot(
        "Figure 1.1",
        f"The centre of the image {EXAMPLE_IMAGE}. Whitening removes its pairwise correlations, "
        "and scrambling its Fourier phases keeps only those. Below, for the whole image: the log "
        "histogram of neighbouring pixels, and the correlation of pixels by their distance.",
        "linear_figures:second_order",
        {"photographs": photographs_file("test")},
        {"image": EXAMPLE_IMAGE, "seed": 0},
    )
    if shown := shown_fit("ica"):
        dataset, inputs, settings = shown
        yield "figure1.4", Plot(
            "Figure 1.4",
            f"ICA on {dataset}: up to 64 basis functions, evenly spaced by falling variance, and "
            "their filters. Below: two responses to test patches, in standard deviations. The "
            "correlation of their magnitudes is the median of all pairs. Each column of the "
            "conditional is scaled to its peak; for independent sources, all would be alike.",
            "linear_figures:independent_components",
            inputs,
            settings | {"count": min(RESPONSE_PATCHES, 4 * DATASETS[dataset].test_patches)},
        )
    if shown := shown_fit("lp"):
        dataset, inputs, settings = shown
        yield "figure1.10", Plot(
            "Figure 1.10",
            f"Test patches of {dataset} less their means, and samples of the Lp-spherical model. "
            "Each impostor has the same density under that model as the patch in its place.",
            "linear_figures:stimulus",
            inputs,
            settings,
        )


if DATASETS:
    LINEAR_FIGURES = dict(plan_linear_figures())
    FIGURES |= LINEAR_FIGURES
    SECTIONS["densities"].figures.extend(LINEAR_FIGURES)
