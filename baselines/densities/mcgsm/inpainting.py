"""Fill in pixels by maximising the density of an MCGSM (Figure 1.8 of the chapter)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.optimize import minimize

from baselines.densities.base import Array
from baselines.densities.mcgsm.images import ImageMCGSM, as_images
from mrf.errors import InputError


def inpaint(model: ImageMCGSM, image: ArrayLike, mask: ArrayLike, iterations: int = 300) -> Array:
    """Return the (H, W) image with the pixels where `mask` is not zero at a local maximum.

    L-BFGS climbs from a smooth interpolation, for at most so many `iterations`. The model must have
    a single scale. The values under the mask are not used.
    """
    image, missing = np.asarray(image), np.asarray(mask, bool)
    if model.levels:
        raise InputError("inpainting needs an MCGSM with `levels` 0")
    if missing.shape != image.shape or missing.all():
        raise InputError("the mask must have the image's shape, and leave some pixels known")
    known = as_images(np.where(missing, 0, image), 2)
    if np.isnan(known).any():
        raise InputError("the image has NaN outside the mask")
    (layer,) = model.layers
    (conditional,) = layer.conditionals
    # A mirrored margin keeps the model's flat frame away from the image.
    margin = 2 * layer.reach
    known, missing = (np.pad(array, margin, "symmetric") for array in (known, missing))
    nearest = ndimage.distance_transform_edt(missing, return_distances=False, return_indices=True)
    start = ndimage.gaussian_filter(known[tuple(nearest)], 1)

    canvas = layer.canvas(known[None].astype(float))
    neighbourhoods, unknown = canvas.steps[0] + canvas.places.ravel(), canvas.places[missing]

    def loss(values: Array) -> tuple[float, Array]:
        canvas.values[unknown] = values
        terms, slopes = conditional.log_density_and_slopes(canvas.values.take(neighbourhoods))
        gradient = np.bincount(neighbourhoods.ravel(), slopes.ravel(), canvas.values.size)
        return -terms.sum(dtype=float), -gradient[unknown]

    if missing.any():
        options = {"maxiter": iterations}
        best = minimize(loss, start[missing], jac=True, method="L-BFGS-B", options=options)
        canvas.values[unknown] = best.x
    return canvas.planes[0, margin:-margin, margin:-margin]
