"""Putting an XMP packet inside the bytes of a JPEG, PNG or TIFF file. The pixels' bytes stay as they are."""

import struct
import zlib
from collections.abc import Callable

EXTENSIONS = ("jpg", "jpeg", "jpe", "jfif", "png", "tif", "tiff", "dng")  # Lightroom ignores sidecars beside these

_JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_PNG_XMP = b"XML:com.adobe.xmp\0"
_TIFF_XMP = 700


def embedded(data: bytes, packet: bytes) -> bytes | None:
    """None where the file is of another kind, is malformed, or has no room for the packet."""
    write = next((write for start, write in _WRITERS.items() if data.startswith(start)), None)
    try:
        return write(data, packet) if write else None
    except struct.error:
        return None


def _jpeg(data: bytes, packet: bytes) -> bytes | None:
    """The packet follows the JFIF and EXIF segments, as the XMP specification asks."""
    segment = b"\xff\xe1" + struct.pack(">H", 2 + len(_JPEG_XMP) + len(packet)) + _JPEG_XMP + packet
    leading: list[bytes] = []
    others: list[bytes] = []
    position = 2
    while (marker := struct.unpack_from(">H", data, position)[0]) != 0xFFDA:
        if marker >> 8 != 0xFF:
            return None
        end = position + 2 + struct.unpack_from(">H", data, position + 2)[0]
        part, position = data[position:end], end
        if marker == 0xFFE1 and part.startswith(_JPEG_XMP, 4):
            if any(other.startswith(b"MPF\0", 4) for other in others):
                return None  # the offsets of its further pictures count these bytes
        else:
            is_leading = not others and (marker == 0xFFE0 or part.startswith(b"Exif\0", 4))
            (leading if is_leading else others).append(part)
    return b"".join([data[:2], *leading, segment, *others, data[position:]])


def _png(data: bytes, packet: bytes) -> bytes:
    body = b"iTXt" + _PNG_XMP + bytes(4) + packet
    chunks, position, kind = [], 8, b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, position)
        chunk, position = data[position : position + 12 + length], position + 12 + length
        if not (kind in (b"iTXt", b"tEXt", b"zTXt") and chunk.startswith(_PNG_XMP, 8)):
            chunks.append(chunk)
    chunks.insert(1, struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body)))
    return b"".join([data[:8], *chunks, data[position:]])


def _tiff(data: bytes, packet: bytes) -> bytes:
    """A new first directory goes at the end, so that no offset in the file moves."""
    order = "<" if data.startswith(b"II") else ">"
    (first,) = struct.unpack_from(order + "I", data, 4)
    (count,) = struct.unpack_from(order + "H", data, first)
    *entries, following = struct.unpack_from("12s" * count + "4s", data, first + 2)
    data, packet = data + bytes(len(data) % 2), packet + b" " * (len(packet) % 2)
    by_tag = {struct.unpack_from(order + "H", entry)[0]: entry for entry in entries}
    by_tag[_TIFF_XMP] = struct.pack(order + "HHII", _TIFF_XMP, 1, len(packet), len(data))
    directory = [struct.pack(order + "H", len(by_tag)), *(by_tag[tag] for tag in sorted(by_tag)), following]
    return b"".join([data[:4], struct.pack(order + "I", len(data) + len(packet)), data[8:], packet, *directory])


_WRITERS: dict[bytes, Callable[[bytes, bytes], bytes | None]] = {
    b"\xff\xd8\xff": _jpeg,
    b"\x89PNG": _png,
    b"II*\0": _tiff,
    b"MM\0*": _tiff,
}
