# SPDX-License-Identifier: MIT
"""Prints the mean sample of ten frames: python3 brightness.py front"""

import sys
from itertools import islice

import camring

with camring.open(sys.argv[1] if sys.argv[1:] else "front", timeout=10) as stream:
    for frame in islice(stream, 10):
        print(f"frame {frame.sequence}: mean {frame.array.mean():.1f}")
