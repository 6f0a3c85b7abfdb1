"""Sample each model with new chains, and compare the samples with natural patches."""

STATISTICS = PLAN.config["statistics"]


def sampled(wildcards):
    return by_slug(PLAN.sampled, wildcards.model)[1]


use rule job as sample_model with:
    input:
        unpack(lambda w: sampled(w).model.inputs),
        photographs=FILES.photographs("train"),
    output:
        samples=FILES / "statistics/chains/{model}/{batch}.npz",
    log:
        FILES.log("sample_model/{model}/{batch}"),
    params:
        **call(
            "shared.statistics.prior_samples:sample_model",
            lambda w: sampled(w).model.settings | STATISTICS[sampled(w).boundary],
            depends=lambda w: sampled(w).model.depends,
            boundary=lambda w: sampled(w).boundary,
            size=lambda w: sampled(w).size,
            seed=lambda w: 1000 * STATISTICS["seed"] + int(w.batch),
        ),
    # These jobs are long, and would leave cores idle at the end of a run.
    priority: 1
    resources:
        mem_mb=2000,
        runtime=120,


use rule job as pool_samples with:
    input:
        groups=lambda w: expand(
            rules.sample_model.output.samples, model=w.model, batch=range(sampled(w).groups)
        ),
    output:
        samples=FILES / "statistics/samples/{model}.npz",
    log:
        FILES.log("pool_samples/{model}"),
    params:
        **call("shared.statistics.pooling:pool_samples"),


use rule job as measure_natural with:
    input:
        train=FILES.photographs("train"),
        test=FILES.photographs("test"),
    output:
        patches=FILES.natural_patches,
        histograms=FILES.natural_histograms,
    log:
        FILES.log("measure_natural"),
    params:
        **call(
            "shared.statistics.histograms:measure_natural",
            count=STATISTICS["patches"],
            size=STATISTICS["size"],
            seed=STATISTICS["seed"],
        ),


use rule job as measure_model with:
    input:
        unpack(lambda w: sampled(w).model.inputs),
        samples=rules.pool_samples.output.samples,
        patches=FILES.natural_patches,
    output:
        histograms=FILES / "statistics/histograms/{model}.npz",
    log:
        FILES.log("measure_model/{model}"),
    params:
        **call("shared.statistics.histograms:measure_model", lambda w: sampled(w).model.settings),


use rule local_job as tabulate_statistics with:
    input:
        **({"natural": FILES.natural_histograms} if PLAN.sampled or PLAN.chapter.causal else {}),
        histograms=list(map(FILES.histograms, PLAN.sampled)),
        others=list(PLAN.chapter.histograms.values()),
    output:
        statistics=FILES / "statistics.csv",
        summary=list(FILES.table("statistics").values()),
        convergence=list(FILES.table("convergence").values()),
    log:
        FILES.log("tabulate_statistics"),
    params:
        **call(
            "shared.statistics.divergences:tabulate",
            names=list(PLAN.sampled),
            other_names=list(PLAN.chapter.causal),
            count=STATISTICS["patches"],
            size=STATISTICS["size"],
            note=PLAN.note,
        ),
