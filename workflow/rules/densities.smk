"""The chapter's density models: fit and score each on each data set, and rank them."""

from plan.densities import bsds300_files, density_path, find_datasets

try:
    DATASETS, SKIPPED_DATASETS = find_datasets(config)
except InputError as error:
    raise WorkflowError(str(error)) from None

if DATASETS or SKIPPED_DATASETS:
    SECTIONS["densities"] = Section("Density models", [], [], SKIPPED_DATASETS)


def density_images(dataset, split):
    """The whole dequantised "train", "validation" or "test" images of a data set."""
    return f"{RESULTS}/densities/{dataset}/images/{split}.npz"


def density_file(dataset, name):
    return density_path(RESULTS, dataset, name)


def density_scores(dataset, name):
    return f"{RESULTS}/densities/{dataset}/scores/{slug(name)}.npz"


def split_files(dataset):
    return {split: density_images(dataset, split) for split in ("train", "validation", "test")}


def fit_of(wildcards):
    models = DATASETS[wildcards.dataset].models
    return next(fit for name, fit in models.items() if slug(name) == wildcards.density)


def test_patches_of(wildcards):
    dataset = DATASETS[wildcards.dataset]
    return {"size": dataset.size, "test_patches": dataset.test_patches, "seed": dataset.seed}


wildcard_constraints:
    dataset="bsds300|photographs|vanhateren",
    density=r"[^/]+",


rule collect_all_bsds300:
    input:
        archive=rules.fetch_bsds300.output.archive,
    output:
        photographs=f"{RESULTS}/densities/bsds300/grey/{{split,train|test}}.npz",
    log:
        f"{RESULTS}/logs/collect_all_bsds300/{{split}}.log",
    params:
        **call(
            "photographs:collect_bsds300",
            files=lambda w: bsds300_files(w.split),
            crop=None,
            colour=False,
        ),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        RUN_STAGE


rule prepare_photographs:
    input:
        grey=lambda w: (
            expand(rules.collect_all_bsds300.output.photographs, split=["train", "test"])
            if w.dataset == "bsds300"
            else [photographs_file("train"), photographs_file("test")]
        ),
    output:
        **split_files("{dataset}"),
    log:
        f"{RESULTS}/logs/prepare_photographs/{{dataset}}.log",
    wildcard_constraints:
        dataset="bsds300|photographs",
    params:
        **call("densities.images:prepare_photographs", seed=lambda w: DATASETS[w.dataset].seed),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        RUN_STAGE


rule prepare_van_hateren:
    output:
        **split_files("vanhateren"),
    log:
        f"{RESULTS}/logs/prepare_van_hateren.log",
    params:
        **call(
            "densities.images:prepare_van_hateren",
            # The images count by their names and contents, so moving their folder reruns nothing.
            depends=lambda w: DATASETS["vanhateren"].digests(),
            incidental={"files": DATASETS["vanhateren"].files} if "vanhateren" in DATASETS else {},
            seed=lambda w: DATASETS["vanhateren"].seed,
        ),
    threads: 1
    resources:
        mem_mb=3000,
        runtime=20,
    shell:
        RUN_STAGE


rule fit_density:
    input:
        train=density_images("{dataset}", "train"),
        validation=density_images("{dataset}", "validation"),
    output:
        model=f"{RESULTS}/densities/{{dataset}}/models/{{density}}.npz",
    log:
        f"{RESULTS}/logs/fit_density/{{dataset}}/{{density}}.log",
    params:
        **call(
            "densities.fit:fit",
            depends=lambda w: fit_of(w).code,
            model_class=lambda w: fit_of(w).model_class,
            size=lambda w: DATASETS[w.dataset].size,
            patches=lambda w: fit_of(w).patches,
            seed=lambda w: fit_of(w).seed,
            settings=lambda w: fit_of(w).settings,
        ),
    threads: 1
    resources:
        mem_mb=3900,
        runtime=60,
    shell:
        RUN_STAGE


rule score_density:
    input:
        model=rules.fit_density.output.model,
        test=density_images("{dataset}", "test"),
    output:
        scores=f"{RESULTS}/densities/{{dataset}}/scores/{{density}}.npz",
    log:
        f"{RESULTS}/logs/score_density/{{dataset}}/{{density}}.log",
    params:
        **call(
            "densities.score:score",
            test_patches_of,
            depends=lambda w: fit_of(w).code,
            model_class=lambda w: fit_of(w).model_class,
            scored=lambda w: fit_of(w).scored,
        ),
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    shell:
        RUN_STAGE


rule describe_marginals:
    input:
        train=density_images("{dataset}", "train"),
        test=density_images("{dataset}", "test"),
    output:
        marginals=f"{RESULTS}/densities/{{dataset}}/marginals.json",
    log:
        f"{RESULTS}/logs/describe_marginals/{{dataset}}.log",
    params:
        **call("densities.marginals:describe", test_patches_of),
    threads: 1
    resources:
        mem_mb=3000,
        runtime=10,
    shell:
        RUN_STAGE
