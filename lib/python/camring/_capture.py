# SPDX-License-Identifier: MIT
"""A stand-in for cv2.VideoCapture, with its names and its way of failing."""

from __future__ import annotations

import logging
import math
import os
import re
import sys
import time
from typing import TYPE_CHECKING, Any, Sequence

import numpy as np

from . import _native, _stream
from ._frame import Frame

if TYPE_CHECKING:
    from numpy.typing import NDArray

_log = logging.getLogger("camring")

# OpenCV's CAP_PROP_ numbers.
_POS_MSEC, _POS_FRAMES, _FRAME_WIDTH, _FRAME_HEIGHT, _FPS, _FOURCC, _FRAME_COUNT = (
    0,
    1,
    3,
    4,
    5,
    6,
    7,
)
_FORMAT, _CONVERT_RGB, _BUFFERSIZE, _OPEN_TIMEOUT_MSEC, _READ_TIMEOUT_MSEC = 8, 16, 38, 53, 54

_CV_8UC3 = 16  # before OpenCV 5
_WARNING_GAP_SECONDS = 1
_READ_TIMEOUT_SECONDS = 10  # as in OpenCV's V4L2 back end


def _stream_name(source: int | _stream.Name) -> str:
    """Without a configuration, camringd names its streams after the cameras' nodes."""
    if not isinstance(source, (str, os.PathLike)):
        return f"video{max(source, 0):d}"  # to OpenCV, -1 is any camera
    name = os.fspath(source)
    node = name.startswith("/dev/") and re.fullmatch(r"/dev/(video\d+)", os.path.realpath(name))
    return node[1] if node else name


def _loss_before(frame: Frame) -> str | None:
    if frame.missed is None:
        return "the daemon restarted or the stream changed"
    if frame.after_outage:
        return "the camera was offline or stalled"
    if frame.missed:
        return f"{frame.missed} missed; read faster, or raise the stream's slots"
    if frame.dropped:
        return f"{frame.dropped} dropped before the ring; `camring stat` says where"
    return None


def _fits(image: NDArray[Any], shape: tuple[int, ...]) -> bool:
    return image.shape == shape and image.dtype == np.uint8 and image.flags.carray


class VideoCapture:
    """Reads a stream as writable BGR images, each of them the caller's own."""

    def __init__(
        self,
        source: int | _stream.Name | None = None,
        apiPreference: int = 0,
        params: Sequence[int] = (),
        *,
        index: int | None = None,
        filename: _stream.Name | None = None,
        mode: _stream.Mode = "latest",
    ) -> None:
        self._mode = mode
        self._raises = False
        self._stream: _stream.Stream | None = None
        self._frame: Frame | None = None
        self._ahead = False  # get() took the frame, and grab() has yet to
        self._count = 0
        self._warned_at = -math.inf
        if (source, index, filename) != (None, None, None):
            self.open(source, apiPreference, params, index=index, filename=filename)

    def open(
        self,
        source: int | _stream.Name | None = None,
        apiPreference: int = 0,
        params: Sequence[int] = (),
        *,
        index: int | None = None,
        filename: _stream.Name | None = None,
    ) -> bool:
        sources = [name for name in (source, index, filename) if name is not None]
        if len(sources) != 1:
            raise TypeError("VideoCapture takes one source: a stream's name, or a camera's index")
        self.release()
        given = dict(zip(params[::2], params[1::2]))
        try:
            self._stream = _stream.open(
                _stream_name(sources[0]),
                mode=self._mode,
                holds=2,
                wait=given.get(_OPEN_TIMEOUT_MSEC, 0) / 1000,
                timeout=given.get(_READ_TIMEOUT_MSEC, _READ_TIMEOUT_SECONDS * 1000) / 1000 or None,
            )
        except OSError as error:
            self._report(error)
        return self.isOpened()

    def isOpened(self) -> bool:
        return self._stream is not None

    def release(self) -> None:
        stream, self._stream = self._stream, None
        self._frame, self._ahead, self._count = None, False, 0
        if stream:
            stream.close()

    def grab(self) -> bool:
        # In latest mode the frame that get() took may be stale by now.
        if not (self._ahead and self._mode == "every"):
            self._fetch()
        self._ahead = False
        self._count += self._frame is not None
        return self._frame is not None

    def retrieve(self, image: NDArray[Any] | None = None, flag: int = 0) -> tuple[bool, Any]:
        frame = self._frame
        if frame is None:
            return False, None
        shape = (frame.height, frame.width, 3)
        if image is None or not _fits(image, shape):
            image = np.empty(shape, np.uint8)
        _native.to_bgr(frame, frame._pixels, image)
        return True, image

    def read(self, image: NDArray[Any] | None = None) -> tuple[bool, Any]:
        return self.retrieve(image) if self.grab() else (False, None)

    def get(self, propId: int) -> float:
        """Waits for a frame if there has been none. Unknown properties are 0."""
        if self._stream is None:
            return 0.0
        known: dict[int, float] = {
            _POS_FRAMES: self._count,
            _FOURCC: int.from_bytes(b"BGR3", "little"),
            _FRAME_COUNT: -1,
            _FORMAT: getattr(sys.modules.get("cv2"), "CV_8UC3", _CV_8UC3),
            _CONVERT_RGB: 1,
            _BUFFERSIZE: 1,
            _READ_TIMEOUT_MSEC: (self._stream.timeout or 0) * 1000,
        }
        if self._frame is None and propId in (_FRAME_WIDTH, _FRAME_HEIGHT, _FPS):
            self._fetch()
            self._ahead = self._frame is not None
        frame = self._frame
        if frame is not None:
            known[_POS_MSEC] = frame.capture_ns / 1e6
            known.update({_FRAME_WIDTH: frame.width, _FRAME_HEIGHT: frame.height, _FPS: frame.fps})
        return float(known.get(propId, 0))

    def set(self, propId: int, value: float) -> bool:
        """The camera is shared, so only the time-out can change. True if the value is in force."""
        if self._stream is None:
            return False
        if propId == _READ_TIMEOUT_MSEC and value >= 0:
            self._stream.timeout = value / 1000 or None
            return True
        if value and self.get(propId) == value:
            return True
        _log.warning(
            "camring: VideoCapture.set(%s, %s) has no effect; "
            "sizes, rates and controls belong in camringd's configuration",
            propId,
            value,
        )
        return False

    def getBackendName(self) -> str:
        return "CAMRING"

    def getExceptionMode(self) -> bool:
        return self._raises

    def setExceptionMode(self, enable: bool) -> None:
        self._raises = enable

    def __enter__(self) -> VideoCapture:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _fetch(self) -> None:
        stream, self._frame = self._stream, None
        try:
            self._frame = next(stream, None) if stream else None
        except OSError as error:
            self._report(error)
        if self._frame is not None and self._mode == "every":
            self._warn_of_loss(self._frame)

    def _warn_of_loss(self, frame: Frame) -> None:
        loss = _loss_before(frame)
        if loss and time.monotonic() - self._warned_at >= _WARNING_GAP_SECONDS:
            self._warned_at = time.monotonic()
            _log.warning("camring: frames were lost after frame %d: %s", self._count, loss)

    def _report(self, error: OSError) -> None:
        if self._raises:
            raise error
        _log.warning("camring: %s", error.strerror)
