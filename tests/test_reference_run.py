"""The committed reference is intact, and is the source of the shipped models and the README."""

import hashlib
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import mrf

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results/reference"


def readme_table(*header):
    """Return the cells of the table whose header starts so, by the method of each row."""
    text = (ROOT / "README.md").read_text("utf-8")
    lines = text[text.index(f"| {' | '.join(header)} |") :].partition("\n\n")[0].splitlines()
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:])
    return {re.search(r"[\w-]+", name)[0].lower(): cells for name, *cells in rows}


def like(cell, value):
    """Format a value with as many decimals as the cell has."""
    return "" if pd.isna(value) else f"{value:.{len(cell.partition('.')[2])}f}"


def test_the_manifest_has_the_hash_of_every_file():
    manifest = REFERENCE / "manifest.json"
    assert json.loads(manifest.read_bytes())["sha256"] == {
        path.relative_to(REFERENCE).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in REFERENCE.rglob("[!.]*")
        if path.is_file() and path != manifest
    }


@pytest.mark.parametrize("name", mrf.shipped_models())
def test_a_shipped_model_is_that_of_the_reference(name):
    shipped = ROOT / f"mrf/model/shipped/{name}.json"
    assert shipped.read_bytes() == (REFERENCE / f"models/{name}.json").read_bytes()


def test_the_readme_has_table_1():
    table = pd.read_csv(REFERENCE / "tables/table1.csv").set_index("method")
    shown = readme_table("Method", "PSNR (dB)")
    assert list(shown) == list(table.index)
    for method, cells in shown.items():
        values = table.loc[method, ["psnr", "published_psnr", "ssim", "published_ssim"]]
        assert cells == list(map(like, cells, values, strict=True)), method


def test_the_readme_has_the_scores_of_best():
    table = pd.read_csv(REFERENCE / "tables/beyond.csv").query("protocol == 'float'")
    shown = readme_table("Method", "σ = 15")
    assert "best" in shown
    for method, cells in shown.items():
        rows = table[table.method == method].set_index("sigma")
        values = [*rows.psnr[[15, 25, 50]], rows.cpu_seconds[25]]
        assert cells == list(map(like, cells, values, strict=True)), method
