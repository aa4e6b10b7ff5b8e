# SPDX-License-Identifier: MIT
import pytest
from harness import Daemon


@pytest.fixture
def camringd(tmp_path_factory, monkeypatch):
    """Call it with an INI file's text to start the daemon."""
    with Daemon(tmp_path_factory, monkeypatch) as daemon:
        yield daemon


@pytest.fixture
def counter(camringd):
    """The stream "front", whose bytes all equal their frame's number, modulo 256."""
    return camringd.count()


@pytest.fixture
def silent(camringd):
    """The stream "front", whose camera sends a frame at each camringd.tell("send = good")."""
    camringd.plug("mode = GREY 64x48 200", "fill = counter", "silent = yes")
    return camringd(
        "[camera front]\ndevice = /dev/video0\ntriggered = yes\n[stream front]\nformat = gray8"
    )
