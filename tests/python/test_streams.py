# SPDX-License-Identifier: MIT
"""Opening, waiting, threads, signals, asyncio and pairing."""

import asyncio
import pickle
import select
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import camring
import pytest
from harness import PATIENCE, number_of, pattern, wait_until


def test_a_missing_stream_names_the_remedy(camringd):
    with pytest.raises(FileNotFoundError, match="frnot.*camring list"):
        camring.open("frnot", wait=0.06)


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("", {}, "a stream's name is"),
        ("a\0b", {}, "null"),
        ("front", {"mode": "all"}, "'latest' or 'every'"),
        ("front", {"holds": 32}, "from 0 to 31"),
        ("front", {"holds": -1}, "from 0 to 31"),
        ("front", {"wait": -1}, "0 or more seconds"),
        ("front", {"wait": float("nan")}, "0 or more seconds"),
    ],
)
def test_bad_options_are_refused(camringd, name, options, message):
    with pytest.raises(ValueError, match=message):
        camring.open(name, **options)


def test_a_reader_can_start_before_the_daemon(camringd):
    with ThreadPoolExecutor() as pool:
        opening = pool.submit(camring.open, camringd.folder / "front", wait=PATIENCE)
        camringd(pattern())
        assert opening.result().read(PATIENCE).format == "rgb8"


def test_every_takes_each_frame_and_latest_counts_what_it_skips(silent):
    every, latest = camring.open("front", mode="every"), camring.open("front")
    numbers = []
    for _ in range(3):
        silent.tell("send = good")
        numbers.append(number_of(every.read(PATIENCE).array))
    frame = latest.read(PATIENCE)
    assert numbers == [0, 1, 2]
    assert (number_of(frame.array), frame.missed) == (2, 2)


def test_a_loop_rides_through_a_restart_with_another_size(camringd):
    camringd(pattern())
    stream = camring.open("front", timeout=PATIENCE)
    old = stream.read().array
    pixels = old.copy()
    assert stream.state == "streaming"
    camringd.stop()
    assert stream.state == "disconnected"
    camringd(pattern(size="64x32"))
    frame = next(stream)
    assert (frame.array.shape, frame.missed) == ((32, 64, 3), None)
    assert (old == pixels).all()


def test_the_frame_after_a_replug_says_so(counter):
    stream = camring.open("front", timeout=PATIENCE)
    assert not stream.read().after_outage
    camera = counter.folder / ".cameras/video0"
    camera.rename(camera.with_name("away"))
    wait_until(lambda: stream.state == "offline")
    camera.with_name("away").rename(camera)
    assert stream.read().after_outage


def test_time_outs(silent):
    stream = camring.open("front", timeout=0.01)
    for attempt in (stream.read, stream.__next__, lambda: asyncio.run(stream.read_async())):
        with pytest.raises(TimeoutError):
            attempt()
    silent.tell("send = good")
    assert select.select([stream], [], [], PATIENCE)[0]
    assert stream.read(PATIENCE).missed == 0


def test_streams_and_frames_refuse_to_be_pickled(counter):
    stream = camring.open("front")
    for thing in (stream, stream.read(PATIENCE)):
        with pytest.raises(TypeError, match="cannot be pickled"):
            pickle.dumps(thing)


def test_other_threads_run_use_and_close_a_stream_that_waits(silent):
    stream, frames = camring.open("front"), []
    thread = threading.Thread(target=frames.extend, args=(stream,), daemon=True)
    thread.start()
    silent.tell("send = good")
    wait_until(lambda: frames)
    assert stream.state == "streaming"
    stream.close()
    thread.join(PATIENCE)
    assert not thread.is_alive() and number_of(frames[0].array) == 0
    with pytest.raises(ValueError, match="closed"):
        stream.read()


def test_threads_share_out_a_streams_frames(counter):
    stream = camring.open("front", mode="every", holds=2, timeout=PATIENCE)
    with ThreadPoolExecutor(6) as pool:
        frames = list(pool.map(lambda _: stream.read(), range(200)))
    assert len({frame.sequence for frame in frames}) == 200
    assert all(number_of(frame.array) == frame.driver_sequence % 256 for frame in frames)


@pytest.mark.parametrize(
    "waiting, status",
    [
        ("list(stream)", -signal.SIGINT),
        ("camring.open('absent', wait=True)", -signal.SIGINT),
        ("import asyncio; asyncio.run(stream.read_async())", -signal.SIGINT),
        ("signal.signal(2, lambda *_: stream.close()); list(stream)", 0),
    ],
)
def test_ctrl_c_ends_a_wait(silent, waiting, status):
    program = f"""
import camring, signal, threading
signal.signal(2, signal.default_int_handler)
stream = camring.open("front")
threading.Timer(0.2, signal.raise_signal, [2]).start()
{waiting}
"""
    ended = subprocess.run([sys.executable, "-c", program], timeout=PATIENCE, capture_output=True)
    assert ended.returncode == status, ended.stderr


def test_asyncio_runs_other_tasks_and_cancelling_loses_nothing(silent):
    async def main():
        async with camring.open("front", mode="every", timeout=PATIENCE) as stream:
            tasks = [asyncio.ensure_future(stream.read_async()) for _ in range(3)]
            await asyncio.sleep(0.02)
            tasks.pop().cancel()
            silent.tell("send = good\nsend = good\nsend = good")
            frames = await asyncio.gather(*tasks)
            async for frame in stream:
                frames.append(frame)
                asyncio.get_running_loop().call_later(0.02, stream.close)
        return sorted(number_of(frame.array) for frame in frames)

    assert asyncio.run(main()) == [0, 1, 2]


@pytest.fixture
def stereo(camringd):
    camringd.plug("mode = GREY 64x48 100", "lossless = yes", "phase_us = 0")
    camringd.plug("mode = GREY 32x24 50", "lossless = yes", "phase_us = 200", number=1)
    return camringd(
        "".join(
            f"[camera {name}]\ndevice = /dev/video{number}\n[stream {name}]\ncamera = {name}\n"
            for number, name in enumerate(["left", "right"])
        )
    )


def test_pairs_were_captured_together(stereo):
    async def take_some(pairs):
        return [await pairs.read_async() for _ in range(5)]

    with camring.pair("left", "right", tolerance=0.001, mode="every", timeout=PATIENCE) as pairs:
        taken = [next(pairs) for _ in range(5)] + asyncio.run(take_some(pairs))
        assert pairs.states == ("streaming", "streaming")
    for left, right in taken:
        assert (left.width, right.width) == (64, 32)
        assert abs(left.capture_ns - right.capture_ns) <= 1_000_000
    assert any(left.unpaired for left, _ in taken)


def test_a_time_out_names_what_is_away(camringd):
    camringd.plug("mode = GREY 64x48 100")
    camringd(
        "[camera a]\ndevice = /dev/video0\n[stream left]\ncamera = a\n"
        "[camera b]\ndevice = /dev/video1\n[stream gone]\ncamera = b"
    )
    with pytest.raises(TimeoutError, match="'gone' is offline"):
        camring.pair("left", "gone", tolerance=0.01).read(0.05)
    stream = camring.open("gone")
    with pytest.raises(TimeoutError, match="the stream is offline"):
        stream.read(0)
    camringd.stop()
    with pytest.raises(TimeoutError, match="start camringd"):
        stream.read(0.05)


def test_bad_sets_are_refused(stereo):
    with pytest.raises(FileNotFoundError, match="middle"):
        camring.pair("left", "middle", tolerance=0.001)
    with pytest.raises(TimeoutError, match="tolerance"):
        camring.pair("left", "right", tolerance=0).read(0.05)
    with pytest.raises(ValueError, match="1 to 16"):
        camring.pair(tolerance=0.001)
    with pytest.raises(ValueError, match="tolerance"):
        camring.pair("left", "right", tolerance=-1)
