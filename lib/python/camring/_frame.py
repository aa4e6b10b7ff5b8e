# SPDX-License-Identifier: MIT
from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._dlpack import CPU, CudaArray, Device, export
from ._layout import layout_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray


class Frame(_native.Frame):
    """One frame. Its pixels stay as they are while it, or any array made from it, lives."""

    __slots__ = ()

    @property
    def array(self) -> NDArray[Any]:
        """The pixels as a read-only view: (height, width, 3) for rgb8."""
        return layout_of(self).whole.of(self._pixels)

    @property
    def planes(self) -> tuple[NDArray[Any], ...]:
        """A read-only view of each plane, in memory order: Y and then UV for nv12."""
        return tuple(plane.of(self._pixels) for plane in layout_of(self).planes)

    @property
    def cuda(self) -> CudaArray:
        """The array on the GPU, for torch.from_dlpack() and cupy.from_dlpack()."""
        return CudaArray(self._pixels, layout_of(self).whole)

    @property
    def intrinsics(self) -> NDArray[np.float64] | None:
        """This stream's own 3x3 camera matrix, or None without a calibration."""
        fx, fy, cx, cy = self._lens[0]
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]) if fx else None

    @property
    def distortion(self) -> NDArray[np.float64] | None:
        """The distortion that is left in this stream, as OpenCV takes it, or None as above."""
        (fx, *_), stored = self._lens
        coefficients = np.frombuffer(stored, np.float32).astype(np.float64)
        count = 4 if self.fisheye else next(n for n in (5, 8, 12) if not coefficients[n:].any())
        return coefficients[:count] if fx else None

    def to_sensor(self, points: ArrayLike) -> NDArray[np.float32]:
        """Maps x, y pairs, or x1, y1, x2, y2 boxes, from this stream's pixels to the sensor's."""
        mapped = np.array(points, np.float32, order="C")
        if not mapped.shape or mapped.shape[-1] % 2:
            raise ValueError(f"the last axis must hold x, y pairs, but the shape is {mapped.shape}")
        if mapped.shape[-1] != 4:
            self._map_to_sensor(mapped)
            return mapped
        # A flip, a turn or a warp changes which corners lie outermost.
        corners = np.ascontiguousarray(mapped[..., [[0, 1], [2, 1], [0, 3], [2, 3]]])
        self._map_to_sensor(corners)
        return np.concatenate([corners.min(axis=-2), corners.max(axis=-2)], axis=-1)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is None:  # NumPy 1 knows no copy=None
            return np.asarray(self.array, dtype)
        return np.array(self.array, dtype, copy=copy)

    def __dlpack_device__(self) -> Device:
        return CPU if self.memory == "host" else self.cuda.__dlpack_device__()

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: Device | None = None,
        copy: bool | None = None,
    ) -> object:
        device = dl_device or self.__dlpack_device__()
        return export(self._pixels, layout_of(self).whole, device, max_version, copy)

    def __enter__(self) -> Frame:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def __reduce__(self) -> str:
        raise TypeError("a frame cannot be pickled or copied, but its array can")

    def __repr__(self) -> str:
        return f"<camring.Frame {self.sequence}: {self.format} {self.width}x{self.height}>"
