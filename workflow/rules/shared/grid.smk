"""Degrade the images of each problem, restore them with each method, and score the results."""

GRID = PLAN.grid
RESTORED = FILES / "denoised/{problem}/{method}/{batch}"


def problem_of(wildcards):
    return GRID.problems[wildcards.problem]


def cell_of(wildcards):
    return GRID.cells[wildcards.problem, wildcards.method]


def tuning_of(wildcards):
    return GRID.tunings[wildcards.problem, wildcards.method]


def tuning_file(wildcards):
    tuning = cell_of(wildcards).tuning
    return {"tuning": FILES.tuning(*tuning.key)} if tuning else {}


use rule local_job as degrade with:
    input:
        unpack(lambda w: problem_of(w).task.inputs),
        photographs=lambda w: problem_of(w).photographs,
    output:
        observed=FILES.observed("{problem}"),
        truth=FILES.truth("{problem}"),
    log:
        FILES.log("degrade/{problem}"),
    params:
        **call(
            "shared.grid.degrade:degrade",
            lambda w: problem_of(w).task.options,
            images=lambda w: problem_of(w).images,
            recipe=lambda w: problem_of(w).task.recipe,
        ),


use rule job as learn_dictionary with:
    input:
        photographs=FILES.photographs("train"),
    output:
        dictionary=FILES / "nlsc/dictionary-{sigma}.npy",
    log:
        FILES.log("learn_dictionary/{sigma}"),
    params:
        **call("shared.grid.dictionary:learn_dictionary", sigma=lambda w: float(w.sigma)),


use rule job as tune with:
    input:
        unpack(lambda w: tuning_of(w).inputs),
        **rules.degrade.output,
    output:
        chosen=FILES / "tuning/{problem}/{method}.json",
    log:
        FILES.log("tune/{problem}/{method}"),
    params:
        **call(
            "shared.grid.tuning:tune",
            lambda w: tuning_of(w).method.settings,
            depends=lambda w: tuning_of(w).method.code,
            name=lambda w: tuning_of(w).name,
            factory=lambda w: tuning_of(w).method.factory,
            tuned=lambda w: tuning_of(w).method.tuned,
            scoring=lambda w: problem_of(w).task.scoring,
        ),


use rule job as restore_batch with:
    input:
        unpack(lambda w: cell_of(w).inputs | (tuning_file(w) if cell_of(w).method.tuned else {})),
        observed=rules.degrade.output.observed,
    output:
        restored=RESTORED + ".npz",
        record=RESTORED + ".json",
    log:
        FILES.log("restore_batch/{problem}/{method}/{batch}"),
    params:
        **call(
            "shared.grid.restore:restore_batch",
            lambda w: cell_of(w).method.settings,
            depends=lambda w: cell_of(w).method.code,
            factory=lambda w: cell_of(w).method.factory,
            images=lambda w: problem_of(w).batches[int(w.batch)],
        ),
    resources:
        mem_mb=2000,
        runtime=60,


def batch_files(suffix):
    return lambda w: expand(RESTORED + suffix, batch=range(len(problem_of(w).batches)), **w)


use rule local_job as score_method with:
    input:
        unpack(tuning_file),
        truth=rules.degrade.output.truth,
        restored=batch_files(".npz"),
        records=batch_files(".json"),
    output:
        scores=FILES / "scores/{problem}/{method}.csv",
    log:
        FILES.log("score_method/{problem}/{method}"),
    params:
        **call(
            "shared.grid.scores:score_method",
            labels=lambda w: problem_of(w).labels | {"method": cell_of(w).name},
            scoring=lambda w: problem_of(w).task.scoring,
        ),


use rule local_job as gather_scores with:
    input:
        parts=PLAN.score_files(PLAN.listed_cells()),
    output:
        whole=FILES.listed_scores,
    log:
        FILES.log("gather_scores"),
    params:
        **call("shared.reporting.gather:concatenate", note=PLAN.note),


use rule gather_scores as gather_all_scores with:
    input:
        parts=PLAN.score_files(PLAN.denoising_cells),
    output:
        whole=FILES / "denoising.csv",
    log:
        FILES.log("gather_all_scores"),
