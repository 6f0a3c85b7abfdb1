"""Beyond the paper: try candidates on held-back photographs, then train and score the best."""

from plan.beyond import SIGMA as BEYOND_SIGMA

if BEYOND:
    CANDIDATES = {slug(name): (name, entry) for name, entry in BEYOND.candidates.items()}
    RIVAL_MODELS = [name for name in BEYOND.methods if name in MODELS]
    BEYOND_TABLES = [*(["candidates"] if CANDIDATES else []), "beyond", "beyond-statistics"]

    BEYOND_FIGURES = {
        "best": Plot(
            "The best model",
            "Its filters, and what its states or potentials stand for. Each is at full contrast.",
            "beyond.figures:model",
            {"model": model_file(BEST)},
        ),
        "best-statistics": Plot(
            "The best model's samples",
            "The random-filter, derivative and conditional statistics of Figure 6.",
            "model_figures:generic_statistics",
            {"natural": NATURAL_HISTOGRAMS, "histograms": [histograms_file(BEST)]},
            {"names": [BEST]},
        ),
    }
    if CANDIDATES:
        BEYOND_FIGURES["candidates"] = Plot(
            "Quality against size and cost",
            "Each line joins a candidate to the one that it changes. The numbers are the table's.",
            "beyond.figures:candidates",
            {"table": table_files("candidates")["csv"]},
        )
    FIGURES |= BEYOND_FIGURES
    SECTIONS["beyond"] = Section(
        "Beyond the paper", tables=BEYOND_TABLES, figures=list(reversed(BEYOND_FIGURES))
    )

    rule beyond:
        """The candidates, the best model, and their tables and figures."""
        input:
            [table_files(name)["md"] for name in BEYOND_TABLES],
            [f"{RESULTS}/figures/{stem}.png" for stem in BEYOND_FIGURES],

    TARGETS += rules.beyond.input

    rule hold_back:
        input:
            photographs=photographs_file("train"),
        output:
            train=f"{RESULTS}/beyond/train.npz",
            crops=f"{RESULTS}/beyond/held-back.npz",
        log:
            f"{RESULTS}/logs/hold_back.log",
        params:
            **call("beyond.held_back:hold_back", config["beyond"]["held_back"]),
        resources:
            mem_mb=2000,
            runtime=10,
        shell:
            RUN_STAGE

    def candidate_inputs(wildcards):
        training = CANDIDATES[wildcards.model][1].training
        return training_inputs(training) | {"images": rules.hold_back.output.train}

    rule try_candidate:
        input:
            unpack(candidate_inputs),
            crops=rules.hold_back.output.crops,
        output:
            model=f"{RESULTS}/beyond/models/{{model}}.json",
            history=f"{RESULTS}/beyond/models/{{model}}.history.csv",
            scores=f"{RESULTS}/beyond/scores/{{model}}.csv",
        log:
            f"{RESULTS}/logs/try_candidate/{{model}}.log",
        params:
            **call(
                "beyond.candidates:try_candidate",
                settings=lambda w: CANDIDATES[w.model][1].training.given,
                checkpoint=lambda w: checkpoint_file(f"beyond/{w.model}"),
                sigma=BEYOND_SIGMA,
                quality=config["beyond"]["quality"],
            ),
        threads: 1
        resources:
            mem_mb=2000,
            runtime=120,
        shell:
            RUN_STAGE

    rule tabulate_candidates:
        input:
            scores=expand(rules.try_candidate.output.scores, model=CANDIDATES),
        output:
            **table_files("candidates"),
        log:
            f"{RESULTS}/logs/tabulate_candidates.log",
        params:
            **call(
                "beyond.candidate_table:tabulate",
                candidates=[
                    {"candidate": name, "parent": entry.parent, "change": entry.change}
                    for name, entry in CANDIDATES.values()
                ],
                sigma=BEYOND_SIGMA,
                quality=config["beyond"]["quality"],
            ),
        localrule: True
        resources:
            mem_mb=1000,
            runtime=10,
        shell:
            RUN_STAGE

    rule tabulate_beyond:
        input:
            scores=[score_file(*run) for run in BEYOND.runs],
        output:
            **table_files("beyond"),
        log:
            f"{RESULTS}/logs/tabulate_beyond.log",
        params:
            **call(
                "beyond.tables:tabulate_denoising",
                quality=config["beyond"]["quality"],
                skipped={name: m.skipped for name, m in BEYOND.methods.items() if m.skipped},
                note=NOTE,
            ),
        localrule: True
        resources:
            mem_mb=1000,
            runtime=10,
        shell:
            RUN_STAGE

    rule compare_statistics:
        input:
            statistics=f"{RESULTS}/statistics.csv",
        output:
            **table_files("beyond-statistics"),
        log:
            f"{RESULTS}/logs/compare_statistics.log",
        params:
            **call("beyond.tables:tabulate_statistics", models=[BEST, *RIVAL_MODELS], note=NOTE),
        localrule: True
        resources:
            mem_mb=1000,
            runtime=10,
        shell:
            RUN_STAGE
