"""Measure uncertainty, sigma estimation, saturation, colour, inpainting and deblurring."""

if PLAN.restoration:
    RESTORATION = PLAN.config["restoration"]

    use rule local_job as gather_restoration with:
        input:
            scores=PLAN.score_files(PLAN.restoration.cells),
        output:
            results=FILES / "restoration.csv",
        log:
            FILES.log("gather_restoration"),
        params:
            **call("leaderboard.restoration.results:gather", note=PLAN.note),

    use rule local_job as tabulate_restoration with:
        input:
            results=rules.gather_restoration.output.results,
        output:
            **FILES.table("restoration"),
        log:
            FILES.log("tabulate_restoration"),
        params:
            **call(
                "leaderboard.restoration.table:tabulate",
                model=RESTORATION["model"],
                quality=RESTORATION["quality"],
                note=PLAN.note,
            ),
