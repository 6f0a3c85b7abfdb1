"""The stage that puts the MRFs on the MCGSM's scale."""

import numpy as np
import pandas as pd
import pytest

import mrf
from mrf_workflow.chapter.likelihood.tables import rank
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.sheets import read_csv


def test_a_rate_is_the_potential_less_the_normaliser_on_the_mcgsms_pixels(smoke):
    rates = read_csv(smoke.results / "likelihood.csv").set_index(["model", "image"])
    assert (rates.pixels["pcd-3x3-8"] == rates.pixels["mcgsm"]).all()
    image = read_images(smoke.results / "data/test-dequantised.npz")["camera"]
    potential = -mrf.load(smoke.results / "models/pcd-3x3-8.json").energy(image[7:-7, 7:-7] - 128)
    runs = read_csv(smoke.results / "tables/normalisers.csv").set_index(["model", "direction"])
    for direction in "forward", "reverse":
        nats = potential / 24**2 - runs.log_normaliser["pcd-3x3-8", direction] / 8**2
        assert rates[direction]["pcd-3x3-8", "camera"] == pytest.approx(nats / np.log(2), abs=1e-3)


def test_a_model_whose_estimates_disagree_is_not_ranked():
    rows = [
        (model, image, exactness, bits + image + gap / 2, bits + image - gap / 2, bits + image)
        for model, exactness, bits, gap in [
            ("low", "estimate", -5, -0.019),
            ("wide", "estimate", -4.5, 0.021),
            ("crossed", "estimate", -4.6, -0.021),
            ("high", "exact", -4, 0),
        ]
        for image in range(3)
    ]
    columns = ["model", "image", "exactness", "forward", "reverse", "bits"]
    table = rank(pd.DataFrame(rows, columns=columns)).set_index("model")
    assert table.bits.dropna().to_dict() == {"high": -3, "low": -4}
    assert table.lead.dropna().to_dict() == {"high": 1}
    assert table.forward["wide"] - table.reverse["wide"] == pytest.approx(0.021)
