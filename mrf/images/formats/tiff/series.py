"""Sorting a TIFF file's pages into arrays, with their axes and channels."""

import json
import math
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from tifffile import PLANARCONFIG, TIFF, TiffFile, TiffPageSeries

from mrf.errors import InputError
from mrf.images.formats.tiff import ome, samples
from mrf.images.formats.tiff.pages import Form, page_at

#: The dialects whose metadata tifffile turns into axes.
_DESCRIBED_KINDS = [kind for kind in TIFF.SERIES if kind not in ("generic", "uniform", "ome")]


@dataclass(frozen=True)
class Series:
    """Planes of one form."""

    #: Each page's number, and how many pages' worth of values to skip from there.
    pages: list[tuple[int, int]]
    #: The planes that the samples of a page make: 1 for grey or colour.
    split: int
    #: A label for each plane.
    channels: list[Hashable]
    #: The lengths of the axes along which the planes lie.
    shape: tuple[int, ...]
    #: The whole array's shape, axes and other entries, where the file names them.
    array: dict[str, Any] | None = None
    ome_image: int | None = None


def find_series(
    tiff: TiffFile, forms: dict[int, Form], document: ome.Document | None, planar_planes: bool
) -> list[Series]:
    """Give each of the pages in `forms` to one series.

    With `planar_planes`, samples that are stored one after another are planes, whatever the file
    calls them.
    """
    if document:
        found = _ome_series(tiff, forms, document)
    elif tiff.is_imagej and len(forms) < len(tiff.pages):
        found = []  # tifffile would take a thumbnail for one of ImageJ's planes.
    else:
        candidates = (tiff.series(kind=kind) for kind in _DESCRIBED_KINDS)
        found = [
            _described_series(tiff, series, numbers, forms, planar_planes)
            for series in next(filter(None, candidates), [])
            if (numbers := _own_pages(series, forms))
        ]
    if tiff.is_imagej and not found:
        _check_imagej_is_whole(tiff)
    taken = {number for series in found for number, _ in series.pages}
    for form, run in groupby((number for number in forms if number not in taken), forms.get):
        found.append(_plain_series(tiff, list(run), form, planar_planes))
    return found


def _check_imagej_is_whole(tiff: TiffFile) -> None:
    """Tell a stack that was cut short from one page that a tool copied with its description."""
    page, stated = tiff.pages.first, (tiff.imagej_metadata or {}).get("images", 1)
    goes_on = page.offset < page.dataoffsets[0] < tiff.filehandle.size - page.nbytes
    if stated > 1 and len(tiff.pages) == 1 and page.is_final and goes_on:
        raise ValueError(f"it has fewer than the {stated} planes that its ImageJ metadata lists")


def _split(tiff: TiffFile, number: int, planar_planes: bool) -> int:
    page = page_at(tiff, number)
    apart = planar_planes and page.planarconfig == PLANARCONFIG.SEPARATE
    split = 1 if samples.is_one_picture(page) and not apart else page.samplesperpixel
    if split > 1 and page.imagedepth > 1:
        raise InputError("it is a volume of several channels in one page: save it as OME-TIFF")
    return split


def _plain_series(
    tiff: TiffFile, numbers: list[int], form: Form | None, planar_planes: bool
) -> Series:
    split = _split(tiff, numbers[0], planar_planes)
    count = len(numbers) * page_at(tiff, numbers[0]).imagedepth
    cycle = (tiff.imagej_metadata or {}).get("channels", 1)
    channels: list[Hashable] = [
        (form, plane % cycle, 0 if planar_planes else sample)
        for plane in range(count)
        for sample in range(split)
    ]
    return Series([(number, 0) for number in numbers], split, channels, (count, split))


def _ome_series(tiff: TiffFile, forms: dict[int, Form], document: ome.Document) -> list[Series]:
    places = document.places
    ordered = sorted(places.keys() & forms.keys(), key=lambda n: document.position(places[n]))
    found = []
    for image, run in groupby(ordered, lambda number: places[number].image):
        numbers = list(run)
        split = _split(tiff, numbers[0], False)
        positions = [document.position(places[number]) for number in numbers]
        shape = tuple(len(set(indices)) for indices in zip(*positions, strict=True))
        found.append(
            Series(
                [(number, 0) for number in numbers],
                split,
                [
                    (image, places[n].C, forms[n], sample)
                    for n in numbers
                    for sample in range(split)
                ],
                (*shape, split) if math.prod(shape) == len(numbers) else (len(numbers), split),
                ome_image=image,
            )
        )
    return found


def _own_pages(series: TiffPageSeries, forms: dict[int, Form]) -> list[tuple[int, int]]:
    """Return the pages of a series that has metadata, unless it takes in any that do not fit."""
    first = series.keyframe
    if first.is_subifd or first.index not in forms:
        return []
    count = series.size // first.size
    if series.is_truncated:
        if first.dataoffsets[0] + series.nbytes > first.parent.filehandle.size:
            raise ValueError("it ends before its pixels do")
        return [(first.index, skipped) for skipped in range(count)]
    numbers = []
    for page in series:
        if page is None:
            raise ValueError("some of its planes are missing")
        numbers.append(page.index)
    if len(numbers) != count or any(forms.get(n) != forms[first.index] for n in numbers):
        return []
    return [(number, 0) for number in numbers]


def _described_series(
    tiff: TiffFile,
    series: TiffPageSeries,
    pages: list[tuple[int, int]],
    forms: dict[int, Form],
    planar_planes: bool,
) -> Series:
    first, axes = series.keyframe, series.axes
    sizes = list(zip(axes, series.shape, strict=True))
    sides = [size for axis, size in sizes if axis in "YX"]
    if series.ndim > 2 and sides not in ([], [first.imagelength, first.imagewidth]):
        raise InputError(
            f"its axes are {axes}, so its pages are not pictures: save it with Y and X last"
        )
    # tifffile labels any three or four planes as colour, even if their axis is named Z.
    split = _split(tiff, first.index, planar_planes or "S" not in axes)
    outer = [(axis, size) for axis, size in sizes if axis not in "YX"]
    if split == 1 and first.samplesperpixel > 1:
        outer = [pair for pair in outer if pair[0] != "S"] if "S" in axes else outer[:-1]
    count = len(pages) * first.imagedepth * split
    if math.prod(size for _, size in outer) != count:
        outer = [("Q", count)]
    shape = tuple(size for _, size in outer)
    telling = [n for n, (axis, _) in enumerate(outer) if axis in ("C" if planar_planes else "CS")]
    channels: list[Hashable] = [
        (forms[first.index], *(index[n] for n in telling)) for index in np.ndindex(shape)
    ]
    if first.shaped_description and first.shaped_description.startswith("{"):
        array = json.loads(first.shaped_description)
        array.pop("truncated", None)
    else:
        array = {"shape": series.shape, "axes": axes} if count > 1 else None
    return Series(pages, split, channels, shape, array)
