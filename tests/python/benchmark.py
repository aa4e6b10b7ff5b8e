# SPDX-License-Identifier: MIT
"""Times reading from Python. `make bench` runs it."""

import statistics
import time

import camring
import pytest
from harness import PATIENCE, pattern

BATCH = 200


def report(name, nanoseconds):
    print(f"{name:<50}{statistics.median(nanoseconds) / 1000:9.2f} us")


def time_ready_frames(action):
    """Lets frames pile up in the history, and then takes them all without waiting."""
    samples = []
    for _ in range(7):
        with camring.open("front", mode="every") as stream, camring.open("front") as watcher:
            start = stream.read(PATIENCE).sequence
            while watcher.read(PATIENCE).sequence <= start + BATCH:
                pass
            before = time.thread_time_ns()
            for _ in range(BATCH):
                action(stream)
            samples.append((time.thread_time_ns() - before) / BATCH)
    return samples


def test_taking_a_ready_frame(camringd):
    camringd(pattern(stream="slots = 256", size="320x240", fps=1000))
    print()
    report("take and release", time_ready_frames(lambda stream: stream.read(0).release()))
    report("take, view as an array and release", time_ready_frames(lambda s: next(s).array))


@pytest.mark.parametrize("size", ["320x240", "1366x768", "1920x1080", "7680x4320"])
def test_bgr_images(camringd, size):
    def time_calls(call):
        for _ in range(15):
            before = time.thread_time_ns()
            call()
            yield time.thread_time_ns() - before

    print()
    for name in ("bgr8", "rgb8", "nv12"):
        camringd(pattern(stream=f"format = {name}", size=size, fps=5))
        with camring.VideoCapture("front") as capture:
            assert capture.grab()
            report(f"{size} {name}: VideoCapture.retrieve()", time_calls(capture.retrieve))
        if name == "rgb8":
            array = camring.open("front").read(PATIENCE).array
            report(f"{size} rgb8: NumPy's copy", time_calls(array.copy))
            report(f"{size} rgb8: NumPy's reversed copy", time_calls(array[..., ::-1].copy))
