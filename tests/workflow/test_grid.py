"""The chain that degrades, tunes, restores and scores, one job at a time."""

import json

import numpy as np
import pytest
from skimage import data

from mrf.errors import InputError
from mrf.evaluation import psnr
from mrf_workflow.shared.data.archives import read_extras, read_images, write_images
from mrf_workflow.shared.grid.degrade import degrade
from mrf_workflow.shared.grid.restore import restore_batch
from mrf_workflow.shared.grid.scores import score_images
from mrf_workflow.shared.grid.tuning import tune

# Jobs record whether their chains converged.
pytestmark = pytest.mark.filterwarnings("ignore::mrf.ConvergenceWarning")

CAMERA = data.camera()[100:148, 200:248]
METHODS = """
import numpy as np
def scalar(observed): return 1.0
def nothing(observed): pass
def holes(observed): return observed * np.nan
def deblur(observed, kernel): return observed
def unit(observed): return observed / 255
def negative(observed): return observed, -1
def honest(observed, sigma): return observed, sigma
def curious(observed, **facts): return observed
def shift(observed, strength): return observed + 20 * np.log2(strength / 4)
"""


@pytest.fixture
def chain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "grid_methods.py").write_text(METHODS)
    clean, observed, truth, restored = (tmp_path / f"{name}.npz" for name in "cotr")

    def run(recipe, factory="with_function", image=CAMERA, **method):
        write_images(clean, {"a": image})
        degrade(clean, observed, truth, ["a"], recipe)
        record = tmp_path / "record.json"
        restore_batch(observed, restored, record, ["a"], f"shared.grid.{factory}", 1, **method)
        return score_images(truth, restored, record)[0]

    return run


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("absent", "cannot load the method grid_methods:absent"),
        ("scalar", r"estimate of shape \(\), but it must be \(48, 48\)"),
        ("nothing", "not an array of real numbers: None"),
        ("holes", "2304 NaN or infinite values"),
        ("deblur", "needs `kernel`, but this task tells a method only: sigma"),
        ("unit", "for the image a, the estimate runs from .* grey levels 0-255"),
        ("negative", "negative std"),
    ],
)
def test_a_faulty_method_is_named(chain, function, message):
    with pytest.raises(InputError, match=message):
        chain({"sigma": 5}, function=f"grid_methods:{function}")


def test_a_method_is_told_what_it_asks_for_and_its_error_bars_are_scored(chain):
    row = chain({"sigma": 3, "gain": 0.001}, function="grid_methods:honest")
    assert (row["told"], row["coverage"]) == ("sigma", pytest.approx(0.9, abs=0.02))
    row = chain({"sigma": 3, "missing": 0.1}, function="grid_methods:curious")
    assert row["told"] == "mask sigma"
    assert "coverage" not in row


def test_tuning_finds_the_best_strength_and_the_size_of_the_error(chain, tmp_path):
    chain({"sigma": 3}, function="grid_methods:curious")
    files = [tmp_path / name for name in ("o.npz", "t.npz", "chosen.json")]
    tune(*files, "a", "shared.grid.with_function", True, {}, 1, function="grid_methods:shift")
    chosen = json.loads(files[2].read_bytes())
    assert chosen == {"strength": 4, "constant_std": pytest.approx(3, rel=0.04)}


@pytest.mark.parametrize("factor", [2, 3])
def test_the_mrf_upscales_without_a_shift(chain, tmp_path, factor):
    image = np.add.outer(2 * np.arange(48), 3 * np.arange(48))
    chain({"factor": factor}, "with_mrf", image, model="pcd-3x3-8", quality="fast")
    errors = (read_images(tmp_path / "r.npz")["a"] - image)[8:-8, 8:-8]
    assert abs(errors.mean()) < 0.3


def test_the_mrf_keeps_what_a_mosaic_shows(chain, tmp_path):
    image = data.astronaut()[60:92, 180:212]
    chain({"pattern": "GRBG"}, "with_mrf", image, model="pcd-3x3-8", quality="fast")
    seen = ~read_extras(tmp_path / "t.npz", ["a"])["a"]["missing"]
    assert seen.sum() == 32 * 32
    assert psnr(image[seen], read_images(tmp_path / "r.npz")["a"][seen]) > 80
