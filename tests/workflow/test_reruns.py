"""What a change reruns, by dry runs on a copy of the finished smoke run."""

import shutil

import pytest

from mrf_workflow.shared.planning.fingerprint import used_modules

MODELS = {f"models/{name}.json" for name in ("cd-3x3-8", "pcd-3x3-fixed", "pcd-3x3-8")}
SHARED = "mrf_workflow.shared"

NEW_FIGURE = """
import mrf
from mrf import plots
from mrf_workflow.shared.reporting.declarations import Plot

def declare(plan):
    yield Plot("new", "New", "Of the first model.", draw, {"model": plan.files.model("cd-3x3-8")})

def draw(model, files, note):
    plots.save_figure(plots.filters_figure(mrf.load(model)), *files, note=note)
    return f"It has {mrf.load(model).count} filters."
"""


def denoised(pending):
    return {path.split("/")[2] for path in pending if path.startswith("denoised/")}


def append(path, text):
    with path.open("a", encoding="utf-8") as stream:
        stream.write(text)


def test_nothing_reruns_after_moving_commenting_or_shipping_a_model(clone):
    for path in [*clone.root.glob("mrf/**/*.py"), *clone.root.glob("workflow/**/*.py")]:
        append(path, "\n\n# A comment.\n")
    clone.edit("mrf/model/base.py", '"""The number of filters."""', '"""How many filters."""')
    (clone.root / "mrf/model/shipped").mkdir(exist_ok=True)
    shutil.copy(clone.results / "models/cd-3x3-8.json", clone.root / "mrf/model/shipped/new.json")
    # As Notepad may save it.
    text = clone.config.read_text(encoding="utf-8")
    clone.config.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert clone.pending() == set()


def test_changing_a_model_reruns_only_what_depends_on_it(clone):
    clone.edit("config/smoke.yaml", "  cd-3x3-8:\n", "  cd-3x3-8:\n    seed: 5\n")
    pending = clone.pending()
    assert pending & MODELS == {"models/cd-3x3-8.json", "models/pcd-3x3-fixed.json"}
    assert denoised(pending) == {"cd-3x3-8"}
    assert "tables/table1.md" in pending
    assert not [path for path in pending if path.startswith(("data/", "ablation", "restoration"))]


def test_changing_the_plots_reruns_only_figures(clone):
    for path in clone.root.glob("mrf/plots/*.py"):
        append(path, "\nEDITED = True\n")
    pending = clone.pending()
    assert pending
    assert {path.split("/")[0] for path in pending} <= {"figures", "captions", "report.html"}


def test_changing_the_sampler_reruns_what_uses_it(clone):
    for path in clone.root.glob("mrf/sampling/*.py"):
        append(path, "\nEDITED = True\n")
    pending = clone.pending()
    assert pending >= MODELS
    mrfs = {"cd-3x3-8", "pcd-3x3-8", "best", "best-saturation", "gated", "dithered", "mrf-fast"}
    mrfs |= {"mrf", "estimated", "plain", "opponent", "rgb"}
    assert denoised(pending) - {"schmidt-2010"} == mrfs
    assert not [path for path in pending if path.startswith(("data/", "noisy/"))]


def test_a_new_figure_takes_one_python_file(clone):
    (clone.root / "workflow/mrf_workflow/paper/more_figures.py").write_text(NEW_FIGURE)
    clone.run("--cores", "1", "report")
    page = (clone.results / "report.html").read_text("utf-8")
    assert "Of the first model. It has 8 filters." in page


def test_the_order_of_includes_does_not_matter(clone):
    def jobs():
        summary = clone.run("--dry-run", "--forceall", "--summary").splitlines()
        return sorted(line for line in summary if line.startswith("results/"))

    before = jobs()
    clone.edit("workflow/Snakefile", '.smk")):', '.smk"), reverse=True):')
    assert len(before) > 100
    assert jobs() == before
    assert clone.pending() == set()


@pytest.mark.parametrize(
    ("name", "used", "unused"),
    [
        (f"{SHARED}.train", "mrf.sampling", ("mrf.restoration", "mrf.plots", "baselines")),
        (f"{SHARED}.grid.with_mrf", "mrf.restoration", ("mrf.learning", "baselines")),
        (f"{SHARED}.data.photographs", "mrf.images.grey", ("mrf.images.reading", "mrf.model")),
        (f"{SHARED}.data.folder", "mrf.images.formats.tiff", "mrf.sampling"),
        ("mrf_workflow.paper.denoising_figures", "mrf.plots", "mrf_workflow.plan"),
        ("baselines.denoisers.bm3d", "baselines.denoisers.checks", "baselines.denoisers.wavelet"),
    ],
)
def test_fingerprints_cover_just_the_source_in_use(name, used, unused):
    modules = used_modules(name)
    assert [module for module in modules if module.startswith(used)]
    assert not [module for module in modules if module.startswith(unused)]
