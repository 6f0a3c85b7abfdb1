"""One scale for the frames of a series that is spread over files."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.images.picture import Picture
from mrf.images.reading import open_stack
from mrf.images.stack import Stack
from mrf.levels import Levels


class Kind(NamedTuple):
    """What planes of different files must have in common to be frames of one series."""

    dtype: np.dtype[Any]
    channel: int
    channels: int


def channels_of(stack: Stack) -> Iterator[tuple[Kind, list[int]]]:
    """Yield the kind of each channel, and the numbers of its planes."""
    channels = stack.by_channel()
    for channel, numbers in enumerate(channels):
        yield Kind(stack.read(numbers[0]).pixels.dtype, channel, len(channels)), numbers


@dataclass
class SharedLevels:
    """The levels of each kind of plane in some files, measured when first asked for.

    Attributes
    ----------
    paths, axis
        The files, as `open_stack` takes them. Those that cannot be read are passed over.
    values : function
        Returns what counts of a picture.
    rule : function
        Returns the levels of an iterable of such values.
    """

    paths: Sequence[Path]
    axis: int | None
    values: Callable[[Picture], NDArray[Any]]
    rule: Callable[[Iterable[NDArray[Any]]], Levels]
    _found: dict[Kind, Levels] = field(default_factory=dict)

    def of(self, kind: Kind) -> Levels:
        if kind not in self._found:
            with closing(self._planes(kind)) as planes:
                self._found[kind] = self.rule(planes)
        return self._found[kind]

    def _planes(self, wanted: Kind) -> Generator[NDArray[Any]]:
        for path in self.paths:
            # Whoever goes on to use a bad file reports it.
            with suppress(InputError), open_stack(path, self.axis) as stack:
                for kind, numbers in channels_of(stack):
                    if kind == wanted:
                        yield from (self.values(stack.read(number)) for number in numbers)
