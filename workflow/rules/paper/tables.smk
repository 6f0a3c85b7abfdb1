"""Table 1, the bias of a fixed border, and the verdicts on the paper's claims."""


use rule local_job as tabulate_denoising with:
    input:
        scores=FILES.listed_scores,
    output:
        **FILES.table("table1"),
    log:
        FILES.log("tabulate_denoising"),
    params:
        **call(
            "paper.table1:tabulate",
            methods=list(PLAN.listed),
            skipped={name: method.skipped for name, method in PLAN.listed.items() if method.skipped},
            qualities={
                name: method.settings["quality"]
                for name, method in PLAN.methods.items()
                if "quality" in method.settings
            },
            note=PLAN.note,
        ),


if PLAN.paper.bordered:

    use rule job as sample_boundaries with:
        input:
            model=FILES.model(PLAN.paper.bordered),
            photographs=FILES.photographs("train"),
        output:
            samples=FILES / "statistics/boundaries.npz",
        log:
            FILES.log("sample_boundaries"),
        params:
            **call(
                "paper.border:sample_boundaries",
                size=PLAN.config["statistics"]["size"],
                chains=2 * PLAN.config["statistics"]["toroidal"]["chains"],
                sweeps=PLAN.config["statistics"]["toroidal"]["burn_in"],
                seed=PLAN.config["statistics"]["seed"],
            ),

    use rule local_job as tabulate_border with:
        input:
            samples=rules.sample_boundaries.output.samples,
        output:
            **FILES.table("border"),
        log:
            FILES.log("tabulate_border"),
        params:
            **call("paper.border:tabulate", model=PLAN.paper.bordered, note=PLAN.note),


use rule job as judge_claims with:
    input:
        **({"natural": FILES.natural_histograms} if PLAN.sampled else {}),
        **({"border": FILES.table("border")["csv"]} if PLAN.paper.bordered else {}),
        **{name: FILES / f"{name}.csv" for name in PLAN.paper.experiments},
        denoising=FILES.listed_scores,
        histograms=list(map(FILES.histograms, PLAN.sampled)),
    output:
        claims=FILES / "claims/paper.csv",
    log:
        FILES.log("judge_claims"),
    params:
        **call(
            "paper.claims.verdicts:judge_claims",
            names=list(PLAN.sampled),
            comparable=not PLAN.note,
            complete=PLAN.config.get("study") == "paper",
        ),
