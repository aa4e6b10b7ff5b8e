# SPDX-License-Identifier: MIT
"""camring.VideoCapture, as a script written for OpenCV uses it."""

import subprocess

import camring
import numpy as np
import pytest
from harness import BARS, BUILD, PATIENCE, bars_of, pattern

WIDTH, HEIGHT, FPS, READ_TIMEOUT_MSEC = 3, 4, 5, 54


def assert_bars(stream):
    ok, image = camring.VideoCapture(stream).read()
    assert ok and image.dtype == np.uint8 and image.flags.carray
    assert np.abs(bars_of(image) - 255 * BARS[:, ::-1]).max() <= 2, stream


def test_converted_streams_give_bgr(camringd):
    formats = "rgb8 bgr8 rgba8 bgra8 rgb16 bgra16f rgb32f yuyv uyvy nv12 i420 yv12".split()
    streams = {name: f"format = {name}" for name in formats}
    streams["chw"] = "format = bgr8\nlayout = chw"
    streams["tensor"] = "format = bgr16f\nlayout = chw\nmean = 0.4,0.5,0.6\nstd = 0.2,0.3,0.4"
    streams["signed"] = "format = rgba32f\npixel_range = -1,1"
    sections = [f"[stream {name}]\n{keys}" for name, keys in streams.items()]
    camringd("\n".join([pattern("matrix = bt709", size="1042x16"), *sections]))
    for name in streams:
        assert_bars(name)


@pytest.mark.parametrize("width", [1, 31, 67, 1091])
def test_every_pixel_of_every_layout_is_right(camringd, width):
    picture = np.random.RandomState(width).randint(0, 256, (3, width, 3)).astype(np.uint8)
    picture.tofile(camringd.folder / ".clip")
    streams = {
        f"{name}-{layout}": f"format = {name}\nlayout = {layout}"
        for name in "rgb8 bgra8 bgr16 rgba16 rgb16f bgra32f".split()
        for layout in ("hwc", "chw")
    }
    camera = f"[camera a]\ndevice = file:.clip\nformat = bgr8\nsize = {width}x3\nfps = 200"
    camringd("\n".join([camera, *(f"[stream {name}]\n{keys}" for name, keys in streams.items())]))
    for name in streams:
        assert np.array_equal(camring.VideoCapture(name).read()[1], picture), name


@pytest.mark.parametrize(
    "keys",
    [
        "format=yvyu",
        "format=vyuy range=full",
        "format=nv21 matrix=bt2020",
        "format=nv61",
        "format=i422",
        "format=p010 matrix=bt709",
        "format=rgb565",
        "format=bgrx8",
        "format=rgb8 range=limited",
        "format=gray8",
        "format=gray10p",
        "format=gray12 shift=4",
        "format=gray16",
    ],
)
def test_native_streams_match_the_daemons_own_conversion(camringd, keys):
    keys = [*keys.split(), "size=36x10"]
    inputs = [word for key in keys for word in ("-i", key)]
    clip, bgr = camringd.folder / ".clip", camringd.folder / ".bgr"
    frame_bytes = {"nv21": 540, "p010": 1080, "bgrx8": 1440, "rgb8": 1080, "gray8": 360}
    frame_bytes["gray10p"] = 450
    noise = np.random.RandomState(1).bytes(frame_bytes.get(keys[0][7:], 720))
    clip.write_bytes(noise)
    subprocess.run(
        [BUILD / "camring", "convert", *inputs, "-o", "format=bgr8", clip, bgr], check=True
    )
    camringd("\n".join(["[camera a]\ndevice=file:.clip", *keys, "[stream front]\nformat=native"]))
    _, image = camring.VideoCapture("front").read()
    assert np.abs(image.ravel() - np.fromfile(bgr, np.uint8).astype(int)).max() <= 1


def test_a_format_without_colours_is_refused_with_the_remedy(camringd):
    camringd(pattern("format = bayer-rggb8", "format = native"))
    with pytest.raises(ValueError, match="bayer-rggb8.*format = bgr8"):
        camring.VideoCapture("front").read()


def test_images_are_the_callers_own(counter):
    capture = camring.VideoCapture("front")
    images = [capture.read()[1] for _ in range(10)]
    for number, image in enumerate(images):
        image[:] = number
    assert [image.max() for image in images] == list(range(10))
    assert capture.read(images[0])[1] is images[0]
    assert capture.read(np.empty((2, 2)))[1].shape == (48, 64, 3)


@pytest.mark.parametrize("source", [0, "/dev/video0", "video0"])
def test_the_usual_script_runs(camringd, caplog, source):
    camringd(pattern().replace("stream front", "stream video0"))
    capture = camring.VideoCapture(source, 200)
    assert capture.isOpened()
    assert [capture.get(name) for name in (WIDTH, HEIGHT, FPS, 9999)] == [128, 48, 100, 0]
    assert capture.set(WIDTH, 128) and not caplog.text
    assert not capture.set(WIDTH, 640) and "configuration" in caplog.text
    assert capture.grab() and capture.retrieve()[1].shape == (48, 128, 3)
    capture.release()
    assert not capture.isOpened() and capture.read() == (False, None)


def test_failures_are_false_and_logged(silent, caplog):
    assert not camring.VideoCapture("absent").isOpened()
    assert "no daemon serves" in caplog.text
    capture = camring.VideoCapture("front", 0, [READ_TIMEOUT_MSEC, 10])
    assert capture.read() == (False, None) and "no frame" in caplog.text
    capture.setExceptionMode(True)
    with pytest.raises(TimeoutError):
        capture.read()


def test_asking_for_the_size_loses_no_frame(silent):
    capture = camring.VideoCapture("front", 0, [READ_TIMEOUT_MSEC, PATIENCE * 1000], mode="every")
    silent.tell("send = good\nsend = good")
    assert capture.get(WIDTH) == 64
    assert [capture.read()[1].max() for _ in range(2)] == [0, 1]


def test_a_loss_is_logged_where_every_frame_was_asked_for(counter, caplog):
    newest, every = (camring.VideoCapture("front", mode=mode) for mode in ("latest", "every"))
    for _ in range(20):
        assert newest.read()[0]
    assert not caplog.text
    assert every.read()[0] and "raise the stream's slots" in caplog.text


def test_opencvs_keywords_name_the_source(camringd):
    camringd(pattern() + "\n[stream video2]")
    assert camring.VideoCapture(index=2).isOpened()
    capture = camring.VideoCapture()
    assert capture.open(filename="front") and capture.read()[0]
    with pytest.raises(TypeError, match="one source"):
        capture.open()
