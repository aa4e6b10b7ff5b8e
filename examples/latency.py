# SPDX-License-Identifier: MIT
"""Prints how old frames are on arrival, for streams read side by side in one thread:

python3 latency.py front preview
"""

import asyncio
import sys
import time

import camring


async def watch(name: str) -> None:
    async with camring.open(name, timeout=10) as stream:
        for _ in range(10):
            frame = await stream.read_async()
            age_ms = (time.monotonic_ns() - frame.capture_ns) / 1e6
            print(f"{name} frame {frame.sequence}: {age_ms:.2f} ms old")


async def main() -> None:
    await asyncio.gather(*map(watch, sys.argv[1:] or ["front"]))


asyncio.run(main())
