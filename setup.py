# SPDX-License-Identifier: MIT
"""The Python package. It compiles libcamring's sources in, so it needs no installed library."""

import os
import re
from glob import glob
from pathlib import Path

from setuptools import Extension, setup  # type: ignore[import-untyped,unused-ignore]

VERSION = re.findall(r"AC_INIT\(\[camring\], \[(.+?)\]", Path("configure.ac").read_text())[0]
FOLDERS = ["lib/common", "lib/ring", "lib/reader", "lib/python/native"]
# For VideoCapture's conversion to BGR.
KERNELS = {
    "plan": ["colour", "sides"],
    "cpu": "band byte-sampler composer keeper packing plain sampler scratch source".split(),
}

# Not the compiler that built Python, which may be older than GCC 16.
os.environ.setdefault("CC", "gcc")

native = Extension(
    "camring._native",
    sources=[
        *(c for at in FOLDERS for c in sorted(glob(f"{at}/*.c"))),
        *(f"kernels/{at}/{name}.c" for at, names in KERNELS.items() for name in names),
    ],
    depends=sorted(glob("lib/**/*.h", recursive=True) + glob("kernels/**/*.h", recursive=True)),
    include_dirs=["lib", "kernels"],
    define_macros=[("_GNU_SOURCE", "1"), ("PACKAGE_VERSION", f'"{VERSION}"')],
    extra_compile_args=[
        "-std=gnu23",
        "-fzero-init-padding-bits=all",
        "-O2",
        "-g1",
        "-fvisibility=hidden",
    ],
    extra_link_args=["-pthread", "-Wl,--version-script=lib/python/native/exports.map"],
    libraries=["dl", "m"],
)

setup(
    name="camring",
    version=VERSION,
    description="Reads camringd's camera streams without a copy",
    long_description=Path("docs/python.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.8",
    install_requires=["numpy>=1.17"],
    package_dir={"": "lib/python"},
    packages=["camring"],
    package_data={"camring": ["py.typed", "*.pyi"]},
    ext_modules=[native],
    zip_safe=False,
    options={"build": {"build_base": "build-python"}},  # build/ is the Autotools'
)
