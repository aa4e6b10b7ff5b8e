# SPDX-License-Identifier: MIT
"""Shapes, types and values of every kind of stream."""

import camring
import numpy as np
import pytest
from harness import BARS, PATIENCE, bars_of, pattern

W, H = 128, 48


def first_frame():
    return camring.open("front").read(PATIENCE)


def test_every_colour_format_has_its_shape_type_and_values(camringd):
    depths = {"8": ("u1", 255), "16": ("u2", 65535), "16f": ("f2", 1), "32f": ("f4", 1)}
    opaque = np.c_[BARS, np.ones(8)]
    orders = {"rgb": BARS, "bgr": BARS[:, ::-1], "rgba": opaque, "bgra": opaque[:, [2, 1, 0, 3]]}
    orders["gray"] = BARS @ [[0.299], [0.587], [0.114]]
    ini = pattern("format = rgb8")
    for order, expected in orders.items():
        keys = [(depth, layout) for depth in depths for layout in ("hwc", "chw")]
        sections = [f"[stream {d}{at}]\nformat = {order}{d}\nlayout = {at}" for d, at in keys]
        camringd("\n".join([ini, *sections]))
        for depth, layout in keys:
            frame = camring.open(depth + layout).read(PATIENCE)
            array, channels, (dtype, white) = frame.array, expected.shape[1], depths[depth]
            assert (frame.format, frame.layout, array.dtype) == (order + depth, layout, dtype)
            if layout == "chw":
                assert array.shape == (channels, H, W)
                array = array.transpose(1, 2, 0)
            else:
                assert array.shape == ((H, W, channels) if channels > 1 else (H, W))
            assert np.abs(bars_of(array).reshape(8, -1) / white - expected).max() < 0.004
            if hasattr(np, "from_dlpack"):
                assert np.array_equal(np.from_dlpack(frame), frame.array)


@pytest.mark.parametrize(
    "name, size, stride, shape, dtype, planes",
    [
        ("yuyv", "128x48", 0, (H, W, 2), "u1", [(H, W, 2)]),
        ("uyvy", "128x48", 320, (H, W, 2), "u1", [(H, W, 2)]),
        ("nv12", "128x48", 0, (72, W), "u1", [(H, W), (24, 64, 2)]),
        ("nv21", "128x48", 192, (72, W), "u1", [(H, W), (24, 64, 2)]),
        ("nv16", "128x48", 0, (96, W), "u1", [(H, W), (H, 64, 2)]),
        ("p010", "128x48", 0, (72, W), "u2", [(H, W), (24, 64, 2)]),
        ("i420", "128x48", 0, (72, W), "u1", [(H, W), (24, 64), (24, 64)]),
        ("yv12", "128x48", 192, (72, W), "u1", [(H, W), (24, 64), (24, 64)]),
        ("i422", "128x48", 0, (96, W), "u1", [(H, W), (H, 64), (H, 64)]),
        ("i420", "17x5", 0, (139,), "u1", [(5, 17), (3, 9), (3, 9)]),
        ("nv12", "16x5", 0, (128,), "u1", [(5, 16), (3, 8, 2)]),
        ("rgb8", "17x5", 64, (5, 17, 3), "u1", [(5, 17, 3)]),
        ("bgrx8", "128x48", 0, (H, W, 4), "u1", [(H, W, 4)]),
        ("rgb565", "128x48", 0, (H, W), "u2", [(H, W)]),
        ("z16", "128x48", 0, (H, W), "u2", [(H, W)]),
        ("xyz32f", "128x48", 0, (H, W, 3), "f4", [(H, W, 3)]),
        ("flow32f", "128x48", 0, (H, W, 2), "f4", [(H, W, 2)]),
        ("bayer-rggb10", "128x48", 0, (H, W), "u2", [(H, W)]),
        ("bayer-rggb10p", "128x48", 0, (H, 160), "u1", [(H, 160)]),
    ],
)
def test_native_frames_give_the_cameras_samples(camringd, name, size, stride, shape, dtype, planes):
    random = np.random.RandomState(1)
    samples = [random.randint(0, 256, plane).astype(dtype) for plane in planes]
    with open(camringd.folder / ".clip", "wb") as clip:
        for index, plane in enumerate(samples):
            row_bytes = stride // 2 if index and len(planes) == 3 else stride
            clip.writelines(row.tobytes().ljust(row_bytes, b"\xee") for row in plane)
    padding = f"stride = {stride}" if stride else ""
    camringd(
        f"[camera front]\ndevice = file:.clip\nformat = {name}\nsize = {size}\n{padding}\n"
        "[stream front]\nformat = native"
    )
    frame = first_frame()
    assert (frame.array.shape, frame.array.dtype) == (shape, dtype)
    assert frame.array.tobytes() == b"".join(plane.tobytes() for plane in samples)
    assert len(frame.planes) == len(samples)
    for plane, expected in zip(frame.planes, samples):
        assert np.array_equal(plane, expected)
    assert not any(array.flags.writeable for array in (frame.array, *frame.planes))


def test_compressed_frames_are_their_bytes(camringd):
    headers = "ffd8 ffc0 000b 08 0030 0040 01 011100 ffda 0008 01 0100 003f00"
    jpeg = bytes.fromhex(headers) + bytes(range(200)) + b"\xff\xd9"
    (camringd.folder / ".jpeg").write_bytes(jpeg)
    camringd.plug("mode = MJPG 64x48 100", f"frames = {camringd.folder}/.jpeg")
    camringd("[camera front]\ndevice = /dev/video0\n[stream front]\nformat = native")
    frame = first_frame()
    assert (frame.format, frame.array.tobytes()) == ("mjpeg", jpeg)


def test_the_array_is_a_view_that_cannot_be_made_writable(camringd):
    camringd(pattern())
    frame = first_frame()
    array = np.asarray(frame)
    assert np.shares_memory(array, frame.array) and not frame.copied
    with open("/proc/self/maps") as maps:
        spans = [line.split()[0].split("-") for line in maps if " r--s " in line]
    assert any(int(low, 16) <= array.ctypes.data < int(high, 16) for low, high in spans)
    with pytest.raises(ValueError):
        array[0, 0] = 0
    with pytest.raises(ValueError):
        array.flags.writeable = True
    assert np.array(frame).flags.writeable
    assert np.asarray(frame, np.float32).dtype == np.float32


def test_a_frame_describes_itself_after_its_release(camringd):
    camringd(pattern("matrix = bt709", "format = nv12"))
    with first_frame() as frame:
        pass
    assert (frame.width, frame.height, frame.size, frame.fps) == (W, H, W * 72, 100)
    assert (frame.matrix, frame.range, frame.bits) == ("bt709", "limited", 8)
    assert frame.fields == "progressive"
    assert 0 < frame.capture_ns <= frame.dequeue_ns <= frame.publish_ns
    assert repr(frame) == f"<camring.Frame {frame.sequence}: nv12 128x48>"
    with pytest.raises(ValueError, match="released"):
        _ = frame.array


def test_geometry_leads_back_to_the_sensor(camringd):
    lens = "intrinsics = 100,100,63.5,23.5, distortion = -0.25,0.125,0,0,0"
    camringd(pattern(lens, "crop = 16,8,64x32, size = 32x16"))
    with first_frame() as frame:
        pass
    assert np.allclose(frame.intrinsics, [[50, 0, 23.5], [0, 50, 7.5], [0, 0, 1]])
    assert frame.distortion.tolist() == [-0.25, 0.125, 0, 0, 0] and not frame.fisheye
    assert np.allclose(frame.to_sensor([[0, 0, 31, 15]]), [[16.5, 8.5, 78.5, 38.5]])
    assert frame.to_sensor(np.empty((0, 4))).shape == (0, 4)
    with pytest.raises(ValueError, match="x, y pairs"):
        frame.to_sensor([1, 2, 3])
    camringd(pattern(stream="rotate = 90"))
    assert np.allclose(first_frame().to_sensor([2, 10, 7, 20]), [10, 40, 20, 45])
    camringd(pattern())
    assert first_frame().intrinsics is None and first_frame().distortion is None
