"""The MCGSM on whole images: its rates, the statistics of its samples, and its figures."""

CAUSAL = config.get("causal")
#: The MCGSMs of whole images by name, with their settings.
CAUSAL_MODELS = CAUSAL["models"] if CAUSAL else {}
DEQUANTISED_TEST = f"{RESULTS}/data/test-dequantised.npz"


def causal_file(dataset, name):
    return f"{RESULTS}/causal/models/{dataset}/{slug(name)}.npz"


def causal_rates(name):
    """A model's rates on DEQUANTISED_TEST, in grey levels."""
    return f"{RESULTS}/causal/rates/photographs/{slug(name)}.csv"


rule dequantise_photographs:
    input:
        photographs=photographs_file("test"),
    output:
        dequantised=DEQUANTISED_TEST,
    log:
        f"{RESULTS}/logs/dequantise_photographs.log",
    params:
        **call("causal.dequantise:dequantise", seed=CAUSAL["seed"] if CAUSAL else 0),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        RUN_STAGE


if CAUSAL:
    # The models of this data set are the ones that are compared with the MRFs.
    GREY_DATASET = next((name for name in ("photographs", "bsds300") if name in DATASETS), None)
    if not GREY_DATASET:
        raise WorkflowError("`causal` needs the images of densities.bsds300 or densities.photographs")
    for name in CAUSAL_MODELS.keys() & MODELS.keys():
        raise WorkflowError(f"{name!r} is in both `models` and causal.models: rename one")
    if CAUSAL["samples"]["size"] < STATISTICS["size"]:
        raise WorkflowError("causal.samples.size must be at least statistics.size")

    CAUSAL_BY_SLUG = {slug(name): name for name in CAUSAL_MODELS}
    FILLING_MRF = "pcd-3x3-8"
    SAMPLE_MARGIN = CAUSAL["samples"]["margin"]

    rule fit_mcgsm:
        input:
            train=density_images("{dataset}", "train"),
            validation=density_images("{dataset}", "validation"),
        output:
            model=f"{RESULTS}/causal/models/{{dataset}}/{{density}}.npz",
        log:
            f"{RESULTS}/logs/fit_mcgsm/{{dataset}}/{{density}}.log",
        params:
            **call(
                "causal.fit:fit",
                lambda w: CAUSAL_MODELS[CAUSAL_BY_SLUG[w.density]],
                seed=CAUSAL["seed"],
            ),
        threads: 1
        resources:
            mem_mb=3900,
            runtime=30,
        shell:
            RUN_STAGE

    rule score_mcgsm:
        input:
            models=[causal_file("{dataset}", name) for name in CAUSAL_MODELS],
            images=density_images("{dataset}", "test"),
        output:
            rates=[f"{RESULTS}/densities/{{dataset}}/rates/{stem}.csv" for stem in CAUSAL_BY_SLUG],
        log:
            f"{RESULTS}/logs/score_mcgsm/{{dataset}}.log",
        params:
            **call("causal.rates:score", names=[f"{name}-rate" for name in CAUSAL_MODELS]),
        threads: 1
        resources:
            mem_mb=2000,
            runtime=30,
        shell:
            RUN_STAGE

    rule score_mcgsm_beside_mrfs:
        input:
            models=[causal_file(GREY_DATASET, name) for name in CAUSAL_MODELS],
            images=DEQUANTISED_TEST,
        output:
            rates=list(map(causal_rates, CAUSAL_MODELS)),
        log:
            f"{RESULTS}/logs/score_mcgsm_beside_mrfs.log",
        params:
            **call("causal.rates:score", names=list(CAUSAL_MODELS), grey=True),
        threads: 1
        resources:
            mem_mb=2000,
            runtime=30,
        shell:
            RUN_STAGE

    rule measure_mcgsm:
        input:
            model=f"{RESULTS}/causal/models/{GREY_DATASET}/{{density}}.npz",
        output:
            histograms=f"{RESULTS}/causal/histograms/{{density}}.npz",
        log:
            f"{RESULTS}/logs/measure_mcgsm/{{density}}.log",
        params:
            **call(
                "causal.samples:measure",
                CAUSAL["samples"],
                patches=STATISTICS["patches"],
                patch_size=STATISTICS["size"],
                seed=CAUSAL["seed"],
            ),
        threads: 1
        resources:
            mem_mb=3900,
            runtime=20,
        shell:
            RUN_STAGE

    rule fill_in_pixels:
        input:
            model=causal_file(GREY_DATASET, "mcgsm"),
            photographs=photographs_file("test"),
        output:
            filled=f"{RESULTS}/causal/filled.npz",
        log:
            f"{RESULTS}/logs/fill_in_pixels.log",
        params:
            **call(
                "causal.filling:fill",
                CAUSAL["inpainting"],
                depends=require_model(f"shipped-{FILLING_MRF}", config, RESULTS).depends,
                image=EXAMPLE_IMAGE,
                field=FILLING_MRF,
                seed=CAUSAL["seed"],
            ),
        threads: 1
        resources:
            mem_mb=2000,
            runtime=20,
        shell:
            RUN_STAGE

    rule synthesise_textures:
        output:
            pairs=f"{RESULTS}/causal/textures.npz",
        log:
            f"{RESULTS}/logs/synthesise_textures.log",
        params:
            **call(
                "causal.textures:synthesise",
                CAUSAL["textures"],
                margin=SAMPLE_MARGIN,
                seed=CAUSAL["seed"],
            ),
        threads: 1
        resources:
            mem_mb=2000,
            runtime=20,
        shell:
            RUN_STAGE

    DENSITY_RATES += [
        Rate(dataset, scores, density_images(dataset, "test"))
        for dataset in DATASETS
        for scores in expand(rules.score_mcgsm.output.rates, dataset=dataset)
    ]
    OTHER_HISTOGRAMS |= {
        name: rules.measure_mcgsm.output.histograms.format(density=slug(name))
        for name in CAUSAL_MODELS
    }

    SAMPLED_MODEL = preferred(["mcgsm-multiscale"], CAUSAL_MODELS, 1)[0]
    CAUSAL_FIGURES = {
        "figure1.8": Plot(
            "Figure 1.8",
            f"Filling in the centre of the image {EXAMPLE_IMAGE}: a local maximum of the MCGSM's "
            f"density, and the posterior mean of the shipped MRF {FILLING_MRF}.",
            "causal.figures:filling",
            {"filled": rules.fill_in_pixels.output.filled},
        ),
        "figure1.9": Plot(
            "Figure 1.9",
            "A crop of each texture at half its resolution, above a histogram-matched sample of "
            "an MCGSM trained on it.",
            "causal.figures:textures",
            {"pairs": rules.synthesise_textures.output.pairs},
        ),
        "figure1.11": Plot(
            "Figure 1.11",
            "A training image of each data set, and a sample of the MCGSM trained on that set. "
            "Each panel is stretched to its own range.",
            "causal.figures:large_samples",
            {
                "models": [causal_file(dataset, SAMPLED_MODEL) for dataset in DATASETS],
                "images": [density_images(dataset, "train") for dataset in DATASETS],
            },
            {
                "datasets": list(DATASETS),
                "name": SAMPLED_MODEL,
                "size": min(CAUSAL["samples"]["size"], 256),
                "margin": SAMPLE_MARGIN,
                "seed": CAUSAL["seed"],
            },
        ),
        "mcgsm-statistics": Plot(
            "The MCGSM's samples",
            "The random-filter, derivative and conditional statistics of Figure 6.",
            "causal.figures:statistics",
            {"natural": NATURAL_HISTOGRAMS, "histograms": OTHER_HISTOGRAMS["mcgsm"]},
        ),
    }
    FIGURES |= CAUSAL_FIGURES
    SECTIONS["densities"].figures.extend(CAUSAL_FIGURES)

    rule causal:
        """The MCGSMs of whole images: their rates, their samples' histograms and their figures."""
        input:
            expand(rules.score_mcgsm.output.rates, dataset=DATASETS),
            rules.score_mcgsm_beside_mrfs.output,
            [OTHER_HISTOGRAMS[name] for name in CAUSAL_MODELS],
            [f"{RESULTS}/figures/{stem}.png" for stem in CAUSAL_FIGURES],

    TARGETS += rules.causal.input
