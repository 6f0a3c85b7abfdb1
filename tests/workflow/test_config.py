"""Configs are checked before any job starts."""

import pytest
import yaml

from mrf.errors import InputError
from mrf.learning import Settings
from mrf.reproduce import reproduce
from mrf_workflow.shared.planning.config import checked
from mrf_workflow.shared.planning.methods import find_methods
from mrf_workflow.shared.planning.photographs import choose, find_photographs
from mrf_workflow.shared.planning.training import find_models, find_variants, variant_stems

MINIMAL = "{images: {test: {source: scikit-image}}, denoising: {methods: [bls-gsm]}}"


def plan(changes):
    config = checked(yaml.safe_load(MINIMAL) | yaml.safe_load(changes))
    find_photographs("test", config["images"]["test"])
    stems = variant_stems(find_models(config["models"]), find_variants(config))
    return find_methods(config, "results"), stems


@pytest.mark.parametrize("name", ["demo", "paper"])
def test_bundled_configs_give_every_stage(name, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    assert reproduce(name, ["--dry-run", "--quiet", "rules"], cores=1) == 0
    output = "".join(capfd.readouterr())
    for rule in ("train_model", "tabulate_denoising", "score_ablation", "tabulate_restoration"):
        assert rule in output
    assert ("fetch_bsds300" in output) == (name == "paper")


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
    with pytest.raises(InputError, match="nor one of demo, paper, smoke"):
        reproduce("papre")
    (tmp_path / "wide.yaml").write_text(MINIMAL, encoding="utf-16")
    with pytest.raises(InputError, match="not UTF-8"):
        reproduce(str(tmp_path / "wide.yaml"))


def test_a_method_may_have_its_own_quality():
    methods, _ = plan("denoising: {methods: [pairwise, {use: pcd-3x3-8, quality: precise}]}")
    qualities = {name: method.settings["quality"] for name, method in methods.items()}
    assert qualities == {"pairwise": "standard", "pcd-3x3-8": "precise"}


def test_equal_settings_are_trained_once():
    _, stems = plan(
        "models: {a: {updates: 7}}\n"
        f"ablation: {{base: a, seeds: [0, 1], variants: {{same: {{size: {Settings().size}}}}}}}"
    )
    assert stems["a", 0] == stems["same", 0] == "models/a"
    assert stems["a", 1] == stems["same", 1] == "ablation/models/a-seed1"


def test_roth_black_is_skipped_without_its_coefficients(monkeypatch):
    monkeypatch.delenv("MRF_DATA", raising=False)
    listed = "denoising: {methods: [roth-black, nlsc]}\n"
    assert "download" in plan(listed + "download: false")[0]["roth-black"].skipped
    assert plan(listed)[0]["roth-black"].skipped is None
    with pytest.raises(InputError, match=r"none of denoising\.methods can run"):
        plan("denoising: {methods: [roth-black]}\ndownload: false")


def test_subsets_are_evenly_spaced_or_named():
    names = [str(number) for number in range(6)]
    assert choose(3, names, "here") == ["0", "2", "4"]
    assert choose(9, names, "here") == names
    assert choose([5, "1"], names, "here") == ["5", "1"]
