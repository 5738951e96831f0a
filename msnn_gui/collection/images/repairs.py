"""Mend, in memory, the flaws that viewers put up with and Pillow's decoders do not.

Pillow's own switch for truncated files would also turn any undecodable file into a black picture, without a word.
"""

import zlib

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def repaired(data: bytes) -> bytes:
    if data.startswith(b"\xff\xd8"):
        return _jpeg_with_an_end(data)
    if data.startswith(_PNG_SIGNATURE):
        return _png_without_broken_notes(data)
    if data[4:12] == b"ftypavif":
        return _avif_with_one_property_map(data)
    return data


def _jpeg_with_an_end(jpeg: bytes) -> bytes:
    """With an end marker, a file that is cut short gives the pixels that it has."""
    if jpeg.endswith(b"\xff\xd9"):
        return jpeg
    # A progressive file may be cut inside the table or the header that starts one of its scans.
    last = max(jpeg.rfind(marker, -1000) for marker in (b"\xff\xc4", b"\xff\xda"))
    is_cut_there = last > 0 and last + 2 + max(3, _number(jpeg, last + 2, 2)) > len(jpeg)
    return (jpeg[:last] if is_cut_there else jpeg) + b"\xff\xd9"


def _png_without_broken_notes(png: bytes) -> bytes:
    """Drop the optional chunks before the pixels whose checksums are wrong."""
    kept = [_PNG_SIGNATURE]
    at = len(_PNG_SIGNATURE)
    while png[at + 4 : at + 8].isalpha() and png[at + 4 : at + 8] != b"IDAT":
        chunk = png[at : at + 12 + _number(png, at)]
        if chunk[4:5].isupper() or zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:]):
            kept.append(chunk)
        at += len(chunk)
    return png if sum(map(len, kept)) == at else b"".join([*kept, png[at:]])


def _avif_with_one_property_map(avif: bytes) -> bytes:
    """Early encoders gave the alpha plane an `ipma` box of its own, which libavif refuses. Join the two."""
    first = avif.find(b"ipma", 0, 4096) - 4
    second = first + _number(avif, first)
    if first < 0 or second == first or avif[second + 4 : second + 12] != avif[first + 4 : first + 12]:
        return avif
    end = second + _number(avif, second)
    count = _number(avif, first + 12) + _number(avif, second + 12)
    joined = avif[first + 4 : first + 12] + count.to_bytes(4) + avif[first + 16 : second] + avif[second + 16 : end]
    return avif[:first] + (end - first).to_bytes(4) + joined + bytes(16) + avif[end:]  # later offsets stay true


def _number(data: bytes, at: int, length: int = 4) -> int:
    return int.from_bytes(data[at : at + length])
