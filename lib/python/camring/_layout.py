# SPDX-License-Identifier: MIT
"""From a frame's planes to the shapes that NumPy, OpenCV and PyTorch expect."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _native

if TYPE_CHECKING:
    from numpy.typing import NDArray


class View(NamedTuple):
    """Where an array lies in a frame's bytes."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    offset: int
    strides: tuple[int, ...]

    def of(self, pixels: Any) -> NDArray[Any]:
        shape, dtype, offset, strides = self
        return np.ndarray(shape, dtype, pixels, offset, strides)


class Layout(NamedTuple):
    planes: tuple[View, ...]
    whole: View


def _plane(
    dtype: np.dtype[Any], offset: int, stride: int, rows: int, row_bytes: int, channels: int
) -> View:
    pixel = channels * dtype.itemsize
    if channels == 1:
        return View((rows, row_bytes // pixel), dtype, offset, (stride, pixel))
    shape = (rows, row_bytes // pixel, channels)
    return View(shape, dtype, offset, (stride, pixel, dtype.itemsize))


def _channels_first(planes: tuple[View, ...]) -> View:
    first = planes[0]
    step = planes[1].offset - first.offset if planes[1:] else first.shape[0] * first.strides[0]
    return first._replace(shape=(len(planes), *first.shape), strides=(step, *first.strides))


def _stacked(planes: tuple[View, ...]) -> View:
    """Planar YUV as OpenCV has it: the chroma in further rows. camringd pads no plane."""
    luma = planes[0]
    height, width = luma.shape
    samples = sum(int(np.prod(plane.shape)) for plane in planes)
    if width % 2 or (height % 2 and planes[1].shape[0] < height):
        return luma._replace(shape=(samples,), strides=(luma.dtype.itemsize,))
    return luma._replace(shape=(samples // width, width))


@lru_cache(maxsize=256)
def _layout_of(picture: bytes) -> Layout | None:
    code, channels_first, described = _native.describe(picture)
    planes = tuple(_plane(np.dtype(code), *plane) for plane in described)
    if not planes:
        return None
    if channels_first:
        return Layout(planes, _channels_first(planes))
    return Layout(planes, _stacked(planes) if planes[1:] else planes[0])


def layout_of(frame: _native.Frame) -> Layout:
    layout = _layout_of(frame._picture)
    if layout:
        return layout
    compressed = View((frame.size,), np.dtype(np.uint8), 0, (1,))
    return Layout((compressed,), compressed)
