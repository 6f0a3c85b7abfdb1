"""Choose the free settings of NLSC and Roth-Black on training photographs."""

if PLAN.paper.trials:
    CALIBRATION = PLAN.config["calibration"]

    use rule local_job as choose_calibration_images with:
        input:
            train=FILES.photographs("train"),
        output:
            photographs=FILES / "calibration/photographs.npz",
            noisy=FILES / "calibration/noisy.npz",
        log:
            FILES.log("choose_calibration_images"),
        params:
            **call("paper.calibration:choose_images", count=CALIBRATION["images"]),

    def trial(wildcards):
        return PLAN.paper.trials[wildcards.method][int(wildcards.batch)]

    use rule job as try_baseline with:
        input:
            unpack(lambda w: trial(w).inputs_at(25)),
            **rules.choose_calibration_images.output,
        output:
            scores=FILES / "calibration/{method}/{batch}.csv",
        log:
            FILES.log("try_baseline/{method}/{batch}"),
        params:
            **call(
                "paper.calibration:try_baseline",
                lambda w: trial(w).settings,
                depends=lambda w: trial(w).code,
                factory=lambda w: trial(w).factory,
                method=lambda w: w.method,
            ),

    use rule local_job as calibrate_baselines with:
        input:
            trials=[
                FILES / f"calibration/{method}/{index}.csv"
                for method, trials in PLAN.paper.trials.items()
                for index in range(len(trials))
            ],
        output:
            **FILES.table("calibration"),
            choices=[FILES / f"calibration/{name}.json" for name in PLAN.paper.trials if name != "bm3d"],
        log:
            FILES.log("calibrate_baselines"),
        params:
            **call("paper.calibration:calibrate", note=PLAN.note),
