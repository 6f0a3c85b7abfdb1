"""The stages of the MCGSM on whole images, on white noise, whose answers are known."""

import numpy as np
import pytest
from scipy import stats

from baselines.densities.mcgsm.images import ImageMCGSM
from mrf import InputError
from mrf_workflow.chapter.causal.dequantise import dequantise
from mrf_workflow.chapter.causal.grey import to_unit
from mrf_workflow.chapter.causal.rates import score
from mrf_workflow.chapter.causal.samples import measure
from mrf_workflow.shared.data.archives import read_images, write_images
from mrf_workflow.shared.reporting.sheets import read_csv
from mrf_workflow.shared.statistics.divergences import tabulate
from mrf_workflow.shared.statistics.histograms import measure_natural

NOISE = stats.norm(128, 10)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("models"), np.random.default_rng(0)
    images = to_unit(NOISE.rvs((2, 300, 300), random_state=rng))
    for levels in (0, 2):
        model = ImageMCGSM.fit(images, rng, levels=levels, reach=1, components=1, scales=1)
        model.save(folder / f"{levels}.npz")
    return sorted(folder.iterdir())


def rates_of(models, image, folder):
    write_images(folder / "image.npz", {"007": image})
    files = [folder / "a.csv", folder / "b.csv"]
    score(models, folder / "image.npz", files, ["a", "b"], grey=True)
    return [read_csv(path).iloc[0] for path in files]


def test_rates_are_in_grey_levels_and_leave_out_the_margin(models, tmp_path):
    grey = NOISE.rvs((81, 103), random_state=0).round().astype(np.uint8)
    grey[0] = 255
    write_images(tmp_path / "grey.npz", {"007": grey})
    dequantise(tmp_path / "grey.npz", tmp_path / "noisy.npz", seed=0)
    image = read_images(tmp_path / "noisy.npz")["007"]
    assert stats.kstest((image - grey).ravel(), stats.uniform(-0.5, 1).cdf).pvalue > 1e-3
    for row in rates_of(models, image, tmp_path):
        assert (row.image, row.pixels) == ("007", 65 * 87)
        assert row.nats == pytest.approx(NOISE.logpdf(image[8:-8, 8:-8]).mean(), abs=0.01)


def test_all_models_leave_out_the_same_pixels_near_a_saturated_one(models, tmp_path):
    image = NOISE.rvs((64, 64), random_state=0)
    image[30, 30] = np.nan
    plain, multiscale = rates_of(models, image, tmp_path)
    assert plain.pixels == multiscale.pixels == 48 * 48 - 12 * 12
    with pytest.raises(InputError, match="no pixels to score"):
        rates_of(models, image[:16], tmp_path)


def test_samples_of_the_true_model_reach_the_floor_and_diverging_ones_have_no_kl(models, tmp_path):
    photographs, natural, table = (tmp_path / name for name in ("a.npz", "b.npz", "table.csv"))
    # Large enough that the two draws of the floor share few pixels.
    write_images(photographs, {"a": NOISE.rvs((1500, 1500), random_state=0).round()})
    measure_natural(photographs, photographs, tmp_path / "patches.npy", natural, 200, 24, 0)
    unstable = ImageMCGSM.load(models[0])
    unstable.layers[0].conditionals[0].parameters.predictors[:] = 100
    unstable.save(tmp_path / "unstable.npz")
    others = {"true": tmp_path / "c.npz", "unstable": tmp_path / "d.npz"}
    for model, path in zip([models[1], tmp_path / "unstable.npz"], others.values(), strict=True):
        measure(model, path, 200, 24, seed=0, count=24, size=201, margin=6)
    summary, chains = ([tmp_path / f"{n}.{end}" for end in ("csv", "md", "tex")] for n in "ef")
    tabulate([], table, summary, chains, [], 200, 16, "", natural, [*others.values()], [*others])
    kl = read_csv(table).groupby("model").kl
    assert kl.size().tolist() == [16] * 3
    assert kl.max()["true"] < 1.5 * kl.max()["natural-floor"]
    assert kl.get_group("unstable").isna().all()
    assert "| unstable |  | no samples" in summary[1].read_text()
