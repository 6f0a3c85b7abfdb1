import numpy as np
import pytest
from scipy import signal, stats

from baselines.densities.mcgsm import haar
from baselines.densities.mcgsm.images import ImageMCGSM
from baselines.densities.mcgsm.inpainting import inpaint
from baselines.densities.mcgsm.layers import Layer
from baselines.densities.mcgsm.neighbourhoods import causal
from mrf import InputError

SMALL = {"reach": 1, "components": 2, "scales": 2, "features": 4, "iterations": 30}


@pytest.fixture
def random_mcgsm(random_conditional):
    def make(levels, reach=1, **size):
        before = len(causal(reach))
        context = (2 * reach + 1) ** 2 + 3 * before
        details = [random_conditional(context + n, seed=n, **size) for n in range(3)]
        coarsest = Layer(reach, [random_conditional(before, **size)])
        return ImageMCGSM([coarsest, *[Layer(reach, details)] * levels])

    return make


def test_the_chapters_neighbourhood_has_24_pixels():
    assert set(causal(3)) == {(n // 7 - 3, n % 7 - 3) for n in range(24)}


def test_superpixels_are_orthonormal():
    basis = np.eye(24).reshape(24, 4, 6)
    planes = haar.split(basis)
    matrix = np.moveaxis(planes, 1, 0).reshape(24, 24)
    np.testing.assert_allclose(matrix @ matrix.T, np.eye(24))
    np.testing.assert_allclose(haar.merge(planes), basis)


@pytest.mark.parametrize("levels", [0, 1])
def test_it_integrates_to_one_and_the_samples_have_its_moments(random_mcgsm, levels):
    model, axis = random_mcgsm(levels), np.linspace(-8, 8, 21)
    grid = np.stack(np.meshgrid(*[axis] * 4), axis=-1).reshape(-1, 4)
    mass = np.exp(model.log_density(grid.reshape(-1, 2, 2))) * (axis[1] - axis[0]) ** 4
    assert mass.sum() == pytest.approx(1, abs=2e-3)

    def moments(x):
        return np.hstack([x, (x[:, None] * x[..., None]).reshape(-1, 16)])

    drawn = moments(model.sample(40_000, np.random.default_rng(0), (2, 2)).reshape(-1, 4))
    assert (np.abs(drawn.mean(axis=0) - mass @ moments(grid)) < 4 * stats.sem(drawn)).all()


@pytest.mark.parametrize(("levels", "reach"), [(0, 1), (0, 3), (2, 1), (2, 2)])
def test_samples_of_a_gaussian_model_have_its_entropy_at_every_pixel(random_mcgsm, levels, reach):
    # A pixel that was drawn before one of its neighbours would be too surprising.
    model = random_mcgsm(levels, reach, components=1, scales=1)
    shares = [4.0**-levels, *4.0 ** np.arange(-levels, 0)]
    entropy = sum(
        share * stats.norm.entropy(scale=np.exp(-conditional.parameters.log_precisions.item() / 2))
        for share, layer in zip(shares, model.layers, strict=True)
        for conditional in layer.conditionals
    )
    terms = model.pixel_log_densities(model.sample(2000, np.random.default_rng(0), (8, 12)))
    assert (np.abs(terms.mean(axis=0) + entropy) < 4.5 * stats.sem(terms)).all()
    totals = terms.mean(axis=(1, 2))
    assert abs(totals.mean() + entropy) < 4 * stats.sem(totals)


@pytest.mark.parametrize(("levels", "loss"), [(0, 0.01), (2, 0.03)])
def test_it_learns_the_entropy_rate_of_a_known_field(levels, loss, tmp_path):
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 7, (4, 200, 200))
    fields = signal.lfilter([1], [1, -0.6], noise, axis=1)
    fields[0, 50:60, 50:60] = np.nan
    ImageMCGSM.fit(fields[:3] + 100, rng, levels=levels, **SMALL).save(tmp_path / "model.npz")
    terms = ImageMCGSM.load(tmp_path / "model.npz").pixel_log_densities(fields[3] + 100)
    truth = stats.norm.logpdf(noise[3], scale=7)
    assert -loss < (terms - truth)[8:-8, 8:-8].mean() < 0.003


def test_limits_keep_an_unstable_model_in_range(random_mcgsm):
    model = random_mcgsm(0)
    model.layers[0].conditionals[0].parameters.predictors[:] = 1
    samples = model.sample(20, np.random.default_rng(0), (16, 16), limits=(-2, 3))
    assert (samples.min(), samples.max()) == (-2, 3)


def test_only_terms_that_depend_on_a_nan_are_nan(random_mcgsm):
    image = np.zeros((9, 9))
    image[4, 4] = np.nan
    unknown = np.argwhere(np.isnan(random_mcgsm(0, 2).pixel_log_densities(image)))
    assert {(4 - row, 4 - column) for row, column in unknown} == {(0, 0), *causal(2)}


@pytest.mark.parametrize(
    ("images", "settings", "message"),
    [
        ([], {}, "too little"),
        ([np.ones((20, 20, 3))], {}, "grey images"),
        ([np.full((50, 50), np.inf)], {}, "infinite"),
        ([np.full((50, 50), np.nan)], {}, "no pixels"),
        ([np.ones((50, 50))], {}, "exact functions"),
        ([np.eye(20)] * 2, {"levels": 3}, "too small"),
        ([np.eye(20)] * 2, {"levels": -1}, "levels"),
    ],
)
def test_unusable_training_images_are_refused(images, settings, message):
    with pytest.raises(InputError, match=message):
        ImageMCGSM.fit(images, np.random.default_rng(0), **SMALL, **settings)


def test_sides_must_suit_the_levels(random_mcgsm):
    with pytest.raises(InputError, match="multiples of 4"):
        random_mcgsm(2).log_density(np.zeros((8, 10)))


def test_inpainting_finds_a_maximum_and_ignores_what_is_masked(random_mcgsm):
    model, rng = random_mcgsm(0), np.random.default_rng(0)
    image = model.sample(1, rng, (12, 14))[0]
    mask = np.pad(rng.random((6, 8)) < 0.7, 3)
    filled = inpaint(model, np.where(mask, np.nan, image), mask)
    np.testing.assert_allclose(filled[~mask], image[~mask], atol=1e-6)
    steps = 0.05 * np.eye(mask.size)[mask.ravel()].reshape(-1, *mask.shape)
    assert (
        model.log_density(filled + np.vstack([steps, -steps])) < model.log_density(filled)
    ).all()


def test_inpainting_follows_the_direction_that_it_learned():
    rng = np.random.default_rng(0)
    train, image = signal.lfilter([1], [1, -0.98], rng.normal(size=(2, 100, 100)))
    mask = rng.random(image.shape) < 0.7
    errors = [
        (inpaint(ImageMCGSM.fit([seen], rng, **SMALL), image, mask, 40) - image).std()
        for seen in (train, train.T)
    ]
    assert errors[0] < errors[1] / 2
