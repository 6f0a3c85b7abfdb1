"""Online dictionary learning (Mairal, Bach, Ponce and Sapiro, ICML 2009)."""

import numpy as np
from numpy.typing import NDArray

from baselines.denoisers.sparse_coding.coding import Floats, encode, group_lasso
from mrf.simd.compilation import cached


class DictionaryLearner:
    """Lowers ‖Y - A D‖² over the atoms, for the ℓ1,2 codes A of the batches seen so far.

    Parameters
    ----------
    dictionary : (atoms, pixels) array
        The atoms to start from, of unit norm.
    inertia : float
        The starting atoms' weight, as a sum of squared coefficients. An atom moves once the
        batches have used it about this much.
    memory : float
        The share of their weight that earlier batches keep at each update.
    """

    def __init__(self, dictionary: Floats, inertia: float, memory: float) -> None:
        self.dictionary = dictionary.copy()
        self._memory = memory
        self._anchor = inertia * dictionary
        self._inertia = inertia
        self._code_products = np.zeros((len(dictionary),) * 2, np.float32)
        self._patch_products = np.zeros_like(dictionary)

    def update(
        self, patches: Floats, starts: NDArray[np.int64], bounds: NDArray[np.float64]
    ) -> None:
        """Code a batch of groups, which are given as to `encode`, and improve every atom."""
        gram = self.dictionary @ self.dictionary.T
        codes = encode(group_lasso, patches, starts, bounds, self.dictionary, gram)
        self._code_products = self._memory * self._code_products + codes.T @ codes
        self._patch_products = self._memory * self._patch_products + codes.T @ patches
        ridge = self._inertia * np.eye(len(gram), dtype=np.float32)
        improve_atoms(
            self.dictionary, self._code_products + ridge, self._patch_products + self._anchor
        )


@cached(fastmath=True)
def improve_atoms(dictionary: Floats, code_products: Floats, patch_products: Floats) -> None:
    """Set each atom in turn to the unit vector that minimises ‖Y - A D‖², given AᵀA and AᵀY."""
    for j in range(len(dictionary)):
        dictionary[j] = 0
        atom = patch_products[j] - code_products[j] @ dictionary
        dictionary[j] = atom / np.linalg.norm(atom)
