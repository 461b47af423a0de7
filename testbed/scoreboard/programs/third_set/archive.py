"""archive.py THREADS: threads compress frames with zlib, which gives up the GIL."""

import os
import random
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

frame = bytes(random.choices(range(16), k=1 << 19))


def compress(_):
    while True:
        zlib.compress(frame)
        os.write(1, b"1\n")


threads = int(sys.argv[1])
with ThreadPoolExecutor(threads) as pool:
    list(pool.map(compress, range(threads)))
