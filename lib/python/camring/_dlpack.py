# SPDX-License-Identifier: MIT
"""Frames as tensors of other libraries."""

from __future__ import annotations

from typing import Any, Tuple

from . import _native
from ._layout import View

Device = Tuple[int, int]

# DLPack's numbers.
CPU, _CUDA = (1, 0), 2
_READ_ONLY, _COPIED = 1, 2


def _on_host(pixels: _native.Pixels, view: View, copy: bool | None) -> tuple[object, int, int]:
    array = view.of(pixels if copy is False else pixels.draft())
    if copy:
        array = array.copy()
    return array, array.ctypes.data, _READ_ONLY if copy is False else 0


def _on_gpu(
    pixels: _native.Pixels, view: View, device: Device, copy: bool | None
) -> tuple[object, int, int]:
    if device[0] != _CUDA or device[1] != pixels.locate()[1]:
        raise BufferError(f"the frame is not on DLPack's device {device}; see cuda_device")
    if copy:
        pixels = pixels.copy_on_gpu()
    return pixels, pixels.locate()[0] + view.offset, 0 if copy else _READ_ONLY


def export(
    pixels: _native.Pixels,
    view: View,
    device: Device,
    max_version: tuple[int, int] | None,
    copy: bool | None,
) -> object:
    """The pixels are complete by now, so the consumer's stream has nothing to wait for."""
    owner, address, flags = (
        _on_host(pixels, view, copy) if device == CPU else _on_gpu(pixels, view, device, copy)
    )
    versioned = max_version is not None and max_version[0] >= 1
    shape, dtype, _, strides = view
    flags |= _COPIED if copy else 0
    return _native.dlpack(
        owner, address, device, dtype.kind, dtype.itemsize, shape, strides, versioned, flags
    )


class CudaArray:
    """A frame's array on the GPU. It is for reading only, which PyTorch and CuPy do not enforce."""

    def __init__(self, pixels: _native.Pixels, view: View) -> None:
        address, self.device, self.path = pixels.locate()
        self.address = address + view.offset
        self.shape, self.dtype, self.strides = view.shape, view.dtype, view.strides
        self._pixels, self._view = pixels, view

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "data": (self.address, True),
            "typestr": self.dtype.str,
            "shape": self.shape,
            "strides": self.strides,
        }

    def __dlpack_device__(self) -> Device:
        return _CUDA, self.device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: Device | None = None,
        copy: bool | None = None,
    ) -> object:
        device = dl_device or self.__dlpack_device__()
        return export(self._pixels, self._view, device, max_version, copy)

    def __repr__(self) -> str:
        return f"<camring.CudaArray {self.shape} {self.dtype}, {self.path} on GPU {self.device}>"
