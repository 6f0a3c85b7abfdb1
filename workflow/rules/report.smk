"""The verdicts on the paper's claims, and the page that gathers all results."""

PAPER_TABLES = {
    "table1": "Denoising",
    **{name: name.title() for name in ("ablation", "restoration") if name in config},
    **({"statistics": "Statistics of samples"} if MODELS else {}),
    **({"convergence": "Convergence of the samples"} if MODELS else {}),
}
PLACED_FIGURES = [stem for section in SECTIONS.values() for stem in section.figures]
REPORT_SECTIONS = {
    **{name: Section(title, [name]) for name, title in PAPER_TABLES.items()},
    "figures": Section("Figures", figures=[s for s in FIGURES if s not in PLACED_FIGURES]),
    **SECTIONS,
}
REPORT_TABLES = [name for section in REPORT_SECTIONS.values() for name in section.tables]
# More close-ups than the paper has test images would take the page past 6 MB.
CLOSE_UP_IMAGES = TEST_IMAGES[:68]
CLOSE_UP_METHODS = list(dict.fromkeys([BEST_MRF, REFERENCE_METHOD, *METHODS]))[:2]


rule claims:
    """The verdict on each of the paper's quantitative claims."""
    input:
        f"{RESULTS}/claims.csv",


rule report:
    """One page of claims, tables and figures."""
    input:
        f"{RESULTS}/report.html",


TARGETS += rules.claims.input + rules.report.input


rule judge_claims:
    input:
        denoising=LISTED_SCORES,
        statistics=f"{RESULTS}/statistics.csv",
        convergence=table_files("convergence")["csv"],
        parts=CLAIM_PARTS,
    output:
        claims=f"{RESULTS}/claims.csv",
    log:
        f"{RESULTS}/logs/judge_claims.log",
    params:
        **call("claims:judge_claims", comparable=not NOTE),
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        RUN_STAGE


rule write_report:
    input:
        claims=f"{RESULTS}/claims.csv",
        scores=LISTED_SCORES,
        tables=[table_files(name)["md"] for name in REPORT_TABLES],
        figures=[f"{RESULTS}/figures/{stem}.png" for stem in FIGURES],
        archives=[
            archive
            for image in CLOSE_UP_IMAGES
            for archive in (
                photographs_file("test"),
                noisy_file(*SHOWN_CONDITION),
                *(restored_file(name, image, *SHOWN_CONDITION) for name in CLOSE_UP_METHODS),
            )
        ],
    output:
        report=f"{RESULTS}/report.html",
    log:
        f"{RESULTS}/logs/write_report.log",
    params:
        **call(
            "report:write_report",
            depends=[file_digest(WORKFLOW / f"report/report.{kind}") for kind in ("html", "css")],
            name=config["name"],
            note=NOTE,
            table_names=REPORT_TABLES,
            captions={stem: (plot.title, plot.caption) for stem, plot in FIGURES.items()},
            sections={anchor: section._asdict() for anchor, section in REPORT_SECTIONS.items()},
            comparison={
                "protocol": SHOWN_CONDITION[0],
                "sigma": SHOWN_CONDITION[1],
                "reference": REFERENCE_METHOD,
                "images": CLOSE_UP_IMAGES,
                "titles": ["Original", "Noisy", *CLOSE_UP_METHODS],
            },
        ),
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        RUN_STAGE
