"""Many quadratic forms of many points, which is nearly all the work that a mixture does.

yᵀPy is linear in the products yᵢyⱼ with i ≤ j, so all forms of a chunk of points are one matrix
product, with half the arithmetic of multiplying by each P. A mirror only changes the signs of the
products, in four classes: the four partial sums give the forms of all four mirror images.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numba import float32, float64, intp

from baselines.densities.base import Array
from baselines.densities.mixtures.symmetry import Symmetries
from mrf.simd.compilation import kernel

# A chunk's products should stay in the cache, but BLAS packs the matrices anew for each chunk.
# With a power of two, the rows of products would compete for the same cache sets.
_CHUNK = 120


def _multiply_rows(rows: Any, left: Any, right: Any, products: Any) -> None:
    for term in range(len(left)):
        first, second, product = rows[left[term]], rows[right[term]], products[term]
        for n in range(len(product)):
            product[n] = first[n] * second[n]


_MULTIPLY_ROWS = {
    np.dtype(real.name): kernel(real[:, ::1], intp[::1], intp[::1], real[:, ::1])(_multiply_rows)
    for real in (float32, float64)
}


class QuadraticForms:
    """(T y)ᵀ P (T y) for each of the (K, D, D) `precisions` P and each of the `symmetries` T."""

    def __init__(self, precisions: Array, symmetries: Symmetries, dtype: type) -> None:
        signs = symmetries.signs
        left, right = np.triu_indices(signs.shape[1])
        # A product's class is the set of mirrors that change its sign, written as bits.
        classes = 2 ** np.arange(len(signs)) @ (signs[:, left] != signs[:, right])
        order = np.argsort(classes, kind="stable")
        left, right = left[order], right[order]
        firsts = np.unique(classes[order], return_index=True)[1]
        coefficients = precisions[:, left, right] * np.where(left == right, 1, 2)

        self._orders, self._left, self._right = symmetries.orders, left, right
        self._classes = [slice(*ends) for ends in pairwise([*firsts, len(left)])]
        self._class_signs: Array = (signs[:, left[firsts]] * signs[:, right[firsts]]).astype(dtype)
        self._coefficients: Array = np.ascontiguousarray(coefficients.T, dtype)

    def in_chunks(self, points: Array) -> Iterator[tuple[slice, Array]]:
        """Yield a slice of the (N, D) points with its (symmetries, points, K) forms, until all."""
        (terms, width), dtype = self._coefficients.shape, self._coefficients.dtype
        scratch = np.empty(terms * len(self._orders) * _CHUNK, dtype)
        for start in range(0, len(points), _CHUNK):
            part = points[start : start + _CHUNK]
            rows = np.ascontiguousarray(part.T[self._orders.T], dtype).reshape(part.shape[1], -1)
            sums = np.empty((len(self._classes), rows.shape[1], width), dtype)
            for total, own in zip(sums, self._classes, strict=True):
                products = scratch[: (own.stop - own.start) * rows.shape[1]]
                products = products.reshape(-1, rows.shape[1])
                _MULTIPLY_ROWS[dtype](rows, self._left[own], self._right[own], products)
                np.matmul(products.T, self._coefficients[own], out=total)
            if len(self._class_signs) > 1:
                sums = self._class_signs @ sums.reshape(len(sums), -1)
            yield slice(start, start + len(part)), sums.reshape(-1, len(part), width)
