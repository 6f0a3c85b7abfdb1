"""Train variants of one model from several seeds, and measure their denoising and samples.

{stem} is a model's path in the results: a variant may be one of the main models.
"""

from mrf_workflow.shared.planning.fingerprint import fingerprint
from mrf_workflow.shared.planning.methods import WITH_MRF

EXPERIMENTS = PLAN.paper.experiments
VARIANT_DENOISED = FILES / "{experiment}/denoised/{stem}/{batch}"
VARIANT_MEASURES = FILES / "{experiment}/measures/{stem}.json"


wildcard_constraints:
    experiment="ablation|controlled",


def variant_stem(wildcards):
    return f"{wildcards.experiment}/models/{wildcards.model}"


use rule job as train_variant with:
    input:
        unpack(lambda w: PLAN.paper.training(variant_stem(w)).inputs(FILES, PLAN.training_images)),
    output:
        model=FILES / "{experiment}/models/{model}.json",
        history=FILES / "{experiment}/models/{model}.history.csv",
    log:
        FILES.log("train_variant/{experiment}/{model}"),
    params:
        **call(
            "paper.ablation.variants:train_variant",
            lambda w: PLAN.paper.training(variant_stem(w)).arguments(FILES, variant_stem(w)),
        ),
    resources:
        mem_mb=2000,
        runtime=120,


use rule job as denoise_variant with:
    input:
        model=FILES / "{stem}.json",
        observed=lambda w: FILES.observed(PLAN.denoising("8bit", PLAN.config[w.experiment]["sigma"]).stem),
    output:
        restored=VARIANT_DENOISED + ".npz",
        record=VARIANT_DENOISED + ".json",
    log:
        FILES.log("denoise_variant/{experiment}/{stem}/{batch}"),
    params:
        **call(
            "paper.ablation.denoising:denoise",
            factory=WITH_MRF,
            images=lambda w: EXPERIMENTS[w.experiment].batches[int(w.batch)],
            depends=fingerprint(f"mrf_workflow.{WITH_MRF}"),
            quality=lambda w: PLAN.config[w.experiment]["quality"],
        ),
    resources:
        mem_mb=2000,
        runtime=60,


use rule job as measure_variant with:
    input:
        model=FILES / "{stem}.json",
        photographs=FILES.photographs("train"),
        patches=FILES.natural_patches,
        natural=FILES.natural_histograms,
    output:
        measures=VARIANT_MEASURES,
    log:
        FILES.log("measure_variant/{experiment}/{stem}"),
    params:
        **call(
            "paper.ablation.measures:measure",
            chains=lambda w: EXPERIMENTS[w.experiment].chains,
            seed=PLAN.config["statistics"]["seed"],
        ),
    resources:
        mem_mb=2000,
        runtime=120,


def variant_results(wildcards):
    experiment = EXPERIMENTS[wildcards.experiment]
    each = {"experiment": wildcards.experiment, "stem": experiment.stems.values()}
    batches = range(len(experiment.batches))
    return {
        "restored": expand(VARIANT_DENOISED + ".npz", **each, batch=batches),
        "records": expand(VARIANT_DENOISED + ".json", **each, batch=batches),
        "measures": expand(VARIANT_MEASURES, **each),
    }


use rule local_job as score_variants with:
    input:
        unpack(variant_results),
        photographs=FILES.photographs("test"),
    output:
        scores=FILES / "{experiment}.csv",
        **FILES.table("{experiment}"),
    log:
        FILES.log("score_variants/{experiment}"),
    params:
        **call(
            "paper.ablation.tables:score_variants",
            runs=lambda w: list(EXPERIMENTS[w.experiment].stems),
            controls=lambda w: EXPERIMENTS[w.experiment].controls,
            batches=lambda w: EXPERIMENTS[w.experiment].batches,
            sigma=lambda w: PLAN.config[w.experiment]["sigma"],
            quality=lambda w: PLAN.config[w.experiment]["quality"],
            size=PLAN.config["statistics"]["size"],
            note=PLAN.note,
        ),
