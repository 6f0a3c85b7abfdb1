"""The MRFs' log-likelihood rates by annealed importance sampling, beside the MCGSM's."""

if "likelihood" in config:
    LIKELIHOOD = config["likelihood"]
    TORI = {str(torus["side"]): torus for torus in LIKELIHOOD["tori"]}
    if len(TORI) < len(LIKELIHOOD["tori"]):
        raise WorkflowError("likelihood.tori has two of the same side: remove one")
    try:
        RATED = {
            slug(name): (name, require_model(name, config, RESULTS, "likelihood.models"))
            for name in LIKELIHOOD.get("models", TRAINED)
        }
    except InputError as error:
        raise WorkflowError(str(error)) from None
    if not RATED:
        raise WorkflowError("`likelihood` has no MRF to rate: give likelihood.models")

    FIGURES["likelihood"] = Plot(
        "Likelihood against denoising and sample statistics",
        "PSNR is under the plain likelihood. KL is the mean over the eight statistics of Figure 6, "
        "from patches of the training photographs. Vertical bars join the forward and reverse "
        "estimates, and are too far apart to rank a model whose mark is hollow.",
        "likelihood.figure:draw",
        {
            "table": table_files("likelihood")["csv"],
            "scores": f"{RESULTS}/denoising.csv",
            "statistics": f"{RESULTS}/statistics.csv",
        },
        {"protocol": SHOWN_CONDITION[0], "sigma": SHOWN_CONDITION[1]},
    )
    SECTIONS["likelihood"] = Section(
        "Likelihood of the MRFs", tables=["likelihood", "normalisers"], figures=["likelihood"]
    )

    rule likelihood:
        """Each MRF's log-likelihood rate on the test images."""
        input:
            table_files("likelihood").values(),

    TARGETS += rules.likelihood.input

    rule anneal_field:
        input:
            unpack(lambda w: RATED[w.model][1].inputs),
        output:
            estimates=f"{RESULTS}/likelihood/normalisers/{{model}}/{{side,[0-9]+}}.csv",
        log:
            f"{RESULTS}/logs/anneal_field/{{model}}/{{side}}.log",
        params:
            **call(
                "likelihood.annealing:anneal_field",
                lambda w: RATED[w.model][1].settings | TORI[w.side],
                depends=lambda w: RATED[w.model][1].depends,
                name=lambda w: RATED[w.model][0],
                burn_in=LIKELIHOOD["burn_in"],
                seed=LIKELIHOOD["seed"],
            ),
        threads: 1
        resources:
            mem_mb=2000,
            runtime=60,
        shell:
            RUN_STAGE

    rule sum_potentials:
        input:
            unpack(lambda w: RATED[w.model][1].inputs),
            images=DEQUANTISED_TEST,
        output:
            rates=f"{RESULTS}/likelihood/potentials/{{model}}.csv",
        log:
            f"{RESULTS}/logs/sum_potentials/{{model}}.log",
        params:
            **call(
                "likelihood.potentials:sum_potentials",
                lambda w: RATED[w.model][1].settings,
                depends=lambda w: RATED[w.model][1].depends,
                name=lambda w: RATED[w.model][0],
            ),
        threads: 1
        resources:
            mem_mb=2000,
            runtime=30,
        shell:
            RUN_STAGE

    rule tabulate_likelihood:
        input:
            estimates=expand(rules.anneal_field.output.estimates, model=RATED, side=TORI),
            potentials=expand(rules.sum_potentials.output.rates, model=RATED),
            exact=list(map(causal_rates, CAUSAL_MODELS)),
        output:
            rates=f"{RESULTS}/likelihood.csv",
            summary=list(table_files("likelihood").values()),
            normalisers=list(table_files("normalisers").values()),
        log:
            f"{RESULTS}/logs/tabulate_likelihood.log",
        params:
            **call("likelihood.tables:tabulate", note=NOTE),
        localrule: True
        resources:
            mem_mb=1000,
            runtime=10,
        shell:
            RUN_STAGE
