"""The chapter's density models: fit and score each on each data set, and rank them."""

from mrf_workflow.chapter.densities.plan import bsds300_files
from mrf_workflow.shared.planning.jobs import slug

DATASETS = PLAN.chapter.datasets


def fit_of(wildcards):
    return by_slug(DATASETS[wildcards.dataset].models, wildcards.model)[1]


def test_patches_of(wildcards):
    dataset = DATASETS[wildcards.dataset]
    return {"size": dataset.size, "test_patches": dataset.test_patches, "seed": dataset.seed}


use rule job as collect_all_bsds300 with:
    input:
        archive=FILES.bsds300,
    output:
        photographs=FILES / "densities/bsds300/grey/{split,train|test}.npz",
    log:
        FILES.log("collect_all_bsds300/{split}"),
    params:
        **call(
            "shared.data.photographs:collect_bsds300",
            files=lambda w: bsds300_files(w.split),
            crop=None,
            colour=False,
        ),


use rule job as prepare_photographs with:
    input:
        grey=lambda w: (
            expand(rules.collect_all_bsds300.output.photographs, split=["train", "test"])
            if w.dataset == "bsds300"
            else [FILES.photographs("train"), FILES.photographs("test")]
        ),
    output:
        **PLAN.chapter.splits("{dataset}"),
    log:
        FILES.log("prepare_photographs/{dataset}"),
    wildcard_constraints:
        dataset="bsds300|photographs",
    params:
        **call(
            "chapter.densities.images:prepare_photographs", seed=lambda w: DATASETS[w.dataset].seed
        ),


if "vanhateren" in DATASETS:

    use rule job as prepare_van_hateren with:
        output:
            **PLAN.chapter.splits("vanhateren"),
        log:
            FILES.log("prepare_van_hateren"),
        params:
            **call(
                "chapter.densities.images:prepare_van_hateren",
                # The images count by name and content, so moving their folder reruns nothing.
                depends=lambda w: DATASETS["vanhateren"].digests(),
                incidental={"files": DATASETS["vanhateren"].files},
                seed=DATASETS["vanhateren"].seed,
            ),
        resources:
            mem_mb=3000,
            runtime=20,


use rule job as fit_density with:
    input:
        train=PLAN.chapter.images("{dataset}", "train"),
        validation=PLAN.chapter.images("{dataset}", "validation"),
    output:
        model=FILES / "densities/{dataset}/models/{model}.npz",
    log:
        FILES.log("fit_density/{dataset}/{model}"),
    params:
        **call(
            "chapter.densities.fit:fit",
            depends=lambda w: fit_of(w).code,
            model_class=lambda w: fit_of(w).model_class,
            size=lambda w: DATASETS[w.dataset].size,
            patches=lambda w: fit_of(w).patches,
            seed=lambda w: fit_of(w).seed,
            settings=lambda w: fit_of(w).settings,
        ),
    resources:
        mem_mb=3900,
        runtime=60,


use rule job as score_density with:
    input:
        model=rules.fit_density.output.model,
        test=PLAN.chapter.images("{dataset}", "test"),
    output:
        scores=FILES / "densities/{dataset}/scores/{model}.npz",
    log:
        FILES.log("score_density/{dataset}/{model}"),
    params:
        **call(
            "chapter.densities.score:score",
            test_patches_of,
            depends=lambda w: fit_of(w).code,
            model_class=lambda w: fit_of(w).model_class,
            scored=lambda w: fit_of(w).scored,
        ),
    resources:
        mem_mb=3000,
        runtime=60,


use rule job as describe_marginals with:
    input:
        train=PLAN.chapter.images("{dataset}", "train"),
        test=PLAN.chapter.images("{dataset}", "test"),
    output:
        marginals=FILES / "densities/{dataset}/marginals.json",
    log:
        FILES.log("describe_marginals/{dataset}"),
    params:
        **call("chapter.densities.marginals:describe", test_patches_of),
    resources:
        mem_mb=3000,
        runtime=10,


if DATASETS:
    RATES = [(dataset, path) for dataset in DATASETS for path in PLAN.chapter.rates(dataset)]

    use rule job as rank_densities with:
        input:
            scores=[
                rules.score_density.output.scores.format(dataset=key, model=slug(name))
                for key, dataset in DATASETS.items()
                for name in dataset.models
            ],
            marginals=expand(rules.describe_marginals.output.marginals, dataset=DATASETS),
            rates=[path for _, path in RATES],
            rate_images=[PLAN.chapter.images(dataset, "test") for dataset, _ in RATES],
        output:
            **FILES.table("densities"),
            densities=FILES / "densities.csv",
            claims=FILES / "densities/claims.csv",
        log:
            FILES.log("rank_densities"),
        params:
            **call(
                "chapter.densities.ranking:rank",
                models={key: list(dataset.models) for key, dataset in DATASETS.items()},
                ensembles={key: dataset.ensembles for key, dataset in DATASETS.items()},
                rate_datasets=[dataset for dataset, _ in RATES],
            ),
        resources:
            mem_mb=3900,
            runtime=10,
