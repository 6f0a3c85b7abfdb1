"""The result does not depend on the data's units, or on whether Python or a command is used."""

import numpy as np
import pytest
import tifffile
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from scipy import ndimage

import mrf
from mrf.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::mrf.ConvergenceWarning")

QUICK = {"model": "pcd-3x3-8", "quality": "fast", "threads": 1}
PHASES = Phase.explicit, Phase.generate
SEEDED = settings(max_examples=4, derandomize=True, database=None, deadline=None, phases=PHASES)
BOX = np.ones((3, 3))

#: A dtype, and a factor and an offset that keep values of about 0-255 within it.
UNITS = st.one_of(
    st.tuples(st.just("uint16"), st.integers(1, 100), st.integers(4000, 35_000)),
    st.tuples(st.just("int16"), st.integers(1, 50), st.integers(-30_000, 15_000)),
    st.tuples(st.just("float32"), st.floats(1e-3, 1e3), st.floats(-100, 100)),
    st.tuples(st.just("float64"), st.floats(1e-3, 1e30), st.floats(-1e8, 1e8)),
)


@pytest.fixture(scope="module", params=["blind", "saturated", "hot pixel", "inpaint", "deblur"])
def task(request, clean, noisy):
    """An observation, its truth, and a call that takes it in units of some size."""
    if request.param == "inpaint":
        mask = np.random.default_rng(1).random(clean.shape) < 0.4
        return np.where(mask, 0, clean), clean, lambda x, _: mrf.posterior(x, mask=mask, **QUICK)
    if request.param == "deblur":
        blurred = (ndimage.uniform_filter(clean, 3) + (noisy - clean) / 5).round()
        return blurred, clean, lambda x, unit: mrf.posterior(x, 2 * unit, kernel=BOX, **QUICK)
    if request.param == "saturated":
        noisy, clean = noisy.clip(max=200), clean.clip(max=200)
    if request.param == "hot pixel":
        noisy, clean = (
            np.where(np.arange(x.size).reshape(x.shape) == 99, 300, x // 3) for x in (noisy, clean)
        )
    return noisy, clean, lambda x, _: mrf.posterior(x, **QUICK)


@pytest.fixture(scope="module")
def plain(task):
    observed, _, restore = task
    return restore(observed, 1).mean


@SEEDED
@given(units=UNITS)
@example(units=("float64", 1e-12, 0.0))
def test_other_units_change_the_result_by_under_a_tenth_of_a_decibel(task, plain, gain, units):
    (observed, truth, restore), (dtype, factor, offset) = task, units
    other = restore((observed * factor + offset).astype(dtype), factor).mean.astype(float)
    assert gain(plain, observed, truth) > 1
    assert abs(gain((other - offset) / factor, plain, truth)) < 0.1


@SEEDED
@given(units=UNITS, planes=st.sampled_from([0, 2]))
def test_python_and_the_command_give_the_same_pixels(tmp_path_factory, noisy, units, planes):
    dtype, factor, offset = units
    image = ((np.stack([noisy, noisy[::-1] // 2]) if planes else noisy) * factor + offset).astype(
        dtype
    )
    source, output = (str(tmp_path_factory.mktemp("run") / "image.tif") for _ in range(2))
    tifffile.imwrite(source, image, metadata={"axes": "ZYX" if planes else "YX"})
    with pytest.raises(SystemExit) as stop:
        main(["denoise", source, output, *(f"--{name}={value}" for name, value in QUICK.items())])
    assert stop.value.code == 0
    expected = mrf.denoise(image, axis=0 if planes else None, **QUICK)
    np.testing.assert_array_equal(tifffile.imread(output), expected, strict=True)


def test_training_does_not_depend_on_the_units(photograph):
    plan = {"size": np.int64(3), "count": np.uint8(4), "updates": 3, "chains": 4, "patch_size": 12}
    frames = [photograph, photograph // 4]
    counts = mrf.train([(16 * frame + 900).astype(np.uint16) for frame in frames], **plan)
    floats = mrf.train([frame / 256 - 1 for frame in frames], **plan)
    np.testing.assert_allclose(counts.filters, floats.filters, atol=1e-4)
