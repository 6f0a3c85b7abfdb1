import numpy as np

from baselines.densities.patches import to_points
from stages.linear_figures import in_pixels, tiled, typical_pair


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
