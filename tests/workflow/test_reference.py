"""Publishing a run as a study's reference, and comparing a run with it."""

import hashlib
import json
import shutil

import numpy as np
import pytest
import yaml

from baselines import densities
from mrf.errors import InputError
from mrf_workflow.reference.compare import compare
from mrf_workflow.reference.publish import publish
from mrf_workflow.shared.planning.config import checked
from mrf_workflow.shared.planning.provenance import config_digest
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv

JOB = "logs/train_model/pcd-3x3-8.json"


def update(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture
def root(tmp_path):
    """An empty checkout."""
    for folder in ("config", "mrf/model/shipped", "baselines/denoisers/patch_mixture"):
        (tmp_path / folder).mkdir(parents=True)
    return tmp_path


@pytest.fixture
def run_of(smoke, root):
    """The smoke run, passed off as a study's at a clean commit."""

    def copy(study):
        run = shutil.copytree(smoke.results, root / "results" / study)
        config = yaml.safe_load(smoke.config.read_bytes()) | {"study": study}
        (root / f"config/{study}.yaml").write_text(yaml.safe_dump(config))
        config = checked(config | {"name": study})
        update(run / "run.json", config=config)
        for record in run.glob("logs/**/*.json"):
            update(record, commit="abc", config=config_digest(config))
        return run

    return copy


def test_published_study_has_its_small_files_and_their_hashes(run_of, root):
    run, reference = run_of("paper"), root / "results/reference"
    publish(run, root)

    manifest = json.loads((reference / "manifest.json").read_text())
    assert manifest["sha256"] == {
        path.relative_to(reference).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in reference.rglob("*.*")
        if path.name != "manifest.json"
    }
    assert {"report.html", "tables/table1.md", "models/pcd-3x3-8.json"} <= set(manifest["sha256"])
    assert manifest["studies"]["paper"]["commit"] == "abc"
    assert manifest["studies"]["paper"]["cpu_seconds"]["train_model"] > 0
    assert not list(reference.rglob("*.npz"))
    own = {"cd-3x3-8", "pcd-3x3-fixed", "pcd-3x3-8", "best"}
    for folder in (reference / "models", root / "mrf/model/shipped"):
        assert {path.stem for path in folder.iterdir()} == own
    mixtures = next(root.rglob("mixture.npz")), run / "densities/photographs/models/mog.npz"
    np.testing.assert_array_equal(*(densities.load(path).components.roots for path in mixtures))


def test_publishing_one_study_leaves_the_others_rows_and_report(run_of, root):
    paper, reference = run_of("paper"), root / "results/reference"
    for run in (run_of("chapter"), paper, paper):
        publish(run, root)
    assert (reference / "chapter/report.html").is_file()
    counts = read_csv(reference / "claims.csv").study.value_counts().to_dict()
    assert counts == dict.fromkeys(("paper", "chapter"), len(read_csv(paper / "claims.csv")))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda run: update(run / JOB, commit="def"), "several commits: abc, def"),
        (
            lambda run: [update(job, commit="abc-dirty") for job in run.glob("logs/**/*.json")],
            "uncommitted changes",
        ),
        (lambda run: update(run / JOB, config="other"), "did not run wholly under"),
        (lambda run: (run / JOB).unlink(), r"pcd-3x3-8\.json is not as a job"),
        (lambda run: (run / "scores/listed.csv").write_text("a"), r"listed\.csv is not as a job"),
        (lambda run: (run / "tables/mine.csv").touch(), r"mine\.csv is not as a job"),
        (lambda run: (run / "report.html").unlink(), r"lacks report\.html"),
        (lambda run: update(run / "run.json", config={}), "not a run of one of the studies"),
    ],
)
def test_a_run_that_is_not_one_clean_whole_is_refused(run_of, root, spoil, message):
    spoil(run := run_of("paper"))
    with pytest.raises(InputError, match=message):
        publish(run, root)
    assert not (root / "results/reference").exists()


def test_comparison_finds_what_differs_or_is_missing(run_of, root):
    run, reference = run_of("paper"), root / "results/reference"
    publish(run, root)
    assert set(compare(run, reference).status) == {"agrees"}
    with pytest.raises(InputError, match="no run of the study priors"):
        compare(run_of("priors"), reference)

    scores = read_csv(run / "denoising.csv")
    scores.loc[scores.method == "bls-gsm", "psnr"] += 0.06
    write_csv(scores[scores.method != "cd-3x3-8"], run / "denoising.csv")
    table = compare(run, reference).set_index("result")
    assert table.status[table.status != "agrees"].to_dict() == {
        "denoising 8bit 25 bls-gsm psnr": "differs",
        "denoising float 25 bls-gsm psnr": "differs",
        "denoising 8bit 25 cd-3x3-8 psnr": "missing",
        "denoising 8bit 25 cd-3x3-8 ssim": "missing",
    }
