# SPDX-License-Identifier: MIT
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray

VERSION: str

_F = TypeVar("_F", bound=Frame)
_State = Literal["disconnected", "offline", "stalled", "streaming"]

class Pixels:
    def __buffer__(self, flags: int, /) -> memoryview: ...
    def draft(self) -> Pixels:
        """The same bytes, writable; nobody else sees the writes."""
    def locate(self) -> tuple[int, int, Literal["mapped", "uploaded", "resident"]]:
        """Makes the bytes readable by kernels, and gives their address, device and path."""
    def copy_on_gpu(self) -> Pixels: ...

class Frame:
    width: int
    height: int
    size: int
    """In bytes, padding included."""
    format: str
    layout: Literal["hwc", "chw"]
    bits: int
    shift: int
    matrix: Literal["bt601", "bt709", "bt2020"]
    range: Literal["limited", "full"]
    fields: Literal["progressive", "top-first", "bottom-first"]
    fps: float
    sequence: int
    missed: int | None
    """Frames published since the last one that this reader took; None after a restart."""
    unpaired: int
    """Those of the missed that had no partner in a set."""
    dropped: int
    """Frames lost by the driver or the daemon since the last one."""
    after_outage: bool
    """Whether the camera was offline or stalled since the last one."""
    capture_ns: int
    """On the clock of time.monotonic_ns(), as are dequeue_ns and publish_ns."""
    dequeue_ns: int
    publish_ns: int
    time_trusted: bool
    """Whether capture_ns comes from the driver; otherwise it is an estimate."""
    driver_stamp_ns: int
    driver_sequence: int
    copied: bool
    """Whether the holds had run out, so that the pixels are a copy."""
    memory: Literal["host", "gpu"]
    fisheye: bool
    """Whether distortion is for OpenCV's fisheye model."""
    _lens: tuple[tuple[float, float, float, float], bytes]
    _pixels: Pixels
    _picture: bytes
    def _map_to_sensor(self, points: NDArray[Any], /) -> None: ...
    def release(self) -> None:
        """Lets go of the pixels. Arrays and tensors made from them stay valid."""

class Reader:
    closed: bool
    def __new__(
        cls,
        names: tuple[bytes, ...],
        every: bool,
        holds: int,
        tolerance_ns: int,
        cuda_device: int,
        /,
    ) -> Reader: ...
    def attach(self, wait: float | None, /) -> None: ...
    def take(self, kind: type[_F], timeout: float | None, /) -> tuple[_F, ...]: ...
    def states(self) -> tuple[_State, ...]: ...
    def descriptors(self) -> tuple[int, ...]: ...
    def close(self) -> None: ...

def describe(picture: bytes, /) -> tuple[str, bool, tuple[tuple[int, int, int, int, int], ...]]:
    """The dtype, whether it is CHW, and each plane's offset, stride, rows, row bytes, channels."""

def dlpack(
    owner: object,
    address: int,
    device: tuple[int, int],
    kind: str,
    itemsize: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    versioned: bool,
    flags: int,
    /,
) -> object: ...
def to_bgr(frame: Frame, pixels: Pixels, out: NDArray[Any], /) -> None: ...
def before_fork() -> None: ...
def after_fork_in_parent() -> None: ...
def after_fork_in_child() -> None: ...
