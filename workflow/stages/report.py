"""report.html: one page that needs no other file."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markdown_it import MarkdownIt
from markupsafe import Markup
from PIL import Image

from stages.per_image import close_up, psnr_table
from stages.sheets import read_csv
from stages.typeset import number

TEMPLATES = Path(__file__).parents[1] / "report"

#: A gap in PSNR of this many dB, or more, gets the strongest shade.
FULL_SHADE = 1.0


def write_report(
    claims: Path,
    scores: Path,
    tables: list[Path],
    figures: list[Path],
    archives: list[Path],
    report: Path,
    name: str,
    note: str,
    table_names: list[str],
    captions: dict[str, tuple[str, str]],
    sections: dict[str, dict[str, Any]],
    comparison: dict[str, Any],
) -> None:
    """Write the page.

    Parameters
    ----------
    tables, table_names
        Markdown files, and the names by which `sections` place them.
    figures, captions
        PNG files, and the title and caption of each by its stem.
    sections
        By anchor, the `title`, `paragraphs`, `tables` and `figures` of each.
    archives, comparison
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
    judged = read_csv(claims).fillna({"note": ""})
    page = environment.get_template("report.html").render(
        name=name,
        note=note,
        claims=[claim | _claim_numbers(claim) for claim in judged.to_dict("records")],
        verdicts=judged["verdict"].value_counts().to_dict(),
        tables={
            table: Markup(markdown.render(path.read_text(encoding="utf-8")))
            for table, path in zip(table_names, tables, strict=True)
        },
        figures={
            stem: {"title": title, "caption": caption} | _embedded(Image.open(path).convert("RGB"))
            for (stem, (title, caption)), path in zip(captions.items(), figures, strict=True)
        },
        sections=sections,
        comparison=comparison | _compared(scores, archives, **comparison),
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
        "measured": "" if pd.isna(claim["measured"]) else f"{claim['measured']:.4g}",
        "rule": rule,
    }
    return {key: text.replace("-", "−") for key, text in texts.items()}


def _compared(
    scores: Path,
    archives: list[Path],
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
    return {"methods": list(psnr), "rows": rows, "close_ups": close_ups}


def _embedded(picture: Image.Image) -> dict[str, Any]:
    # Lossless, since a lossy format would add artefacts of its own to those being compared.
    stream = io.BytesIO()
    picture.save(stream, "WEBP", lossless=True, method=2)
    source = "data:image/webp;base64," + base64.b64encode(stream.getvalue()).decode()
    return {"source": source, "width": picture.width, "height": picture.height}
