import numpy as np
from matplotlib.image import imread

from baselines.densities.patches import to_points
from mrf.plots import save_figure
from mrf_workflow.chapter.linear_figures import in_pixels, tiled, typical_pair
from mrf_workflow.chapter.panels import grid, save_small


def test_filters_give_the_sources_and_the_basis_gives_back_the_patch():
    rng = np.random.default_rng(0)
    matrix, patch = rng.standard_normal((8, 8)), rng.normal(5, 1, (3, 3))
    basis, filters = in_pixels(matrix)
    sources = (filters * patch).sum(axis=(1, 2))
    np.testing.assert_allclose(sources, matrix @ to_points(patch[None]).points[0])
    np.testing.assert_allclose(np.tensordot(sources, basis, 1), patch - patch.mean())


def test_the_pair_shown_is_neither_the_most_dependent_nor_the_least():
    a, b, c, d = np.random.default_rng(0).random((4, 5000))
    assert typical_pair(np.column_stack([a + 3 * b, c + a, 3 * b + d])) == [0, 1]


def test_patches_are_tiled_in_rows():
    patches = np.arange(2, 5).reshape(3, 1, 1)
    assert tiled(patches, 0).tolist() == [[2, 3], [4, 1]]
    assert tiled(patches, 1)[0].tolist() == [2, 1, 3, 1]


def test_the_palette_leaves_greys_grey_and_colours_close(tmp_path):
    def drawn():
        figure = grid([[("Ramp", np.linspace(0, 1, 256).reshape(16, 16))]], 256)
        figure.axes[0].plot([0, 15], [0, 15])
        return figure

    save_figure(drawn(), tmp_path / "full.png")
    save_small(drawn(), [tmp_path / "small.png"], "")
    full, small = (imread(tmp_path / f"{name}.png")[..., :3] for name in ("full", "small"))
    assert not np.ptp(small, axis=2)[np.ptp(full, axis=2) == 0].any()
    np.testing.assert_allclose(small, full, atol=0.1)
