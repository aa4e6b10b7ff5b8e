# SPDX-License-Identifier: MIT
import os
import re
import shutil
import subprocess
import sys

import pytest
from harness import BUILD, PATIENCE, TOP, pattern, sanitizer_for

LIBRARY = BUILD / ".libs/libcamring.so"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
COMPILERS = {".c": ["cc", "-std=c99", *STRICT], ".cpp": ["c++", "-std=c++11", *STRICT]}
COMPILERS[".cu"] = ["nvcc", "-Werror", "all-warnings"]
NEEDS_GPU = pytest.mark.skipif(not os.path.exists("/dev/nvidiactl"), reason="there is no GPU")


def build(name, folder):
    source = TOP / "examples" / name
    if source.suffix == ".py":
        return [sys.executable, source]
    compiler = COMPILERS[source.suffix]
    if not shutil.which(compiler[0]):
        pytest.skip(f"{compiler[0]} is not installed")
    linking = [f"-L{LIBRARY.parent}", "-lcamring", "-o", folder / "example"]
    subprocess.run([*compiler, f"-I{TOP}/lib", source, *linking], check=True)
    loading = [f"LD_LIBRARY_PATH={LIBRARY.parent}:{os.environ.get('LD_LIBRARY_PATH', '')}"]
    return ["env", *loading, f"LD_PRELOAD={sanitizer_for(LIBRARY)}", folder / "example"]


@pytest.mark.parametrize(
    "name, line",
    [
        ("brightness.c", r"frame \d+: mean 127\.5"),
        ("brightness.py", r"frame \d+: mean 127\.5"),
        pytest.param("brightness.cu", r"frame \d+: mean 127\.5", marks=NEEDS_GPU),
        ("motion.cpp", r"frame \d+: \d+ bytes changed"),
        ("latency.py", r"front frame \d+: \d+\.\d\d ms old"),
    ],
)
def test_an_example_prints_its_frames_or_what_is_wrong(camringd, tmp_path, name, line):
    command = build(name, tmp_path)
    camringd(pattern("format = rgb8"))
    output = subprocess.check_output([*command, "front"], text=True, timeout=PATIENCE)
    assert re.fullmatch(f"({line}\n){{10}}", output)
    failed = subprocess.run([*command, "back"], capture_output=True, text=True)
    assert failed.returncode == 1 and "camring list" in failed.stderr


def test_the_cuda_example_builds(tmp_path):
    build("brightness.cu", tmp_path)
    assert b"add_bytes" in (tmp_path / "example").read_bytes()
