"""The peers do what they are named for, and none is handicapped by our use of it."""

import h5py
import numpy as np
import pytest
from PIL import Image
from scipy import signal
from skimage import data

from baselines.denoisers import bm3d_unavailable
from baselines.restorers import block_matching, interpolation, networks, scikit_image
from mrf.evaluation import Degradation, damage, noisy_image, psnr

CAMERA = data.camera()[60:188:2, 180:308:2]
ASTRONAUT = data.astronaut()[60:108, 180:228]
needs_bm3d = pytest.mark.skipif(bool(bm3d_unavailable()), reason="bm3d cannot be loaded")


def gain(method, degradation, clean, *told):
    clean, observed, facts = degradation.apply(clean, 0)
    restored = method(observed, **{key: facts[key] for key in told})
    return psnr(clean, restored) - psnr(clean, observed)


@pytest.mark.parametrize("clean", [CAMERA, ASTRONAUT], ids=["grey", "colour"])
@pytest.mark.parametrize(
    "method",
    [
        scikit_image.non_local_means,
        scikit_image.total_variation,
        pytest.param(block_matching.bm3d, marks=needs_bm3d),
    ],
)
def test_denoisers_gain(method, clean):
    assert gain(method, Degradation(sigma=25), clean, "sigma") > 4


@needs_bm3d
def test_bm3d_gains_from_knowing_the_noise():
    correlated = Degradation(sigma=15, correlation=0.6)
    white = gain(block_matching.bm3d, correlated, CAMERA, "sigma")
    assert gain(block_matching.bm3d, correlated, CAMERA, "sigma", "noise_kernel") > white + 0.5
    photons = Degradation(gain=4, sigma=2)
    stable = gain(block_matching.stabilised_bm3d, photons, CAMERA, "gain", "read_variance")
    assert stable > gain(block_matching.bm3d, photons, CAMERA, "sigma")


@pytest.mark.parametrize(
    ("method", "told"),
    [
        (scikit_image.wiener, ["sigma"]),
        (scikit_image.unsupervised_wiener, []),
        (scikit_image.richardson_lucy, []),
        pytest.param(block_matching.deblurring_bm3d, ["sigma"], marks=needs_bm3d),
    ],
)
def test_deblurrers_are_not_handicapped_by_the_border(method, told):
    scene, kernel, inner = data.camera()[::4, ::4], damage.motion_kernel(), np.s_[8:-8, 8:-8]

    def score(image, periodic):
        clean, observed, facts = Degradation(kernel, periodic, sigma=2).apply(image, 0)
        restored = method(observed, kernel, periodic=periodic, **{key: facts[key] for key in told})
        return psnr(clean[inner], restored[inner]), psnr(clean[inner], observed[inner])

    ideal, blurred = score(scene[4:-4, 4:-4], True)
    assert score(scene, False)[0] > ideal - 0.3 > blurred + 1.5


def test_interpolators_reproduce_a_ramp():
    ramp = np.add.outer(np.arange(24), 2 * np.arange(24))[..., None] * [1, 1.5, 2] + 20
    inner = np.s_[8:-8, 8:-8]
    enlarged = interpolation.bicubic(damage.shrink(ramp, 2), 2)
    np.testing.assert_allclose(enlarged[inner], ramp[inner], atol=1e-3)
    mosaic = Degradation(pattern="GRBG").apply(ramp, 0).observed
    for method in interpolation.malvar, interpolation.menon:
        np.testing.assert_allclose(method(mosaic, "GRBG")[inner], ramp[inner], atol=1e-3)
        assert abs(method(mosaic, "GRBG") - ramp).max() < 5


def test_a_network_is_read_as_matlab_wrote_it(tmp_path):
    rng = np.random.default_rng(0)
    first, last, image = rng.normal(size=(3, 3, 1, 4)), rng.normal(size=(3, 3, 4)), CAMERA[:9, :7]
    with h5py.File(tmp_path / "net.mat", "w") as file:
        layers = []
        for kind, parts in ("conv", (first, np.ones(4))), ("relu", ()), ("conv", (last, [2.0])):
            layer = file.create_group(str(len(layers)))
            layer["type"] = np.array([list(map(ord, kind))], np.uint16).T
            stored = [
                layer.create_dataset(str(i), data=np.transpose(p)) for i, p in enumerate(parts)
            ]
            layer["weights"] = np.array([part.ref for part in stored], h5py.ref_dtype)
            layers.append(layer.ref)
        file["net/layers"] = np.array(layers, h5py.ref_dtype)
    hidden = [signal.correlate(image / 255, first[..., 0, i], "same") + 1 for i in range(4)]
    noise = 2 + sum(signal.correlate(hidden[i].clip(0), last[..., i], "same") for i in range(4))
    found = networks.dncnn(image, 25, tmp_path / "net.mat")
    np.testing.assert_allclose(found, image - 255 * noise, atol=0.01)


def test_the_published_networks_denoise(data_folder):
    clean, weights = np.asarray(Image.open(data_folder / "set12/02.png")), data_folder / "published"
    noisy = noisy_image(clean, "02", 25, "float")
    dncnn = networks.dncnn(noisy, 25, weights / "dncnn-sigma-25.mat")
    ffdnet = networks.ffdnet(noisy, 25, weights / "FFDNet_gray.mat", weights / "FFDNet_color.mat")
    assert min(psnr(clean, dncnn), psnr(clean, ffdnet)) > 32.9
