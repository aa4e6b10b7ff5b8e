# SPDX-License-Identifier: MIT
"""Recording, RTP and ffmpeg, from the shell and through a restart of the daemon."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import BARS, BUILD, PATIENCE, Daemon, bars_of, pattern, sanitizer_for, wait_until

PLUGIN = BUILD / "lib/gstreamer/.libs/libgstcamring.so"
FPS, FRAMES = 50, 15
CAMERA = {"camera": "matrix = bt709", "size": "256x64", "fps": FPS}
ENCODE = "camringsrc stream=front ! queue ! videoconvert ! x264enc tune=zerolatency"

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


@pytest.fixture
def start():
    """Starts a program, which is killed if the test leaves it running."""
    started = []

    def start(*arguments, **options):
        started.append(subprocess.Popen(*arguments, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def gst_launch(start):
    if not PLUGIN.exists() or subprocess.call("gst-inspect-1.0 --exists x264enc", shell=True):
        pytest.skip("camringsrc is not built, or GStreamer's tools or x264enc are not installed")
    environment = {**os.environ, "LD_PRELOAD": sanitizer_for(PLUGIN)}
    environment["ASAN_OPTIONS"] = "detect_leaks=0"
    command = ["gst-launch-1.0", "-e", f"--gst-plugin-load={PLUGIN}"]
    return lambda pipeline: start(
        command + shlex.split(pipeline),
        env={**environment, "CAMRING_DIR": os.environ["CAMRING_DIR"]},
        stdout=subprocess.PIPE,
        text=True,
    )


def run_through_a_restart(camringd):
    """The second daemon mirrors the picture, so that its frames can be told apart."""

    def await_frames():
        wait_until(lambda: any(reader["received"] >= FRAMES for reader in camringd.readers()))

    await_frames()
    camringd(pattern(stream="format = nv12, slots = 50, flip = horizontal", **CAMERA))
    await_frames()


def interrupt(process):
    process.send_signal(signal.SIGINT)
    output = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 0, output
    return output


def assert_pictures(path):
    decode = ["ffmpeg", "-v", "error", "-i", path, "-vsync", "passthrough", "-pix_fmt", "rgb24"]
    raw = subprocess.check_output([*decode, "-f", "rawvideo", "-"])
    frames = np.frombuffer(raw, np.uint8).reshape(-1, 64, 256, 3)
    assert len(frames) >= 1.5 * FRAMES
    assert np.abs(bars_of(frames[0]) - 255 * BARS).max() <= 6
    assert np.abs(bars_of(frames[-1]) - 255 * BARS[::-1]).max() <= 6


def assert_rate(times):
    assert np.median(np.diff(np.unique(times))) == pytest.approx(1 / FPS, abs=0.002)


def assert_recording(path):
    assert_pictures(path)
    probe = [
        "ffprobe",
        "-v",
        "error",
        "-show_entries",
        "packet=pts_time",
        "-of",
        "default=nk=1:nw=1",
    ]
    assert_rate(np.array(subprocess.check_output([*probe, path]).split(), float))


@pytest.fixture
def front(tmp_path_factory, monkeypatch):
    with Daemon(tmp_path_factory, monkeypatch) as camringd:
        yield camringd(pattern(stream="format = nv12, slots = 50", **CAMERA))


def test_gst_launch_records(front, gst_launch, tmp_path):
    recorder = gst_launch(f"{ENCODE} ! matroskamux ! filesink location={tmp_path}/front.mkv")
    run_through_a_restart(front)
    assert "the stream restarted" in interrupt(recorder)
    assert_recording(tmp_path / "front.mkv")


def test_gst_launch_sends_rtp(front, gst_launch, tmp_path):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        with ThreadPoolExecutor() as pool:
            receiving = pool.submit(list, iter(lambda: receiver.recv(65536), b""))
            try:
                sender = gst_launch(
                    f"{ENCODE} ! rtph264pay config-interval=-1 timestamp-offset=0 "
                    f"! udpsink host=127.0.0.1 port={receiver.getsockname()[1]}"
                )
                run_through_a_restart(front)
                interrupt(sender)
            finally:
                receiver.sendto(b"", receiver.getsockname())
    packets = receiving.result()
    assert_rate([int.from_bytes(packet[4:8], "big") / 90000 for packet in packets])

    (tmp_path / "rtp").write_bytes(b"".join(len(p).to_bytes(2, "big") + p for p in packets))
    unpacker = gst_launch(
        f"filesrc location={tmp_path}/rtp "
        "! application/x-rtp-stream,media=video,encoding-name=H264,clock-rate=90000 "
        "! rtpstreamdepay ! rtph264depay ! video/x-h264,stream-format=byte-stream "
        f"! filesink location={tmp_path}/front.h264"
    )
    assert unpacker.wait(PATIENCE) == 0
    assert_pictures(tmp_path / "front.h264")


def test_ffmpeg_reads_cat(front, start, tmp_path):
    cat = start([BUILD / "camring", "cat", "front"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    encode = ["ffmpeg", "-v", "error", "-i", "-", "-c:v", "ffv1", tmp_path / "front.mkv"]
    ffmpeg = start(encode, stdin=cat.stdout)
    run_through_a_restart(front)
    cat.send_signal(signal.SIGINT)
    assert ffmpeg.wait(PATIENCE) == 0
    assert b"restart" in cat.stderr.read()
    assert_recording(tmp_path / "front.mkv")
