"""A degraded picture as a sampling problem: where the chains live, start, and what they see."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from mrf.colour import mix_channels
from mrf.model.base import Field
from mrf.restoration.averaging import Frame
from mrf.restoration.brightness import BrightnessSampler
from mrf.restoration.pilot import pilot_estimate
from mrf.restoration.scene import Scene
from mrf.restoration.starts import starting_images
from mrf.sampling.blur import Blur, Blurred
from mrf.sampling.correlation import Correlated, precision_stencil
from mrf.sampling.gibbs import GibbsSampler
from mrf.sampling.observations import Observation, Pixelwise
from mrf.sampling.saturation import Saturated
from mrf.sampling.solver import Images, Solver

# With more pixels seen, the mean level is too certain for its slow mixing to matter.
_FEW_PIXELS = 256


def _fill(planes: Images, known: NDArray[np.bool_]) -> Images:
    """Give unknown pixels a weighted mean of the nearest known ones."""
    weights = ndimage.gaussian_filter(known.astype(np.float32), 1, mode="constant")
    sums = ndimage.gaussian_filter(planes * known, (0, 1, 1), mode="constant")
    reached = weights > 0.02
    local = sums / np.maximum(weights, np.float32(1e-20))
    if not reached.all() and max(known.shape) > 1:
        coarse = _fill(local[:, ::2, ::2], weights[::2, ::2] > 0.1 * weights[::2, ::2].max())
        distant = coarse.repeat(2, axis=1).repeat(2, axis=2)[:, : known.shape[0], : known.shape[1]]
        local = np.where(reached, local, ndimage.gaussian_filter(distant, (0, 1, 1)))
    return np.where(known, planes, local)


def posterior_samplers(
    model: Field,
    scene: Scene,
    kernel: NDArray[np.float64] | None,
    basis: NDArray[np.float32] | None,
    rng: np.random.Generator,
    make_solver: Callable[[], Solver],
    threads: int = 1,
) -> tuple[list[GibbsSampler], Frame]:
    """Return two samplers, and the frame of their images that is the picture.

    The chains live on a torus on which a band of unseen pixels surrounds the picture. Every pixel
    then has all its cliques, as in training, and light can blur in from outside the frame.
    `basis` rotates R, G and B to the channels that the chains hold.
    """
    _, height, width = scene.planes.shape
    margins = np.add(model.size + 1, (0, 0) if kernel is None else np.array(kernel.shape) // 2)
    rows, columns = (-(-(np.array([height, width]) + 2 * margins) // model.stride)).tolist()
    if kernel is not None:
        rows, columns = fft.next_fast_len(rows, real=True), fft.next_fast_len(columns, real=True)
    shape = model.stride * rows, model.stride * columns
    frame = np.s_[:, margins[0] : margins[0] + height, margins[1] : margins[1] + width]
    padding = [
        (0, 0),
        *((part.start, n - part.stop) for part, n in zip(frame[1:], shape, strict=True)),
    ]

    planes, missing, sigma = scene.planes, scene.unseen, scene.sigma
    values = np.pad(planes if missing is None else _fill(planes, ~missing), padding, "symmetric")
    spread = (
        sigma if scene.unevenness is None else sigma * np.pad(scene.unevenness, padding[1:], "edge")
    )
    seen = np.zeros(shape, bool)
    seen[frame[1:]] = True if missing is None else ~missing
    precision = np.where(seen, np.float32(spread) ** -2 if sigma else np.float32(np.inf), 0)
    fields = values if basis is None else mix_channels(basis, values)

    stencils, spreads = np.full((1, 1, 1), precision.max(), float), [spread] * len(planes)
    if (covariances := scene.covariances) is not None:
        stencils = np.array([precision_stencil(c, model.overlap) for c in covariances]) / sigma**2
        spreads = (sigma * np.sqrt(covariances.max(axis=(1, 2)))).tolist()
    blur = None if kernel is None else Blur(kernel, stencils, shape, model.overlap)
    ignores_level = np.abs(model.filters.sum(axis=(1, 2))).max() < 1e-5
    moves_level = sigma and ignores_level and seen.sum() < _FEW_PIXELS and covariances is None

    def make_sensor() -> Observation:
        if covariances is not None:
            return Correlated(values, seen, stencils, scene.limits, basis)
        if sigma and np.isfinite(scene.limits).any():
            return Saturated(values, precision, scene.limits, basis)
        return Pixelwise(fields, precision)

    def sampler(start: Images, rng: np.random.Generator) -> GibbsSampler:
        sensor = make_sensor()
        arguments = model, start, rng, Blurred(sensor, blur) if blur else sensor
        if moves_level:
            return BrightnessSampler(
                *arguments, "toroidal", make_solver(), sensor=sensor, blur=blur
            )
        return GibbsSampler(*arguments, "toroidal", make_solver())

    starts = starting_images(fields, pilot_estimate(fields, spread, threads, covariances), spreads)
    return list(map(sampler, starts, rng.spawn(2), strict=True)), frame
