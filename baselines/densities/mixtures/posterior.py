"""From quadratic forms to log-densities, and to draws of the component behind each point."""

from typing import Any

import numpy as np
from numba import float32, float64, int32

from mrf.simd.compilation import kernel
from mrf.simd.functions import exp2
from mrf.simd.vectors import LANES, broadcast, fma, load, maximum, store, sum_lanes

_MATRIX = float32[:, ::1]


@kernel(float32[:, :, ::1], *[_MATRIX] * 3, float64[::1], int32[:, ::1], float64[::1])
def weigh(
    forms: Any, priors: Any, offsets: Any, slopes: Any, uniforms: Any, drawn: Any, bits: Any
) -> None:
    """Set bits[n] to log₂ Σ_gks 2^(priors[g, k] + offsets[s, k] + slopes[s, k] forms[g, n, k]).

    Row n of `drawn`, if it has columns, gets a systematic sample of the terms' g · K + k, in which
    equal draws are neighbours. The lanes run over k, and K is a multiple of their number.
    """
    copies, count, width = forms.shape
    blocks, scales, draws = width // LANES, len(offsets), drawn.shape[1]
    masses = np.empty(copies * width, np.float32)
    for n in range(count):
        highest = broadcast(-3e38)
        for block in range(blocks):
            for g in range(copies):
                form, best = load(forms, (g * count + n) * blocks + block), broadcast(-3e38)
                for s in range(block, scales * blocks, blocks):
                    best = maximum(best, fma(load(slopes, s), form, load(offsets, s)))
                highest = maximum(highest, best + load(priors, g * blocks + block))
        store(masses, 0, highest)
        peak = masses[0]
        for lane in range(1, LANES):
            peak = max(peak, masses[lane])

        sums = broadcast(0)
        for block in range(blocks):
            for g in range(copies):
                form, mass = load(forms, (g * count + n) * blocks + block), broadcast(0)
                prior = load(priors, g * blocks + block)
                for s in range(block, scales * blocks, blocks):
                    mass += exp2(fma(load(slopes, s), form, load(offsets, s)) + prior - peak)
                store(masses, block * copies + g, mass)
                sums += mass
        total = np.float64(sum_lanes(sums))
        bits[n] = peak + np.log2(total)

        # The margin keeps the last draw inside the sum, in whichever order that is rounded.
        spacing = total * (1 - 1e-4) / max(draws, 1)
        gap, done = (uniforms[n] + 1e-5) * spacing, 0
        for vector in range(blocks * copies):
            if done == draws:
                break
            whole = sum_lanes(load(masses, vector))
            if whole < gap:
                gap -= whole
                continue
            for lane in range(LANES):
                gap -= masses[vector * LANES + lane]
                while gap <= 0 and done < draws:
                    drawn[n, done] = vector % copies * width + vector // copies * LANES + lane
                    gap, done = gap + spacing, done + 1
