"""Collect the leaderboard's data sets, export its inputs, and tabulate its cells."""

if PLAN.leaderboard:
    BOARD = PLAN.leaderboard

    def dataset_of(wildcards):
        return by_slug(BOARD.datasets, wildcards.name)[1]

    def described(contests):
        return [contest.description for contest in contests if contest.cells]

    use rule job as collect_dataset with:
        input:
            unpack(lambda w: dataset_of(w).inputs),
        output:
            photographs=FILES / "data/sets/{name}.npz",
        log:
            FILES.log("collect_dataset/{name}"),
        params:
            **call(
                lambda w: dataset_of(w).stage,
                lambda w: dataset_of(w).settings,
                depends=lambda w: dataset_of(w).depends,
            ),

    use rule local_job as export_inputs with:
        input:
            observed=FILES.observed("{problem}"),
        output:
            bundle=FILES / "exports/{problem}.zip",
        log:
            FILES.log("export_inputs/{problem}"),
        params:
            **call("leaderboard.export:export", folder=lambda w: w.problem),

    use rule local_job as gather_leaderboard with:
        input:
            parts=PLAN.score_files(BOARD.cells),
        output:
            whole=FILES / "leaderboard.csv",
        log:
            FILES.log("gather_leaderboard"),
        params:
            **call("shared.reporting.gather:concatenate", note=""),

    use rule local_job as tabulate_standings with:
        input:
            scores=rules.gather_leaderboard.output.whole,
        output:
            **FILES.table("leaderboard"),
        log:
            FILES.log("tabulate_standings"),
        params:
            **call(
                "leaderboard.tables:tabulate_standings",
                contests=described(BOARD.contests),
                skipped=BOARD.skipped,
            ),

    use rule local_job as tabulate_family with:
        input:
            scores=rules.gather_leaderboard.output.whole,
        output:
            **FILES.table("{family,leaderboard-.+}"),
        log:
            FILES.log("tabulate_family/{family}"),
        params:
            **call(
                "leaderboard.tables:tabulate_family",
                contests=lambda w: described(BOARD.families[w.family]),
            ),
