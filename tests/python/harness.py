# SPDX-License-Identifier: MIT
"""The built camringd, found through $CAMRING_BUILD_DIR, and the pictures that it gives."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import numpy as np

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CAMRING_BUILD_DIR", TOP / "build")).resolve()
PATIENCE = 20

# The pattern's bars, as R, G, B from 0 to 1.
BARS = np.array([[not bar & 2, not bar & 4, not bar & 1] for bar in range(8)], float)


def bars_of(image):
    """The pixel in the middle of each bar, above the part that moves."""
    return image[2, (2 * np.arange(8) + 1) * image.shape[1] // 16].astype(float)


def pattern(camera="", stream="", size="128x48", fps=100):
    """A configuration; commas between keys stand for line breaks."""
    text = f"[camera front], device = pattern:bars, size = {size}, fps = {fps}, {camera}, "
    return (text + f"[stream front], {stream}").replace(", ", "\n")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def sanitizer_for(library):
    """What a program must preload to use a library that was built with AddressSanitizer."""
    linked = subprocess.check_output(["ldd", library], text=True)
    return " ".join(re.findall(r"/\S*libasan\S*", linked))


def number_of(array):
    """Of a frame of the counter."""
    assert array.min() == array.max()
    return int(array.flat[0])


class Daemon:
    def __init__(self, tmp_path_factory, monkeypatch):
        self.folder = folder = tmp_path_factory.mktemp("d")  # short, for the sockets' sake
        monkeypatch.setenv("CAMRING_DIR", str(folder))
        self.backend = "cpu"
        self.process = None
        self.environment = {"CAMRING_DIR": str(folder), "NOTIFY_SOCKET": str(folder / ".notify")}
        self.notices = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.notices.bind(self.environment["NOTIFY_SOCKET"])
        self.notices.settimeout(0.05)

    def __call__(self, ini):
        self.stop()
        (self.folder / ".ini").write_text(f"[daemon]\nbackend = {self.backend}\n{ini}\n")
        with open(self.folder / ".log", "w") as log:
            self.process = subprocess.Popen(
                [BUILD / "camringd", "-c", self.folder / ".ini"],
                env={**os.environ, **self.environment},
                stderr=log,
            )
        wait_until(self._is_ready)
        return self

    def _is_ready(self):
        assert self.process.poll() is None, (self.folder / ".log").read_text()
        try:
            return b"READY=1" in self.notices.recv(4096)
        except socket.timeout:
            return False

    def plug(self, *lines, number=0):
        cameras = self.folder / ".cameras"
        cameras.mkdir(exist_ok=True)
        (cameras / f"video{number}").write_text("".join(line + "\n" for line in lines))
        fake = str(BUILD / "tests/fake-camera/.libs/fake-camera.so")
        self.environment["LD_PRELOAD"] = f"{sanitizer_for(fake)} {fake}"
        self.environment["FAKE_CAMERA_DIR"] = str(cameras)

    def tell(self, line, number=0):
        with open(self.folder / ".cameras" / f"video{number}", "a") as camera:
            camera.write(line + "\n")

    def count(self, keys=""):
        self.plug("mode = GREY 64x48 500", "fill = counter")
        return self(f"[camera front]\ndevice = /dev/video0\n[stream front]\nformat = gray8\n{keys}")

    def readers(self, stream="front"):
        text = subprocess.check_output([BUILD / "camring", "stat", "--json", stream])
        return json.loads(text)[0]["readers"]

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGKILL)
            self.process.wait()
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()
        self.notices.close()
