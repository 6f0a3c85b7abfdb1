"""The textbook sampler: scipy.sparse assembles the precision, and CHOLMOD factorises it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sksparse.cholmod import analyze

from mrf.model import EPSILON, Boundary
from mrf.model.base import Field
from mrf.sampling.exact import filter_matrix


class TextbookSampler:
    """One chain. The filter matrix and CHOLMOD's analysis are made once, and are not timed."""

    def __init__(
        self,
        model: Field,
        start: NDArray[Any],
        noisy: NDArray[Any],
        sigma: float,
        boundary: Boundary = "free",
    ) -> None:
        self.model, self.rng = model, np.random.default_rng(0)
        self.x, self.pull = start.astype(float).ravel(), noisy.ravel() / sigma**2
        self.diagonal = sigma**-2 + EPSILON
        self.filters = filter_matrix(model.filters, start.shape, boundary, model.stride)
        self.transposed = self.filters.T.tocsr()
        self.weighted = self.filters.copy()
        # CHOLMOD tries minimum degree and nested dissection, and keeps the better.
        self.factor = analyze(
            self._prior_precision(np.ones(self.filters.shape[0])), ordering_method="default"
        )

    def _prior_precision(self, precisions: NDArray[np.float64]) -> sparse.csc_matrix:
        rows = self.filters.data.reshape(len(precisions), -1)
        np.multiply(rows, precisions[:, None], out=self.weighted.data.reshape(rows.shape))
        # The product is symmetric, so its transpose is the column format at no cost.
        return sparse.csc_matrix((self.transposed @ self.weighted).T)

    def sweep(self) -> None:
        """Draw the scales, then the image."""
        responses = (self.filters @ self.x).reshape(-1, self.model.count)
        # In pieces, the temporaries stay in cache.
        pieces = np.array_split(responses, max(responses.size // 4096, 1))
        precisions = np.concatenate(
            [self.model.draw_precisions(part, self.rng) for part in pieces]
        ).ravel()
        self.factor.cholesky_inplace(self._prior_precision(precisions), beta=self.diagonal)
        noise = self.transposed @ (np.sqrt(precisions) * self.rng.standard_normal(precisions.size))
        noise += np.sqrt(self.diagonal) * self.rng.standard_normal(self.x.size)
        self.x = self.factor(self.pull + noise)
