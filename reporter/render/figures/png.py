"""PNG files without the search for each row's best filter, which is most of what a library's encoder costs.

Charts are mostly flat colour, and compress about as well unfiltered.
"""

import struct
import zlib

import numpy as np


def encode(rgba: np.ndarray) -> bytes:
    height, width, _ = rgba.shape
    rows = np.zeros((height, 1 + 3 * width), np.uint8)
    for channel in range(3):
        rows[:, 1 + channel :: 3] = rgba[:, :, channel]
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.data, 1), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def unpack(png: bytes) -> tuple[int, int, bytes]:
    """The width, height and compressed rows of a file that `encode` made."""
    width, height = struct.unpack(">II", png[16:24])
    return width, height, png[41:-16]
