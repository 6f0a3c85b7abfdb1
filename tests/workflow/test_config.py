"""Configs are checked before any job starts."""

from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from mrf.errors import InputError
from mrf.learning import Settings
from mrf.reproduce import reproduce
from mrf_workflow.plan import make_plan
from mrf_workflow.shared.planning.photographs import choose

MINIMAL = "{images: {test: {source: scikit-image}}, denoising: {methods: [bls-gsm]}}"


CONFIGS = Path(__file__).parents[2] / "config"
OWN_STAGES = {
    "paper": {"calibration", "ablation", "controlled"},
    "chapter": {"densities", "causal", "likelihood"},
    "priors": {"beyond"},
    "leaderboard": {"leaderboard", "export", "restoration"},
}


def plan(changes):
    return make_plan(yaml.safe_load(MINIMAL) | yaml.safe_load(changes), "test")


def bundled(name):
    return make_plan(yaml.safe_load((CONFIGS / f"{name}.yaml").read_bytes()), name)


@pytest.mark.parametrize("study", OWN_STAGES)
def test_each_study_has_its_own_stages_and_no_others(study):
    found = bundled(study)
    assert found.stages.keys() & set().union(*OWN_STAGES.values()) == OWN_STAGES[study]
    assert ("figure1" in found.figures) == (study == "paper")


def test_demo_has_a_little_of_every_study():
    assert all(stages & bundled("demo").stages.keys() for stages in OWN_STAGES.values())


def test_the_papers_mrfs_share_one_quality_and_one_recipe():
    found = bundled("paper")
    assert len({method.settings.get("quality") for method in found.listed.values()} - {None}) == 1
    filters = {"size": 3, "count": 8, "pairwise": False, "learn_filters": True}
    others = {"cd-3x3-8", "pcd-3x3-8-as-written"}
    recipes = {
        replace(found.models[name].settings, **filters) for name in found.models.keys() - others
    }
    assert len(recipes) == 1
    assert {row.size for row in found.sampled.values()} == {48}


def test_a_stage_that_the_config_lacks_is_named(project):
    project.config = CONFIGS / "leaderboard.yaml"
    output = project.run("densities", "--dry-run", succeeds=False)
    assert "the stage densities needs a config with a section `densities`" in output


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("modles: {}", "the config has the unknown key 'modles'. Did you mean 'models'"),
        ("denoising: {method: [bm3d]}", "denoising has the unknown key 'method'. Did you mean"),
        ("models: {a: {sise: 3}}", "models.a has the unknown key 'sise'. Did you mean 'size'"),
        ("models: {a: {size: three}}", "models.a.size: 'three' is not of type 'integer'"),
        ("models: {a: {size: -3}}", "models.a"),
        ("models: {a: {filters_from: b}}", "models.a.filters_from 'b' is not in `models`"),
        ("models: {a: {filters_from: a}}", "from each other: a -> a"),
        ("models: {schmidt-2010: {}}", "has the name of a published model"),
        ("{models: {a: {}}, controlled: {base: a, controls: {a: b}}}", "controls: 'b' is no"),
        ("statistics: {models: [pairwis]}", "Did you mean 'pairwise'"),
        ("ablation: {base: a}", "ablation.base 'a' is not in `models`"),
        ("{models: {a: {}}, ablation: {base: a, control: b}}", "control 'b' is no variant"),
        ("denoising: {methods: [bm3d], sigmas: [-1]}", "denoising.sigmas.0: -1 is less than"),
        ("denoising: {methods: [bm3d], sigmas: [1e1]}", "YAML reads 1e1 as text"),
        ("denoising: {methods: [bls-gms]}", "Did you mean 'bls-gsm'"),
        ("denoising: {methods: [nlsc, nlsc]}", "lists 'nlsc' twice"),
        ("denoising: {methods: [{use: nlsc, quality: fast}]}", "which only an MRF has"),
        ("denoising: {methods: [absent.json]}", "absent.json is neither a model file"),
        ("denoising: {methods: ['absent:denoise']}", "there is no module absent"),
        ("images: {test: {source: absent}}", "absent is not a folder"),
        ("images: {test: {source: scikit-image, only: [camra]}}", "Did you mean 'camera'"),
    ],
)
def test_fault_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        plan(changes)


def test_misspelt_key_ends_a_run_with_one_message(project):
    project.config = project.folder / "typo.yaml"
    project.config.write_text(MINIMAL.replace("source", "sorce"))
    output = project.run(succeeds=False)
    assert output.count("images.test has the unknown key 'sorce'. Did you mean 'source'?") == 1
    assert "Traceback" not in output


def test_reproduce_names_a_config_that_it_cannot_read(tmp_path):
    with pytest.raises(InputError, match="nor one of chapter, demo"):
        reproduce("papre")
    (tmp_path / "wide.yaml").write_text(MINIMAL, encoding="utf-16")
    with pytest.raises(InputError, match="not UTF-8"):
        reproduce(str(tmp_path / "wide.yaml"))


def test_a_method_may_have_its_own_quality():
    methods = plan("denoising: {methods: [pairwise, {use: pcd-3x3-8, quality: precise}]}").listed
    qualities = {name: method.settings["quality"] for name, method in methods.items()}
    assert qualities == {"pairwise": "standard", "pcd-3x3-8": "precise"}


def test_equal_settings_are_trained_once():
    found = plan(
        "models: {a: {updates: 7}}\n"
        f"ablation: {{base: a, seeds: [0, 1], variants: {{same: {{size: {Settings().size}}}}}}}"
    )
    stems = found.paper.experiments["ablation"].stems
    assert stems["a", 0] == stems["same", 0] == "models/a"
    assert stems["a", 1] == stems["same", 1] == "ablation/models/a-seed1"


def test_roth_black_is_skipped_without_its_coefficients(monkeypatch):
    monkeypatch.delenv("MRF_DATA", raising=False)
    listed = "denoising: {methods: [roth-black, nlsc]}\n"
    assert "download" in plan(listed + "download: false").listed["roth-black"].skipped
    assert plan(listed).listed["roth-black"].skipped is None
    with pytest.raises(InputError, match=r"none of denoising\.methods can run"):
        plan("denoising: {methods: [roth-black]}\ndownload: false")


def test_subsets_are_evenly_spaced_or_named():
    names = [str(number) for number in range(6)]
    assert choose(3, names, "here") == ["0", "2", "4"]
    assert choose(9, names, "here") == names
    assert choose([5, "1"], names, "here") == ["5", "1"]


def test_what_rests_on_a_published_model_is_skipped_without_it(monkeypatch):
    monkeypatch.delenv("MRF_DATA", raising=False)
    found = plan(
        "download: false\n"
        "models: {a: {filters_from: schmidt-2010}, b: {filters_from: a}, c: {}}\n"
        "denoising: {methods: [b, c]}"
    )
    assert list(found.models) == list(found.sampled) == list(found.methods) == ["c"]
    assert [line.partition(":")[0] for line in found.omissions] == ["a", "b"]


def test_a_stated_size_is_kept_even_if_it_is_the_default():
    models = plan(
        "models: {a: {size: 3}, b: {filters_from: a, size: 5}, c: {filters_from: a}}"
    ).models
    assert models["b"].given == {"size": 5}
    assert models["c"].given == {}


def test_a_model_calibrated_at_another_size_has_a_row_for_each():
    rows = plan("statistics: {models: [best]}").sampled
    assert {name: row.size for name, row in rows.items()} == {"best": 48, "best at 24×24": 24}
