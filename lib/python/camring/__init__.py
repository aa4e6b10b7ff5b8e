# SPDX-License-Identifier: MIT
"""Reads camringd's camera streams without a copy.

>>> for frame in camring.open("front"):
...     print(frame.sequence, frame.array.shape)
"""

import os as _os

from . import _native
from ._capture import VideoCapture
from ._dlpack import CudaArray
from ._frame import Frame
from ._stream import Stream, StreamSet, open, pair

__all__ = ["CudaArray", "Frame", "Stream", "StreamSet", "VideoCapture", "open", "pair"]
__version__ = _native.VERSION

_os.register_at_fork(
    before=_native.before_fork,
    after_in_parent=_native.after_fork_in_parent,
    after_in_child=_native.after_fork_in_child,
)
