"""Beyond the paper: try candidates on held-back photographs, then score the best."""

from mrf_workflow.priors.plan import SIGMA
from mrf_workflow.shared.planning.jobs import slug

if PLAN.beyond:
    BEYOND = PLAN.config["beyond"]

    use rule job as hold_back with:
        input:
            photographs=FILES.photographs("train"),
        output:
            train=FILES / "beyond/train.npz",
            crops=FILES / "beyond/held-back.npz",
        log:
            FILES.log("hold_back"),
        params:
            **call("priors.held_back:hold_back", BEYOND["held_back"]),

    def candidate(wildcards):
        return by_slug(PLAN.beyond.candidates, wildcards.model)[1].training

    use rule job as train_candidate with:
        input:
            unpack(lambda w: candidate(w).inputs(FILES, rules.hold_back.output.train)),
        output:
            model=FILES / "beyond/models/{model}.json",
            history=FILES / "beyond/models/{model}.history.csv",
            cost=FILES / "beyond/costs/{model}.json",
        log:
            FILES.log("train_candidate/{model}"),
        params:
            **call(
                "priors.candidates:train_candidate",
                lambda w: candidate(w).arguments(FILES, f"beyond/{w.model}"),
            ),
        resources:
            mem_mb=2000,
            runtime=120,

    use rule local_job as tabulate_candidates with:
        input:
            scores=PLAN.score_files(PLAN.beyond.trials(PLAN)),
            costs=expand(rules.train_candidate.output.cost, model=map(slug, PLAN.beyond.candidates)),
        output:
            **FILES.table("candidates"),
        log:
            FILES.log("tabulate_candidates"),
        params:
            **call(
                "priors.candidate_table:tabulate",
                candidates=[
                    {"candidate": name, "parent": entry.parent, "change": entry.change}
                    for name, entry in PLAN.beyond.candidates.items()
                ],
                sigma=SIGMA,
                quality=BEYOND["quality"],
            ),

    use rule local_job as tabulate_beyond with:
        input:
            scores=PLAN.score_files(PLAN.beyond.cells(PLAN)),
        output:
            **FILES.table("beyond"),
        log:
            FILES.log("tabulate_beyond"),
        params:
            **call(
                "priors.tables:tabulate_denoising",
                quality=BEYOND["quality"],
                skipped=PLAN.beyond.skipped,
                note=PLAN.note,
            ),

    use rule local_job as compare_statistics with:
        input:
            statistics=FILES / "statistics.csv",
        output:
            **FILES.table("beyond-statistics"),
        log:
            FILES.log("compare_statistics"),
        params:
            **call(
                "priors.tables:tabulate_statistics",
                models=[name for name in PLAN.beyond.methods if name in PLAN.sampled],
                note=PLAN.note,
            ),
