"""DnCNN (Zhang et al., 2017) and FFDNet (Zhang et al., 2018), from their published weights.

Both are chains of 3×3 convolutions, which NumPy runs as matrix products. Their files are
MatConvNet's, of which only the numbers are read.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from baselines.restorers.channels import channel_by_channel

Image = NDArray[Any]

# So many pixels' neighbourhoods are unrolled at a time, which keeps them in the cache.
_STRIP_PIXELS = 1024


class Layer(NamedTuple):
    """A correlation with (3, 3, inputs, outputs) `weights`, over a border of zeros."""

    weights: NDArray[np.float32]
    bias: NDArray[np.float32]

    def __call__(self, features: Image) -> Image:
        height, width, _ = features.shape
        padded = np.pad(features, [(1, 1), (1, 1), (0, 0)])
        windows = np.moveaxis(sliding_window_view(padded, (3, 3), axis=(0, 1)), 2, 4)
        matrix = self.weights.reshape(-1, self.bias.size)
        result = np.empty((height, width, self.bias.size), np.float32)
        rows = max(_STRIP_PIXELS // width, 1)
        for top in range(0, height, rows):
            strip = windows[top : top + rows].reshape(-1, len(matrix)) @ matrix + self.bias
            result[top : top + rows] = strip.reshape(-1, width, self.bias.size)
        return result


@channel_by_channel
def dncnn(observed: Image, sigma: float, weights: Path) -> Image:
    """Denoise with a network that predicts the noise. It knows `sigma` through its `weights`."""
    return observed - 255 * run(read_layers(weights), observed[..., None] / 255)[..., 0]


def ffdnet(observed: Image, sigma: float, grey: Path, colour: Path, strength: float = 1) -> Image:
    """Denoise as if σ were `strength` times as large, with the weights for grey or for colour."""
    height, width, channels = np.atleast_3d(observed).shape
    even = np.pad(np.atleast_3d(observed), [(0, height % 2), (0, width % 2), (0, 0)], "edge")
    rows, columns = even.shape[0] // 2, even.shape[1] // 2
    # The network sees each 2×2 block as one pixel, in Matlab's column-major order, and σ.
    blocks = even.reshape(rows, 2, columns, 2, channels).transpose(0, 2, 4, 3, 1)
    level = np.full((rows, columns, 1), strength * sigma)
    inputs = np.dstack([blocks.reshape(rows, columns, -1), level]) / 255
    outputs = run(read_layers(colour if channels == 3 else grey), inputs).reshape(blocks.shape)
    restored = outputs.transpose(0, 4, 1, 3, 2).reshape(even.shape)[:height, :width]
    return 255 * restored.reshape(observed.shape)


def run(layers: list[Layer], features: Image) -> Image:
    """Apply the layers to (H, W, channels) features, with a rectifier between each two."""
    features = features.astype(np.float32)
    for layer in layers[:-1]:
        features = np.maximum(layer(features), 0)
    return layers[-1](features)


@cache
def read_layers(path: Path) -> list[Layer]:
    """Return the convolutions of a MatConvNet file, whose normalisations are already merged in."""
    import h5py

    layers = []
    with h5py.File(path) as file:
        for reference in file["net/layers"][()].flat:
            layer = file[reference]
            if "".join(map(chr, layer["type"][()].flat)) == "conv":
                weights, bias = (file[part].astype("f4")[()] for part in layer["weights"][()].flat)
                # HDF5 holds Matlab's axes in reverse, and Matlab drops a last axis of length 1.
                weights = weights.reshape(bias.size, -1, 3, 3).T
                layers.append(Layer(np.ascontiguousarray(weights), bias.ravel()))
    return layers
