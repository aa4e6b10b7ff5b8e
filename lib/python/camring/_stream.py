# SPDX-License-Identifier: MIT
from __future__ import annotations

import contextlib
import errno
import math
import os
import select
import time
from typing import TYPE_CHECKING, Generic, Literal, Tuple, TypeVar, Union

from . import _native
from ._frame import Frame

if TYPE_CHECKING:
    from typing_extensions import Self

Name = Union[str, "os.PathLike[str]"]
Mode = Literal["latest", "every"]
State = Literal["disconnected", "offline", "stalled", "streaming"]
Item = TypeVar("Item")

DEFAULT_HOLDS = 3
_SLICE_SECONDS = 0.1  # how soon an awaiting task notices close()


async def _await_news(descriptors: tuple[int, ...], timeout: float) -> None:
    """Waits on those with no news yet, since a set needs a frame from each."""
    import asyncio  # takes longer to import than the rest of this package

    poller = select.poll()
    for fd in descriptors:
        poller.register(fd, select.POLLIN)
    quiet = set(descriptors).difference(fd for fd, _ in poller.poll(0))
    if not quiet:
        return
    loop = asyncio.get_running_loop()
    woken = asyncio.Event()
    with contextlib.ExitStack() as stack:
        stack.callback(loop.call_later(timeout, woken.set).cancel)
        # A loop has one callback for each descriptor, and other tasks may wait on these too.
        for fd in map(os.dup, quiet):
            stack.callback(os.close, fd)
            loop.add_reader(fd, woken.set)
            stack.callback(loop.remove_reader, fd)
        await woken.wait()


class _Source(Generic[Item]):
    """What a stream and a set of streams share.

    A forked child attaches anew, so any call may find that the daemon is away.
    """

    def __init__(
        self,
        names: tuple[Name, ...],
        mode: Mode,
        holds: int,
        wait: float,
        timeout: float | None,
        cuda_device: int,
        tolerance: float,
    ) -> None:
        if mode not in ("latest", "every"):
            raise ValueError(f"mode is 'latest' or 'every', not {mode!r}")
        if not 0 <= tolerance <= 3600:
            raise ValueError(f"tolerance is from 0 to 3600 seconds, not {tolerance!r}")
        if cuda_device < 0:
            raise ValueError(f"cuda_device is 0 or more, not {cuda_device!r}")
        self.timeout = timeout
        self._names = tuple(os.fspath(name) for name in names)
        encoded = tuple(map(os.fsencode, names))
        self._reader = _native.Reader(
            encoded, mode == "every", holds, round(tolerance * 1e9), cuda_device
        )
        self._reader.attach(None if wait is True else wait)

    def _take(self, timeout: float | None) -> Item:
        raise NotImplementedError

    def _take_frames(self, timeout: float | None) -> tuple[Frame, ...]:
        try:
            return self._reader.take(Frame, timeout)
        except FileNotFoundError as error:
            raise TimeoutError(errno.ETIMEDOUT, error.strerror) from None

    def _states(self) -> tuple[State, ...]:
        try:
            return self._reader.states()
        except FileNotFoundError:
            return tuple("disconnected" for _ in self._names)

    def read(self, timeout: float | None = None) -> Item:
        """Waits for what comes next. Raises TimeoutError after `timeout` or `self.timeout`."""
        return self._take(self.timeout if timeout is None else timeout)

    async def read_async(self, timeout: float | None = None) -> Item:
        """As read(), for asyncio. Cancelling it loses no frame."""
        import asyncio

        timeout = self.timeout if timeout is None else timeout
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while True:
            await asyncio.sleep(0)  # a reader that never has to wait must not starve other tasks
            try:
                return self._take(0)
            except TimeoutError:
                left = deadline - time.monotonic()
                if not left > 0:
                    raise
            try:
                await _await_news(self._reader.descriptors(), min(left, _SLICE_SECONDS))
            except FileNotFoundError:
                await asyncio.sleep(min(left, _SLICE_SECONDS))

    def close(self) -> None:
        """Ends loops over this, from any thread. Frames and arrays stay valid."""
        self._reader.close()

    @property
    def closed(self) -> bool:
        return self._reader.closed

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        try:
            return self._take(self.timeout)
        except ValueError:
            if self.closed:
                raise StopIteration from None
            raise

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Item:
        try:
            return await self.read_async()
        except ValueError:
            if self.closed:
                raise StopAsyncIteration from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("a stream cannot be pickled; pass its name, and open it there")

    def __repr__(self) -> str:
        names = ", ".join(map(repr, self._names))
        return f"<camring.{type(self).__name__} {names}{', closed' if self.closed else ''}>"


class Stream(_Source[Frame]):
    """The frames of one stream, from camring.open()."""

    def _take(self, timeout: float | None) -> Frame:
        return self._take_frames(timeout)[0]

    @property
    def name(self) -> str:
        return self._names[0]

    @property
    def state(self) -> State:
        return self._states()[0]

    def fileno(self) -> int:
        """For select and other event loops. When it is readable, call read(timeout=0)."""
        return self._reader.descriptors()[0]


class StreamSet(_Source[Tuple[Frame, ...]]):
    """Tuples of frames that were captured together, from camring.pair()."""

    def _take(self, timeout: float | None) -> tuple[Frame, ...]:
        try:
            return self._take_frames(timeout)
        except TimeoutError as error:
            error.strerror = self._explain_silence()
            raise

    def _explain_silence(self) -> str:
        for name, state in zip(self._names, self._states()):
            if state != "streaming":
                return f"no frame came in time: '{name}' is {state}; `camring stat` says why"
        return "no frames within the tolerance of each other came in time"

    @property
    def names(self) -> tuple[str, ...]:
        return self._names

    @property
    def states(self) -> tuple[State, ...]:
        return self._states()


def open(
    name: Name,
    *,
    mode: Mode = "latest",
    holds: int = DEFAULT_HOLDS,
    wait: float = 0,
    timeout: float | None = None,
    cuda_device: int = 0,
) -> Stream:
    """Attaches to a stream, by its name or the path of its socket.

    mode: "latest" skips to the newest frame; "every" gives each in turn.
    holds: how many frames may be in use at once without a copy. Further ones come as copies.
    wait: seconds to wait for a stream that is not there yet; True waits for good.
    timeout: seconds without a frame after which reading raises TimeoutError.
    cuda_device: the GPU on which frame.cuda shows a stream in host memory.
    """
    return Stream((name,), mode, holds, wait, timeout, cuda_device, 0)


def pair(
    *names: Name,
    tolerance: float,
    mode: Mode = "latest",
    holds: int = DEFAULT_HOLDS,
    wait: float = 0,
    timeout: float | None = None,
    cuda_device: int = 0,
) -> StreamSet:
    """Attaches to several streams, to read frames captured within `tolerance` seconds.

    The other options are those of open(), and apply to each stream.
    """
    return StreamSet(names, mode, holds, wait, timeout, cuda_device, tolerance)
