# SPDX-License-Identifier: MIT
"""`camring convert` against the real OpenCV and matplotlib.

Tolerances are in 8-bit levels. OpenCV works on floats here, so that its own rounding is left out.
It places a warp's samples to a 32nd of a pixel, so warps are compared on a picture with soft edges.
"""

import os
import subprocess
from pathlib import Path

import cv2
import matplotlib
import numpy as np
import pytest

CAMRING = Path(os.environ.get("CAMRING_BUILD_DIR", ".")).resolve() / "camring"
WIDTH, HEIGHT = 203, 117
CAMERA = np.array([[160.0, 0, 99.3], [0, 165.0, 60.1], [0, 0, 1]])
NOISE = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
SOFT = cv2.normalize(cv2.GaussianBlur(NOISE, (0, 0), 3), None, 0, 255, cv2.NORM_MINMAX)
PAD = (114, 20, 250)


def convert(picture, shape, camera=None, **keys):
    """Matrices go in as NumPy prints them."""
    name = "rgb8" if picture.ndim == 3 else f"gray{8 * picture.itemsize}"
    camera = {"format": name, "size": f"{picture.shape[1]}x{picture.shape[0]}", **(camera or {})}
    command = [CAMRING, "convert", "-", "-"]
    for option, settings in ("-i", camera), ("-o", keys):
        for key, value in settings.items():
            command += [option, f"{key}={value}"]
    frame = subprocess.run(command, input=picture.tobytes(), stdout=subprocess.PIPE, check=True)
    dtype = np.float32 if keys.get("format", "").endswith("32f") else np.uint8
    return np.frombuffer(frame.stdout, dtype).reshape(shape)


def assert_agrees(picture, expected, tolerance, camera=None, **keys):
    got = convert(picture, expected.shape, camera, **keys)
    worst = np.abs(got - np.clip(expected.astype(float), 0, 255)).max()
    print(f"worst error {worst:.2f}")
    assert worst <= tolerance


@pytest.mark.parametrize("size", [(64, 48), (101, 39), (406, 234), (333, 150), (29, 9)])
@pytest.mark.parametrize("name", ["linear", "cubic", "area"])
def test_resize(name, size):
    method = getattr(cv2, f"INTER_{name.upper()}")
    if name == "area" and size[0] > WIDTH:
        method = cv2.INTER_LINEAR
    expected = cv2.resize(NOISE.astype(np.float32), size, interpolation=method)
    assert_agrees(NOISE, expected, 0.6, size=f"{size[0]}x{size[1]}", interpolation=name)


@pytest.mark.parametrize("size", [(29, 13), (609, 351), (101, 39)])
def test_nearest(size):
    expected = cv2.resize(NOISE, size, interpolation=cv2.INTER_NEAREST_EXACT)
    assert_agrees(NOISE, expected, 0, size=f"{size[0]}x{size[1]}", interpolation="nearest")


def test_flip_and_rotate():
    expected = cv2.rotate(cv2.flip(NOISE, 1), cv2.ROTATE_90_CLOCKWISE)
    assert_agrees(NOISE, expected, 0, flip="horizontal", rotate=90)


def test_letterboxed_tensor():
    mean, std = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    small = cv2.resize(NOISE.astype(np.float32), (96, 55))
    boxed = cv2.copyMakeBorder(small, 20, 21, 0, 0, cv2.BORDER_CONSTANT, value=PAD)
    expected = ((boxed / 255 - mean) / std).transpose(2, 0, 1)
    keys = {"format": "rgb32f", "layout": "chw", "size": "96x96", "fit": "letterbox", "pad": PAD}
    got = convert(NOISE, expected.shape, mean=mean, std=std, interpolation="linear", **keys)
    np.testing.assert_allclose(got, expected, atol=1e-3)


def assert_warp_agrees(warp, camera=None, **keys):
    """The rim gets more room: there the picture fades into the padding within one pixel."""
    expected = warp(SOFT.astype(np.float32))
    got = convert(SOFT, expected.shape, camera, interpolation="linear", pad=PAD, **keys)
    error = np.abs(got - expected).max(axis=2)
    inside = warp(np.zeros(SOFT.shape, np.float32))[..., 0] == 0
    rim = cv2.morphologyEx(inside.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((5, 5))) > 0
    rim[[0, -1], :] = rim[:, [0, -1]] = True
    print(f"worst error {error[~rim].max():.2f}, on the rim {error.max():.2f}")
    assert error[~rim].max() <= 1
    assert error.max() <= 5


def test_affine():
    matrix = cv2.getRotationMatrix2D((90, 50), 25, 0.9)
    assert_warp_agrees(
        lambda picture: cv2.warpAffine(picture, matrix, (WIDTH, HEIGHT), borderValue=PAD),
        affine=matrix,
    )


def test_perspective():
    corners = np.float32([[0, 0], [202, 0], [202, 116], [0, 116]])
    moved = np.float32([[30, 12], [180, -9], [215, 110], [-8, 99]])
    matrix = cv2.getPerspectiveTransform(corners, moved)
    assert_warp_agrees(
        lambda picture: cv2.warpPerspective(picture, matrix, (WIDTH, HEIGHT), borderValue=PAD),
        perspective=matrix,
    )


@pytest.mark.parametrize(
    ("model", "coefficients"),
    [
        ("plumb_bob", [-0.3, 0.1, 0.004, -0.006, -0.02]),
        ("pinhole", [0.25, -0.05, 0.01, 0.002]),
        ("pinhole", [0.4, 0.1, -0.004, 0.006, 0.02, 0.6, 0.15, 0.03, 0.01, -0.02, 0.015, 0.01]),
        ("fisheye", [0.08, -0.04, 0.02, -0.005]),
    ],
)
def test_undistort(model, coefficients):
    distortion = np.array([coefficients])
    module = cv2.fisheye if model == "fisheye" else cv2
    maps = module.initUndistortRectifyMap(
        CAMERA, distortion, np.eye(3), CAMERA, (WIDTH, HEIGHT), cv2.CV_32FC1
    )
    assert_warp_agrees(
        lambda picture: cv2.remap(picture, *maps, cv2.INTER_LINEAR, borderValue=PAD),
        {"intrinsics": CAMERA, "distortion": distortion, "distortion_model": model},
        undistort="yes",
    )


@pytest.mark.parametrize("radius", [1, 2, 8])
def test_box(radius):
    expected = cv2.blur(NOISE.astype(np.float32), (2 * radius + 1,) * 2)
    assert_agrees(NOISE, expected, 0.6, filter="box", filter_radius=radius)


@pytest.mark.parametrize(("radius", "scale"), [(1, 1), (1, 0.25), (2, 0.02), (3, 0.002)])
def test_sobel(radius, scale):
    across, down = (
        cv2.Sobel(NOISE, cv2.CV_32F, dx, 1 - dx, ksize=2 * radius + 1, scale=scale) for dx in (1, 0)
    )
    keys = {"filter": "sobel", "filter_radius": radius, "filter_scale": scale}
    assert_agrees(NOISE, np.hypot(across, down), 0.6, **keys)


@pytest.mark.parametrize("suffix", ["", "_r"])
@pytest.mark.parametrize("name", ["viridis", "inferno", "magma", "plasma", "turbo", "gray"])
def test_colormap(name, suffix):
    levels = np.arange(256, dtype=np.uint8).reshape(4, 64)
    expected = 255 * matplotlib.colormaps[name + suffix](levels.astype(int))[..., :3]
    assert_agrees(levels, expected, 0.51, colormap=name + suffix)
