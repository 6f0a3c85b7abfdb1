"""Fetch and verify the data, convert the photographs to grey, and crop training patches."""

from mrf_workflow.shared.data.sources import BSDS300_CHECKSUMS, PUBLISHED, files_under
from mrf_workflow.shared.planning.fingerprint import file_digest

PUBLISHED_BY_FILE = {source.name: name for name, source in PUBLISHED.items()}


def fetch(stage, checksum, **settings):
    # The checksum fixes what a download gives, whatever its source and the code that fetches it.
    incidental = {"download": PLAN.config["download"]}
    return call(f"shared.data.fetch:{stage}", incidental=incidental, **settings) | {"code": checksum}


use rule local_job as fetch_bsds300 with:
    output:
        archive=FILES.bsds300,
    log:
        FILES.log("fetch_bsds300"),
    params:
        **fetch("fetch_bsds300", file_digest(BSDS300_CHECKSUMS)),


use rule local_job as fetch_set with:
    output:
        archive=FILES / "data/sets/{folder}.zip",
    log:
        FILES.log("fetch_set/{folder}"),
    params:
        **fetch(
            "fetch_set",
            lambda w: "".join(source.sha256[:16] for source in files_under(w.folder).values()),
            folder=lambda w: w.folder,
        ),


use rule local_job as fetch_published with:
    output:
        file=FILES / "data/{file}",
    log:
        FILES.log("fetch_published/{file}"),
    wildcard_constraints:
        file="|".join(PUBLISHED_BY_FILE),
    params:
        **fetch(
            "fetch_published",
            lambda w: PUBLISHED[PUBLISHED_BY_FILE[w.file]].sha256,
            name=lambda w: PUBLISHED_BY_FILE[w.file],
        ),


use rule local_job as convert_published with:
    input:
        source=lambda w: FILES / f"data/{PUBLISHED[w.model].name}",
    output:
        model=FILES.published("{model}"),
    log:
        FILES.log("convert_published/{model}"),
    params:
        **call("shared.data.published_models:convert", name=lambda w: w.model),


use rule job as collect_photographs with:
    input:
        unpack(
            lambda w: {"archive": FILES.bsds300} if PLAN.photographs[w.split].source == "bsds300" else {}
        ),
    output:
        photographs=FILES.photographs("{split,train|test}{colour,(?:-colour)?}"),
    log:
        FILES.log("collect_photographs/{split}{colour}"),
    params:
        **call(
            lambda w: PLAN.photographs[w.split].stage,
            lambda w: PLAN.photographs[w.split].options,
            depends=lambda w: PLAN.photographs[w.split].digests(),
            files=lambda w: PLAN.photographs[w.split].files,
            crop=lambda w: PLAN.photographs[w.split].crop,
            colour=lambda w: bool(w.colour),
        ),


use rule job as crop_patches with:
    input:
        photographs=FILES.photographs("train"),
    output:
        patches=FILES.photographs("patches"),
    log:
        FILES.log("crop_patches"),
    params:
        **call("shared.data.patches:crop_patches", **PLAN.config.get("patches", {})),
