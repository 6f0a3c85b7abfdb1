"""Perturb-and-solve with Jacobi-preconditioned conjugate gradients, on PyTorch's convolutions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import conv2d, conv_transpose2d

from mrf.model import EPSILON, FieldOfExperts, GatedField
from mrf.model.base import Field

#: A solve gives the same answer if its error is this share of the sample's own step.
SAME_ANSWER = 0.03


def _tensor(array: NDArray[Any]) -> torch.Tensor:
    return torch.tensor(np.ascontiguousarray(array), dtype=torch.float32)


def _choose(log_odds: torch.Tensor, generator: torch.Generator) -> torch.Tensor:
    odds = log_odds.softmax(-1)
    levels = torch.rand((*odds.shape[:-1], 1), generator=generator)
    return (odds.cumsum(-1)[..., :-1] < levels).sum(-1)


def _drawer(model: Field, generator: torch.Generator) -> Callable[[torch.Tensor], torch.Tensor]:
    """Return the function that draws the precisions of (..., filters) responses."""
    if isinstance(model, GatedField):
        table, heights = _tensor(model.precisions), _tensor(model.log_weights)
        return lambda r: table[_choose(heights - r**2 @ table.T / 2, generator)]
    assert isinstance(model, FieldOfExperts)
    table = _tensor(1 / model.variances)
    heights = _tensor(np.log(model.weights / np.sqrt(model.variances)))
    return lambda r: table[
        _choose((heights - r[..., None] ** 2 * (table / 2)).clamp_(min=-80), generator)
    ]


class MatrixFreeSampler:
    """One chain, in float32. Each solve starts from the last sample."""

    def __init__(
        self, model: Field, start: NDArray[Any], noisy: NDArray[Any], sigma: float
    ) -> None:
        self.filters = _tensor(model.filters[:, None]).to(memory_format=torch.channels_last)
        self.x, self.pull = _tensor(start[None, None]), _tensor(noisy[None, None] / sigma**2)
        self.diagonal, self.generator = sigma**-2 + EPSILON, torch.Generator().manual_seed(0)
        self.tolerance, self.steps = 0.0, 0
        self.draw = _drawer(model, self.generator)
        self.respond = partial(conv2d, weight=self.filters, stride=model.stride)
        self.spread = partial(conv_transpose2d, stride=model.stride)

    def _perturbed_system(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Draw the responses' precisions, and the residual of the perturbed system at x."""
        responses = self.respond(self.x)
        stiffness = torch.empty_like(responses)
        # A few rows at a time, the temporaries stay in cache.
        for rows, out in zip(
            responses.permute(0, 2, 3, 1).split(2, 1),
            stiffness.permute(0, 2, 3, 1).split(2, 1),
            strict=True,
        ):
            out[:] = self.draw(rows)
        noise = [
            torch.empty_like(like).normal_(generator=self.generator) for like in (responses, self.x)
        ]
        residual = self.spread(stiffness.sqrt() * noise[0] - stiffness * responses, self.filters)
        return (
            stiffness,
            residual + self.pull - self.diagonal * self.x + self.diagonal**0.5 * noise[1],
        )

    def _solve(
        self, stiffness: torch.Tensor, residual: torch.Tensor, tolerance: float
    ) -> torch.Tensor:
        jacobi = 1 / (self.spread(stiffness, self.filters**2) + self.diagonal)
        step, residual, direction = torch.zeros_like(self.x), residual.clone(), jacobi * residual
        size = first_size = float(residual.ravel() @ direction.ravel())
        self.steps = 0
        while size > tolerance**2 * first_size:
            product = self.spread(self.respond(direction).mul_(stiffness), self.filters)
            product.add_(direction, alpha=self.diagonal)
            length = size / float(direction.ravel() @ product.ravel())
            step.add_(direction, alpha=length)
            residual.sub_(product, alpha=length)
            scaled = jacobi * residual
            size, previous = float(residual.ravel() @ scaled.ravel()), size
            direction = scaled.add_(direction, alpha=size / previous)
            self.steps += 1
        return step

    def loosest_tolerance(self) -> float:
        """Return the loosest tolerance, in factors of 2, that gives the answer of a tight one."""
        system = self._perturbed_system()
        exact, tolerance = self._solve(*system, 1e-6), 2.0**-4
        while (self._solve(*system, tolerance) - exact).norm() > SAME_ANSWER * exact.norm():
            tolerance /= 2
        return tolerance

    def sweep(self) -> None:
        """Draw the scales, then the image."""
        self.x += self._solve(*self._perturbed_system(), self.tolerance)
