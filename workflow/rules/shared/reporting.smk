"""The figures, the verdicts of all studies, and the page that gathers the results."""

from mrf_workflow.shared.planning.fingerprint import fingerprint
from mrf_workflow.shared.reporting.contents import report_inputs, report_settings, templates_digest


use rule job as draw_figure with:
    input:
        unpack(lambda w: PLAN.figures[w.figure].inputs),
    output:
        files=[FILES / f"figures/{{figure}}.{suffix}" for suffix in ("png", "pdf")],
        remark=FILES / "captions/{figure}.txt",
    log:
        FILES.log("draw_figure/{figure}"),
    params:
        **call(
            "shared.reporting.drawing:draw",
            lambda w: PLAN.figures[w.figure].settings,
            depends=lambda w: fingerprint(PLAN.figures[w.figure].draw.__module__),
            function=lambda w: PLAN.figures[w.figure].function,
            note=PLAN.note,
        ),


use rule local_job as gather_claims with:
    input:
        parts=PLAN.claim_files,
    output:
        claims=FILES / "claims.csv",
    log:
        FILES.log("gather_claims"),
    params:
        **call("shared.reporting.gather:gather_claims"),


use rule job as write_report with:
    input:
        **report_inputs(PLAN),
    output:
        report=FILES / "report.html",
    log:
        FILES.log("write_report"),
    params:
        **call(
            "shared.reporting.report:write_report", report_settings(PLAN), depends=templates_digest()
        ),
