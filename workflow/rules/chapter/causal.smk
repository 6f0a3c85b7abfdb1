"""The MCGSM on whole images: its rates, the statistics of its samples, and its pictures."""

from mrf_workflow.chapter.plan import FILLING_MRF
from mrf_workflow.shared.planning.methods import require_model


use rule job as dequantise_photographs with:
    input:
        photographs=FILES.photographs("test"),
    output:
        dequantised=PLAN.chapter.dequantised,
    log:
        FILES.log("dequantise_photographs"),
    params:
        **call(
            "chapter.causal.dequantise:dequantise", seed=PLAN.config.get("causal", {}).get("seed", 0)
        ),


if MCGSMS := PLAN.chapter.causal:
    CAUSAL = PLAN.config["causal"]

    use rule job as fit_mcgsm with:
        input:
            train=PLAN.chapter.images("{dataset}", "train"),
            validation=PLAN.chapter.images("{dataset}", "validation"),
        output:
            model=FILES / "causal/models/{dataset}/{model}.npz",
        log:
            FILES.log("fit_mcgsm/{dataset}/{model}"),
        params:
            **call("chapter.causal.fit:fit", lambda w: by_slug(MCGSMS, w.model)[1], seed=CAUSAL["seed"]),
        resources:
            mem_mb=3900,
            runtime=30,

    use rule job as score_mcgsm with:
        input:
            models=[PLAN.chapter.mcgsm("{dataset}", name) for name in MCGSMS],
            images=PLAN.chapter.images("{dataset}", "test"),
        output:
            rates=PLAN.chapter.rates("{dataset}"),
        log:
            FILES.log("score_mcgsm/{dataset}"),
        params:
            **call("chapter.causal.rates:score", names=[f"{name}-rate" for name in MCGSMS]),

    use rule job as score_mcgsm_beside_mrfs with:
        input:
            models=[PLAN.chapter.mcgsm(PLAN.chapter.grey_dataset, name) for name in MCGSMS],
            images=PLAN.chapter.dequantised,
        output:
            rates=PLAN.chapter.grey_rates,
        log:
            FILES.log("score_mcgsm_beside_mrfs"),
        params:
            **call("chapter.causal.rates:score", names=list(MCGSMS), grey=True),

    use rule job as measure_mcgsm with:
        input:
            model=FILES / f"causal/models/{PLAN.chapter.grey_dataset}/{{model}}.npz",
        output:
            histograms=FILES / "causal/histograms/{model}.npz",
        log:
            FILES.log("measure_mcgsm/{model}"),
        params:
            **call(
                "chapter.causal.samples:measure",
                CAUSAL["samples"],
                patches=PLAN.config["statistics"]["patches"],
                patch_size=PLAN.config["statistics"]["size"],
                seed=CAUSAL["seed"],
            ),
        resources:
            mem_mb=3900,
            runtime=20,

    use rule job as fill_in_pixels with:
        input:
            model=PLAN.chapter.mcgsm(PLAN.chapter.grey_dataset, "mcgsm"),
            photographs=FILES.photographs("test"),
        output:
            filled=FILES / "causal/filled.npz",
        log:
            FILES.log("fill_in_pixels"),
        params:
            **call(
                "chapter.causal.filling:fill",
                CAUSAL["inpainting"],
                depends=require_model(f"shipped-{FILLING_MRF}", PLAN.config, FILES, "causal").depends,
                image=PLAN.shown_image,
                field=FILLING_MRF,
                seed=CAUSAL["seed"],
            ),

    use rule job as synthesise_textures with:
        output:
            pairs=FILES / "causal/textures.npz",
        log:
            FILES.log("synthesise_textures"),
        params:
            **call(
                "chapter.causal.textures:synthesise",
                CAUSAL["textures"],
                margin=CAUSAL["samples"]["margin"],
                seed=CAUSAL["seed"],
            ),
