import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

from mrf import FieldOfExperts, GatedField, plots
from mrf.statistics import GenericStatistics, feature_histograms, feature_kl

# Invalid as mathematics, so drawing fails unless it is taken as text.
NAME = r"$\frac_{a$ <b>"
NATURAL, SAMPLES = (np.random.default_rng(std).normal(0, std, (4, 24, 24)) for std in (10, 20))


def field(count, gain=1.0):
    filters = np.random.default_rng(0).standard_normal((count, 3, 3))
    filters *= gain / np.linalg.norm(filters, axis=(1, 2), keepdims=True)
    return FieldOfExperts(filters, [2500.0], np.ones((count, 1)))


def marginals(model, samples=SAMPLES):
    return plots.Marginals(
        model, feature_histograms(model, NATURAL), feature_histograms(model, samples)
    )


def texts(figure):
    figure.draw_without_rendering()
    return [text.get_text().replace(r"\$", "$") for text in figure.findobj(mpl.text.Text)]


def pictures(figure):
    return [image.get_array() for image in figure.findobj(mpl.image.AxesImage)]


@pytest.mark.parametrize("count", [1, 5])
def test_model_figure_shows_each_filter_and_its_potential_at_unit_norm(count):
    model = field(count, gain=2)
    figure = plots.model_figure(model)
    np.testing.assert_array_equal(pictures(figure), model.filters)
    responses, potential = figure.axes[-1].lines[0].get_data()
    gaussian = stats.norm(0, 50 / 2)
    np.testing.assert_allclose(potential, gaussian.pdf(responses) / gaussian.pdf(0))


def test_a_filter_of_zeros_is_drawn():
    model = FieldOfExperts(np.zeros((1, 2, 2)), [1.0], [[1.0]])
    np.testing.assert_array_equal(plots.model_figure(model).axes[0].lines[0].get_ydata(), 1)
    np.testing.assert_array_equal(pictures(plots.filters_figure(model)), model.filters)


def test_marginals_are_labelled_with_their_kl():
    model = field(2)
    labels = [f"KL {kl:.4f}" for kl in feature_kl(model, NATURAL, SAMPLES)]
    assert {NAME, *labels} <= set(texts(plots.marginals_figure({NAME: marginals(model)})))
    comparison = plots.potential_comparison_figure({NAME: marginals(model)}, 1)
    assert f"{NAME} ({labels[1]})" in texts(comparison)


def test_a_model_without_samples_says_so():
    entry = marginals(field(1))
    empty = entry._replace(sampled=0 * entry.sampled)
    assert "no samples" in texts(plots.marginals_figure({"a": empty}))


def test_statistics_figure_gives_every_kl():
    natural, sampled = GenericStatistics.of(NATURAL), GenericStatistics.of(SAMPLES)
    empty = GenericStatistics(*(0 * counts for counts in sampled))
    shown = " ".join(texts(plots.statistics_figure(natural, {NAME: sampled, "b": empty})))
    for text in (NAME, "no samples", *(f"{kl:.4f}" for kl in np.hstack(natural.kl(sampled)))):
        assert text in shown


def test_diverged_runs_leave_their_panels_empty():
    history = pd.DataFrame({"update": [1, 2], "c_0": [0.5, 0.1], "norm_0": [1, 0.2]})
    figure = plots.history_figure({NAME: history, "diverged": history.iloc[:0, :1]})
    assert NAME in texts(figure)
    assert [len(axes.lines) for axes in figure.axes] == [1, 0, 1, 0]
    figure = plots.initialisation_figure({NAME: (field(2), field(2)), "b": (field(2), None)})
    assert NAME in texts(figure)
    assert len(pictures(figure)) == 2


def test_a_torus_is_shown_at_the_level_of_its_start():
    figure = plots.boundary_figure(NATURAL[:1] + 100, NATURAL[:1], SAMPLES[:1] - 4000, border=2)
    start, _, torus, tiled = pictures(figure)
    assert torus.mean() == pytest.approx(start.mean())
    np.testing.assert_array_equal(tiled[24:, 24:], torus)


@pytest.mark.parametrize("shape", [(30, 45), (45, 30), (1, 40), (40, 2)])
def test_restoration_figure_takes_any_shape(shape):
    figure = plots.restoration_figure({NAME: np.zeros(shape), "b": np.ones(shape)})
    assert NAME in texts(figure)
    assert all(picture.size for picture in pictures(figure))


def test_per_image_figure_plots_gains_over_the_reference():
    figure = plots.per_image_figure(pd.DataFrame({"$a": [28.0, 30], NAME: [29.0, 29.5]}), "$a")
    assert NAME in texts(figure)
    dots, mean = (marks.get_offsets()[:, 0].tolist() for marks in figure.axes[0].collections)
    assert (dots, mean) == ([1, -0.5], [0.25])


def test_saving_adds_the_note_and_leaves_no_trace(tmp_path):
    settings, figure = dict(mpl.rcParams), plots.filters_figure(field(2))
    plain, noted, first, second = (tmp_path / name for name in ("a.png", "b.PNG", "a.pdf", "b.pdf"))
    plots.save_figure(figure, noted, first, second, note=NAME)
    plots.save_figure(figure, plain)
    with Image.open(plain) as without_note, Image.open(noted) as with_note:
        assert without_note.size == (360, 180)
        assert with_note.height > 180
    assert b"CreationDate" not in first.read_bytes()
    assert first.read_bytes() == second.read_bytes()
    assert dict(mpl.rcParams) == settings


def test_a_state_is_drawn_along_the_direction_in_which_it_is_smooth():
    across, down = np.zeros((2, 6, 3, 3))
    for index, (line, place) in enumerate(np.ndindex(3, 2)):
        across[index, line, place : place + 2] = down[index, place : place + 2, line] = -1, 1
    rows = GatedField([*across, *down], [[1.0] * 6 + [1e-4] * 6], [0.0])
    state = plots.model_figure(rows).axes[1].images[0].get_array()[:6, :6]
    assert np.diff(state, axis=0).std() > 10 * np.diff(state, axis=1).std()
