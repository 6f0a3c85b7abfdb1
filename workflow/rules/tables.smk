"""Table 1."""


rule tables:
    """Table 1 as CSV, Markdown and LaTeX."""
    input:
        table_files("table1").values(),


TARGETS += rules.tables.input


rule tabulate_denoising:
    input:
        scores=LISTED_SCORES,
    output:
        **table_files("table1"),
    log:
        f"{RESULTS}/logs/tabulate_denoising.log",
    params:
        **call(
            "table1:tabulate",
            methods=list(LISTED_METHODS),
            skipped=SKIPPED,
            qualities={
                name: method.settings["quality"]
                for name, method in METHODS.items()
                if "quality" in method.settings
            },
            note=NOTE,
        ),
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        RUN_STAGE
