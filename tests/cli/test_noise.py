"""Finding a series' noise once, and reusing it."""

from pathlib import Path

import numpy as np
from skimage import data

import mrf


def test_a_saved_model_gives_the_pixels_that_python_does(run):
    Path("frames").mkdir()
    frames = [3 * np.random.default_rng(n).poisson(data.camera()[::6, ::6] / 3) for n in range(3)]
    for number, frame in enumerate(frames):
        np.save(f"frames/{number}.npy", frame)
    found = run("noise frames camera.json")
    assert "frames: photon noise of gain" in found.out
    assert "exists" in run("noise frames camera.json").err

    line = run("denoise frames/0.npy out.npy --noise camera.json --model prior.json --quality fast")
    assert "photon noise of gain" in line.out
    assert "estimated" not in line.out
    noise = mrf.noise.estimate_series(frames)
    expected = mrf.denoise(frames[0], noise=noise, model="prior.json", quality="fast")
    np.testing.assert_array_equal(np.load("out.npy"), expected)


def test_a_file_that_is_no_model_of_noise_is_named(run):
    assert "not a saved model of noise" in run("denoise noisy.png out.png --noise prior.json").err
    assert not Path("out.png").exists()
