# SPDX-License-Identifier: MIT
"""Whatever a program does with an array, it neither changes nor crashes."""

import asyncio
import ctypes
import gc
import multiprocessing
import os
import threading

import camring
import numpy as np
import pytest
from harness import PATIENCE, number_of, wait_until

fork = multiprocessing.get_context("fork")
needs_dlpack = pytest.mark.skipif(not hasattr(np, "from_dlpack"), reason="NumPy lacks DLPack")


def cycle_slots():
    """Lets the daemon write every slot that it may, several times."""
    with camring.open("front", timeout=PATIENCE) as stream:
        start = stream.read().sequence
        while stream.read().sequence < start + 60:
            pass


def test_a_plain_loop_copies_nothing(counter):
    stream = camring.open("front", holds=2, timeout=PATIENCE)
    for _, frame in zip(range(20), stream):
        array = frame.array
        assert number_of(array) == frame.driver_sequence % 256
        assert not frame.copied


def test_kept_arrays_never_change_and_become_copies(counter):
    kept, copied = [], []
    with camring.open("front", holds=3, timeout=PATIENCE) as stream:
        for _, frame in zip(range(40), stream):
            kept.append((frame.array[::2], frame.driver_sequence % 256))
            copied.append(frame.copied)
    del stream, frame
    cycle_slots()
    counter.stop()
    assert copied == [False] * 3 + [True] * 37
    assert all(number_of(array) == number for array, number in kept)
    assert not any(array.flags.writeable for array, _ in kept)


@needs_dlpack
def test_a_hold_returns_with_its_last_user(counter):
    stream = camring.open("front", holds=1, timeout=PATIENCE)
    for user in (
        lambda f: f.array[1:],
        lambda f: f.planes,
        lambda f: f.__dlpack__(),
        np.from_dlpack,
    ):
        with stream.read() as frame:
            assert not frame.copied
            using = user(frame)
        assert stream.read().copied
        del using
    assert not stream.read().copied


def test_everything_is_given_back(counter):
    gc.collect()  # or an earlier test's stream could be closed on the way
    descriptors = len(os.listdir("/proc/self/fd"))
    stream = camring.open("front")
    array = stream.read(PATIENCE).array
    stream.close()
    assert len(counter.readers()) == 1
    del array
    camring.open("front").read(PATIENCE)
    wait_until(lambda: not counter.readers())
    assert len(os.listdir("/proc/self/fd")) == descriptors


@needs_dlpack
@pytest.mark.parametrize("holds", [0, 1])
def test_a_consumer_that_writes_to_its_tensor_harms_nobody(counter, holds):
    frame = camring.open("front", holds=holds).read(PATIENCE)
    number = number_of(frame.array)
    tensor = np.from_dlpack(frame)
    ctypes.memset(tensor.ctypes.data, number ^ 1, 64)
    assert number_of(tensor[0]) == number ^ 1
    assert number_of(frame.array) == number_of(np.from_dlpack(frame)) == number
    del frame
    cycle_slots()
    assert number_of(tensor[1:]) == number


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy lacks DLPack 1")
def test_dlpack_honours_copy(counter):
    frame = camring.open("front").read(PATIENCE)
    shared, own = np.from_dlpack(frame, copy=False), np.from_dlpack(frame, copy=True)
    assert np.shares_memory(shared, frame.array) and not shared.flags.writeable
    assert np.array_equal(own, shared) and not np.shares_memory(own, shared)
    with pytest.raises(BufferError):
        frame.__dlpack__(dl_device=(4, 0))


@needs_dlpack
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("busy", [False, True])
def test_a_forked_child_keeps_its_arrays_and_reads_for_itself(counter, busy):
    stream = camring.open("front", timeout=PATIENCE)
    frame = stream.read()
    arrays, number = [frame.array, np.from_dlpack(frame)], number_of(frame.array)
    del frame
    thread = threading.Thread(target=lambda: busy and all(stream))
    thread.start()
    go = fork.Event()

    def child():
        assert go.wait(PATIENCE)
        assert [number_of(array) for array in arrays] == [number, number]
        arrays.clear()
        frame = stream.read()
        assert number_of(frame.array) == frame.driver_sequence % 256

    process = fork.Process(target=child)
    process.start()
    arrays.clear()
    for _ in range(60):
        stream.read()
    stream.close()
    thread.join()
    if not busy:
        wait_until(lambda: not counter.readers())
    go.set()
    process.join()
    assert process.exitcode == 0


def test_a_forked_child_waits_for_a_daemon_that_is_away(counter):
    stream = camring.open("front")
    counter.stop()
    waiting = fork.Event()

    def child():
        assert stream.state == "disconnected"
        with pytest.raises(TimeoutError, match="no daemon serves"):
            asyncio.run(stream.read_async(0.01))
        waiting.set()
        assert stream.read(PATIENCE).width == 64

    process = fork.Process(target=child)
    process.start()
    assert waiting.wait(PATIENCE)
    counter.count()
    process.join()
    assert process.exitcode == 0


def test_a_forked_child_leaves_its_parents_frames_pinned(counter):
    stream = camring.open("front", timeout=PATIENCE)
    frame = stream.read()
    process = fork.Process(target=lambda: (frame.release(), stream.close()))
    process.start()
    process.join()
    cycle_slots()
    assert process.exitcode == 0
    assert number_of(frame.array) == frame.driver_sequence % 256
    assert stream.read().sequence > frame.sequence
