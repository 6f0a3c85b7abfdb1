"""Measure uncertainty, sigma estimation, saturation, colour, inpainting and deblurring."""

if PLAN.restoration:
    RESTORATION = PLAN.config["restoration"]

    use rule job as restore_batch with:
        input:
            **PLAN.restoration.model.inputs,
            photographs=lambda w: FILES.photographs("test-colour" if w.task == "colour" else "test"),
        output:
            results=FILES / "restoration/{task}/{batch}.csv",
        log:
            FILES.log("restore_batch/{task}/{batch}"),
        params:
            **call(
                "leaderboard.experiments:run_task",
                PLAN.restoration.model.settings,
                depends=PLAN.restoration.model.depends,
                task=lambda w: w.task,
                images=lambda w: PLAN.restoration.batches[int(w.batch)],
                quality=RESTORATION["quality"],
            ),
        resources:
            mem_mb=2000,
            runtime=60,

    use rule local_job as gather_restoration with:
        input:
            parts=expand(
                rules.restore_batch.output.results,
                task=RESTORATION["tasks"],
                batch=range(len(PLAN.restoration.batches)),
            ),
        output:
            whole=FILES / "restoration.csv",
        log:
            FILES.log("gather_restoration"),
        params:
            **call("shared.reporting.gather:concatenate", note=PLAN.note),

    use rule local_job as tabulate_restoration with:
        input:
            results=rules.gather_restoration.output.whole,
        output:
            **FILES.table("restoration"),
        log:
            FILES.log("tabulate_restoration"),
        params:
            **call(
                "leaderboard.table:tabulate",
                model=RESTORATION["model"],
                quality=RESTORATION["quality"],
                note=PLAN.note,
            ),
