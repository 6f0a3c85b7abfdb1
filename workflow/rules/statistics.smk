"""Sample each model with new chains, and compare the samples with natural patches."""

STATISTICS = config["statistics"]
NATURAL_HISTOGRAMS = f"{RESULTS}/statistics/natural.npz"
# Each group of chains is a job, so that sampling runs in parallel and a kill loses little.
DEFAULT_GROUPS = 2
#: The histograms of models that are not MRFs, by name. Later rule files add to it.
OTHER_HISTOGRAMS = {}

for name in STATISTICS["groups"].keys() - TRAINED.keys():
    raise WorkflowError(f"statistics.groups names {name!r}, which is not in `models`")

if STATISTICS["size"] - 2 * STATISTICS["fixed"]["discard"] < 16:
    raise WorkflowError(
        "statistics.size must exceed twice statistics.fixed.discard by 16 pixels or more: "
        "raise the one or lower the other"
    )


def histograms_file(name):
    return f"{RESULTS}/statistics/histograms/{slug(name)}.npz"


rule statistics:
    """Each model's KL divergences from natural patches, and the convergence of its chains."""
    input:
        f"{RESULTS}/statistics.csv",


TARGETS += rules.statistics.input


def chain_settings(wildcards):
    return STATISTICS[TRAINED[MODELS_BY_SLUG[wildcards.model]].settings.boundary]


rule sample_model:
    input:
        model=f"{RESULTS}/models/{{model}}.json",
        photographs=photographs_file("train"),
    output:
        samples=f"{RESULTS}/statistics/chains/{{model}}/{{batch}}.npz",
    log:
        f"{RESULTS}/logs/sample_model/{{model}}/{{batch}}.log",
    params:
        **call(
            "prior_samples:sample_model",
            chain_settings,
            size=STATISTICS["size"],
            seed=lambda w: 1000 * STATISTICS["seed"] + int(w.batch),
        ),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=120,
    shell:
        RUN_STAGE


def group_files(wildcards):
    groups = STATISTICS["groups"].get(MODELS_BY_SLUG[wildcards.model], DEFAULT_GROUPS)
    return expand(rules.sample_model.output.samples, model=wildcards.model, batch=range(groups))


rule pool_samples:
    input:
        groups=group_files,
    output:
        samples=f"{RESULTS}/statistics/samples/{{model}}.npz",
    log:
        f"{RESULTS}/logs/pool_samples/{{model}}.log",
    params:
        **call("pooling:pool_samples"),
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        RUN_STAGE


rule measure_natural:
    input:
        train=photographs_file("train"),
        test=photographs_file("test"),
    output:
        patches=f"{RESULTS}/statistics/patches.npy",
        histograms=NATURAL_HISTOGRAMS,
    log:
        f"{RESULTS}/logs/measure_natural.log",
    params:
        **call(
            "histograms:measure_natural",
            count=STATISTICS["patches"],
            size=STATISTICS["size"],
            seed=STATISTICS["seed"],
        ),
    resources:
        mem_mb=2000,
        runtime=20,
    shell:
        RUN_STAGE


rule measure_model:
    input:
        model=f"{RESULTS}/models/{{model}}.json",
        samples=rules.pool_samples.output.samples,
        patches=rules.measure_natural.output.patches,
    output:
        histograms=f"{RESULTS}/statistics/histograms/{{model}}.npz",
    log:
        f"{RESULTS}/logs/measure_model/{{model}}.log",
    params:
        **call("histograms:measure_model"),
    resources:
        mem_mb=2000,
        runtime=20,
    shell:
        RUN_STAGE


rule tabulate_statistics:
    input:
        unpack(lambda _: {"natural": NATURAL_HISTOGRAMS} if TRAINED or OTHER_HISTOGRAMS else {}),
        histograms=[histograms_file(name) for name in TRAINED],
        others=lambda _: list(OTHER_HISTOGRAMS.values()),
    output:
        statistics=f"{RESULTS}/statistics.csv",
        summary=list(table_files("statistics").values()),
        convergence=list(table_files("convergence").values()),
    log:
        f"{RESULTS}/logs/tabulate_statistics.log",
    params:
        **call(
            "divergences:tabulate",
            names=list(TRAINED),
            other_names=lambda _: list(OTHER_HISTOGRAMS),
            count=STATISTICS["patches"],
            note=NOTE,
        ),
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        RUN_STAGE
