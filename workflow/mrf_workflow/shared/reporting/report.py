"""report.html: one page that needs no other file."""

import base64
import hashlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markdown_it import MarkdownIt
from markupsafe import Markup
from PIL import Image

from mrf_workflow.shared.grid.per_image import close_up, psnr_table
from mrf_workflow.shared.reporting.contents import TEMPLATES
from mrf_workflow.shared.reporting.sheets import read_csv
from mrf_workflow.shared.reporting.typeset import number

#: A gap in PSNR of this many dB, or more, gets the strongest shade.
FULL_SHADE = 1.0
VERDICTS = ("holds", "inconclusive", "fails")


def write_report(
    claims: Path,
    tables: list[Path],
    figures: list[Path],
    remarks: list[Path],
    report: Path,
    title: str,
    name: str,
    note: str,
    table_names: list[str],
    captions: dict[str, tuple[str, str]],
    lead: str | None,
    sections: dict[str, dict[str, Any]],
    scores: Path | None = None,
    archives: Sequence[Path] = (),
    comparison: dict[str, Any] | None = None,
) -> None:
    """Write the page.

    Parameters
    ----------
    tables, table_names
        Markdown files, and the names by which `sections` place them.
    figures, remarks, captions, lead
        PNG files, the text files that end their captions, the title and caption of each by its
        stem, and the stem of the one that stands among the findings.
    sections
        By anchor, the `title`, `paragraphs`, `tables` and `figures` of each.
    scores, archives, comparison
        The per-image comparison has a `protocol`, a `sigma` and a `reference` method. It shows
        close-ups of its `images` under each of its `titles`, and there is an archive for each
        pair of the two, image by image.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    judged = read_csv(claims).fillna({"note": "", "finding": ""})
    rows = [claim | _claim_numbers(claim) for claim in judged.to_dict("records")]
    counted = judged[judged.counted.astype(bool) & judged.verdict.isin(VERDICTS)]
    script = (TEMPLATES / "report.js").read_text(encoding="utf-8")
    pictures = zip(captions.items(), figures, remarks, strict=True)
    page = environment.get_template("report.html").render(
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        title=title,
        name=name,
        note=note,
        claims=rows,
        findings=[claim for claim in rows if claim["finding"] and claim["verdict"] in VERDICTS],
        tally={
            basis: {verdict: int((own.verdict == verdict).sum()) for verdict in VERDICTS}
            for basis, own in counted.groupby("basis")
        },
        tables={
            table: Markup(markdown.render(path.read_text(encoding="utf-8")))
            for table, path in zip(table_names, tables, strict=True)
        },
        figures={
            stem: {"title": heading, "caption": f"{caption} {remark.read_text(encoding='utf-8')}"}
            | _embedded(Image.open(path).convert("RGB"))
            for (stem, (heading, caption)), path, remark in pictures
        },
        lead=lead,
        sections=sections,
        comparison=comparison | _compared(scores, archives, **comparison)
        if scores and comparison
        else None,
    )
    report.write_text(page, encoding="utf-8")


def _claim_numbers(claim: dict[Any, Any]) -> dict[str, str]:
    published, tolerance, relation = claim["published"], claim["tolerance"], claim["relation"]
    rule = {
        "within": f"{published:g} ± {tolerance:g}" if tolerance else f"= {published:g}",
        "at least": f"≥ {published - tolerance:g}",
        "below": f"< {published + tolerance:g}",
        "above": f"> {published - tolerance:g}",
    }[relation]
    texts = {
        "published": {"below": "< ", "above": "> "}.get(relation, "") + f"{published:g}",
        "measured": _figures(claim["measured"]),
        "interval": f"{_figures(claim['low'])} to {_figures(claim['high'])}"
        if claim["low"] < claim["high"]
        else "",
        "rule": rule,
    }
    return {key: text.replace("-", "−") for key, text in texts.items()}


def _figures(value: float) -> str:
    """A PSNR needs four significant figures, and a gain or a ratio two or three."""
    return "" if pd.isna(value) else f"{value:.{4 if abs(value) > 20 else 3}g}"


def _compared(
    scores: Path,
    archives: Sequence[Path],
    protocol: str,
    sigma: float,
    reference: str,
    images: list[str],
    titles: list[str],
) -> dict[str, Any]:
    psnr = psnr_table(scores, protocol, sigma)
    shades = (psnr.sub(psnr[reference], axis=0) / FULL_SHADE).clip(-1, 1).fillna(0).round(2)
    rows = {
        image: [
            {"text": number(value, 2), "shade": shade, "best": value == values.max()}
            for value, shade in zip(values, shades.loc[image], strict=True)
        ]
        for image, values in psnr.iterrows()
    }
    remaining = iter(archives)
    close_ups = {
        image: [_embedded(Image.fromarray(close_up(next(remaining), image))) for _ in titles]
        for image in images
    }
    means = psnr.mean()
    best = {"best": means.idxmax(), "best_psnr": number(means.max(), 2)}
    return {"methods": list(psnr), "rows": rows, "close_ups": close_ups} | best


def _embedded(picture: Image.Image) -> dict[str, Any]:
    # Lossless, since a lossy format would add artefacts of its own to those being compared.
    stream = io.BytesIO()
    picture.save(stream, "WEBP", lossless=True, method=2)
    source = "data:image/webp;base64," + base64.b64encode(stream.getvalue()).decode()
    return {"source": source, "width": picture.width, "height": picture.height}
