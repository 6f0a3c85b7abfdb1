"""The filters, arranged so that a tile's step reads them in order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrf.model.base import Field
from mrf.model.gated import GatedField
from mrf.simd.products import whole_blocks
from mrf.simd.vectors import LANES


class FilterTable(NamedTuple):
    """Flat matrices, padded with zeros. A model has `products` and `pairs`, or else `matrices`."""

    size: int
    stride: int
    experts: int
    #: [filter, tap row, tap column], for the responses.
    taps: NDArray[np.float32]
    #: [tap column mod stride, tap row, (tap column from the right, filter)], for the gradient.
    adjoint: NDArray[np.float32]
    #: [pair, (left tap's column from the right, filter)]: products of two taps, for Q.
    products: NDArray[np.float32] = np.zeros(0, np.float32)
    #: For each pair: the left tap's row, the right tap's row, and the columns between them.
    #: Each block of four pairs has one distance. Padding has rows that no tile reaches.
    pairs: NDArray[np.int64] = np.zeros((0, 3), np.int64)
    #: [state, (a, b ≤ a)]: Σ_i λ_gi f_ia f_ib over taps a and b, which is a clique's part of Q.
    #: A last state of zeros stands for a clique that does not exist.
    matrices: NDArray[np.float32] = np.zeros((0, 0), np.float32)


def filter_table(model: Field, turned: bool = False) -> FilterTable:
    """Arrange the model's filters, or their transposes, for `step_tiles`."""
    size, stride = model.size, model.stride
    taps = np.zeros((whole_blocks(model.count), size, size), np.float32)
    taps[: model.count] = model.filters.mT if turned else model.filters
    adjoint = np.zeros((stride, whole_blocks(size), size // stride, len(taps)), np.float32)
    adjoint[:, :size] = taps.reshape(len(taps), size, -1, stride).transpose(3, 1, 2, 0)[:, :, ::-1]
    table = FilterTable(size, stride, model.count, taps.ravel(), adjoint.ravel())
    if isinstance(model, GatedField):
        return table._replace(matrices=_state_matrices(model.precisions, taps[: model.count]))
    products, pairs = _tap_products(adjoint[0], size)
    return table._replace(products=products, pairs=pairs)


def _tap_products(
    adjoint: NDArray[np.float32], size: int
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    products, pairs = [], []
    for gap in range(size):
        left, right = np.triu_indices(size) if gap == 0 else np.indices((size, size)).reshape(2, -1)
        products.append(np.zeros((whole_blocks(left.size), *adjoint.shape[1:]), np.float32))
        products[-1][: left.size, : size - gap] = adjoint[left, gap:] * adjoint[right, : size - gap]
        pairs.append(np.full((len(products[-1]), 3), (-(2**20), -(2**20), gap)))
        pairs[-1][: left.size, 0], pairs[-1][: left.size, 1] = left, right
    return np.concatenate(products).ravel(), np.concatenate(pairs)


def _state_matrices(
    precisions: NDArray[np.float64], filters: NDArray[np.float32]
) -> NDArray[np.float32]:
    taps = filters.reshape(len(filters), -1).T.copy()
    first, second = np.tril_indices(len(taps))
    # Whole vectors are read, so the last may reach past the entries.
    matrices = np.zeros((len(precisions) + 1, first.size + LANES), np.float32)
    products = taps[first] * taps[second]
    np.matmul(precisions.astype(np.float32), products.T, out=matrices[:-1, : first.size])
    return matrices
