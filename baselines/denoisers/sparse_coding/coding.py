"""Code each group of patches Y with atoms that they share, until ‖Y - A D‖² meets a bound.

Both coders work on the correlations Y Dᵀ and the Gram matrix D Dᵀ alone. Each step is then a
rank-one update along rows of (patches, atoms) that are contiguous, which the compiler vectorises.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mrf.simd.compilation import cached

Floats = NDArray[np.float32]

#: Takes a group's correlations, which it overwrites, the Gram matrix, ‖Y‖², the bound, and zeros
#: of the correlations' shape, which it turns into the codes A.
Coder = Callable[[Floats, Floats, float, float, Floats], None]

# An atom with less of its squared norm outside the span of the chosen ones adds only rounding.
_INDEPENDENT = 1e-3

# Enough to span patches of 16×16.
_MOST_ATOMS = 256

_LASSO_SWEEPS = 30
_LASSO_TOLERANCE = 0.01


def encode(
    coder: Coder,
    patches: Floats,
    starts: NDArray[np.int64],
    bounds: NDArray[np.float64],
    dictionary: Floats,
    gram: Floats,
) -> Floats:
    """Return the (patches, atoms) codes, where group g is patches[starts[g] : starts[g + 1]]."""
    correlations = patches @ dictionary.T
    energies = np.add.reduceat(np.einsum("nm,nm->n", patches, patches), starts[:-1], dtype=float)
    codes = np.zeros_like(correlations)
    for group in np.flatnonzero(energies > bounds):
        rows = slice(starts[group], starts[group + 1])
        coder(correlations[rows], gram, energies[group], bounds[group], codes[rows])
    return codes


@cached(fastmath=True, error_model="numpy")
def forward_selection(
    correlations: Floats, gram: Floats, error: float, bound: float, codes: Floats
) -> None:
    """Add the atom that lowers the error most, refitting all: simultaneous matching pursuit."""
    count, atoms = correlations.shape
    limit = min(atoms, _MOST_ATOMS)
    chosen = np.empty(limit, np.int64)
    # Row s holds the correlations of every atom, or patch, with the s-th orthonormalised atom.
    atom_parts = np.empty((limit, atoms), np.float32)
    patch_parts = np.empty((limit, count), np.float32)
    outside_span = np.diag(gram).copy()
    power = _column_power(correlations)
    gains = np.empty(atoms, np.float32)
    used = 0
    while error > bound and used < limit:
        for j in range(atoms):
            gains[j] = power[j] / outside_span[j] if outside_span[j] > _INDEPENDENT else 0
        best = np.argmax(gains)
        if gains[best] <= 0:
            break
        error -= gains[best]
        scale = np.float32(1) / np.sqrt(outside_span[best])
        direction = atom_parts[used]
        for j in range(atoms):
            direction[j] = gram[best, j] * scale
        for step in range(used):
            _subtract(direction, atom_parts[step, best] * scale, atom_parts[step])
        for j in range(atoms):
            outside_span[j] -= direction[j] * direction[j]
            power[j] = 0
        for n in range(count):
            row = correlations[n]
            part = patch_parts[used, n] = row[best] * scale
            for j in range(atoms):
                row[j] -= part * direction[j]
                power[j] += row[j] * row[j]
        chosen[used] = best
        used += 1

    # The chosen columns of atom_parts are the Cholesky factor of their Gram matrix.
    for step in range(used - 1, -1, -1):
        for later in range(step + 1, used):
            _subtract(patch_parts[step], atom_parts[step, chosen[later]], patch_parts[later])
        for n in range(count):
            patch_parts[step, n] /= atom_parts[step, chosen[step]]
            codes[n, chosen[step]] = patch_parts[step, n]


@cached(fastmath=True, error_model="numpy")
def group_lasso(
    correlations: Floats, gram: Floats, error: float, bound: float, codes: Floats
) -> None:
    """Minimise the sum of the norms of A's columns, for atoms of unit norm.

    This is coordinate descent on ½ ‖Y - A D‖² + λ Σ_j ‖A_j‖. After each sweep, λ moves so as to
    bring the error to its bound.
    """
    count, atoms = correlations.shape
    power = _column_power(correlations)
    penalty = 0.8 * np.sqrt(power.max())
    active = np.zeros(atoms, np.bool_)
    target = np.empty(count, np.float32)
    for _ in range(_LASSO_SWEEPS):
        movement = 0.0
        for j in range(atoms):
            if not active[j] and power[j] <= penalty * penalty:
                continue
            square = 0.0
            for n in range(count):
                target[n] = codes[n, j] + correlations[n, j]
                square += target[n] * target[n]
            was_active, active[j] = active[j], square > penalty * penalty
            if not (was_active or active[j]):
                continue
            shrinkage = np.float32(1 - penalty / np.sqrt(square) if active[j] else 0)
            for n in range(count):
                change = shrinkage * target[n] - codes[n, j]
                error += change * (change - 2 * correlations[n, j])
                movement += change * change
                codes[n, j] = shrinkage * target[n]
                _subtract(correlations[n], change, gram[j])
        settled = movement < _LASSO_TOLERANCE * penalty**2
        if settled and abs(error - bound) < _LASSO_TOLERANCE * bound:
            break
        penalty *= min(max(bound / max(error, bound / 2), 0.6), 1.2)
        power = _column_power(correlations)


@cached(fastmath=True, inline="always")
def _subtract(row: Floats, factor: np.float32, other: Floats) -> None:
    for j in range(row.size):
        row[j] -= factor * other[j]


@cached(fastmath=True)
def _column_power(matrix: Floats) -> Floats:
    power = np.zeros(matrix.shape[1], np.float32)
    for n in range(matrix.shape[0]):
        row = matrix[n]
        for j in range(row.size):
            power[j] += row[j] * row[j]
    return power
