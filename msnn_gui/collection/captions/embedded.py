"""Metadata inside an image file. It is cached: after a change here, raise the versions in images/reading.py."""

import re
from contextlib import suppress
from typing import Any

from PIL import Image, IptcImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from msnn_gui.collection.captions.description import Metadata, camera_name, merged
from msnn_gui.collection.captions.prompts import SETTINGS, prompt_in
from msnn_gui.collection.captions.xmp import read_xmp
from msnn_gui.collection.text import to_text

# What phones, encoders and apps leave in a comment.
_MACHINE_NOTES = re.compile(
    r"""[={}\x00-\x08\x0e-\x1f]|:.*;|^[!-~]*$|\bv?\d+\.\d|\b(jpe?g|ijg|encoder|codec|library|quality|software|systems|inc)\b|©|\(c\)
    |^(created|generated|compressed|optimi[sz]ed|converted|resized|cropped|edited|processed|made|scanned)
      \ (with|by|on|using)
    |^(copyright|creator|software|file\ source)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def _generator(image: Image.Image, exif: Image.Exif) -> Metadata:
    comment = _user_comment(exif)
    texts = [_text(image.info.get(key)) for key in ("parameters", "prompt", "invokeai_metadata", "sd-metadata")]
    texts += [comment] * bool(SETTINGS.search(comment) or comment.startswith("{"))
    tags = (_latin_text(exif.get(tag)).partition(":") for tag in (Base.Model, Base.Make, Base.ImageDescription))
    texts += [graph for key, _, graph in tags if key.lower() == "prompt"]  # where WebP has no place for text
    return {"description": next(filter(None, map(prompt_in, texts)), "")}


def _xmp(image: Image.Image, exif: Image.Exif) -> Metadata:
    return read_xmp(packet) if (packet := _packet(image)) else {}


def _iptc(image: Image.Image, exif: Image.Exif) -> Metadata:
    fields = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]

    def texts(number: int) -> list[str]:
        value = fields.get((2, number), b"")
        return [_text(item) for item in (value if isinstance(value, list) else [value])]

    numbers = {"description": 120, "creator": 80, "rights": 116, "city": 90, "country": 101}
    said: Metadata = {name: "; ".join(texts(number)) for name, number in numbers.items()}
    return said | {"title": texts(5)[0] or texts(105)[0], "keywords": texts(25), "dated": texts(55)[0]}


def _exif(image: Image.Image, exif: Image.Exif) -> Metadata:
    tags = {"note": Base.ImageDescription, "creator": Base.Artist, "rights": Base.Copyright}
    said: Metadata = {name: _latin_text(exif.get(tag)) for name, tag in tags.items()}
    make, model = (text if "{" not in (text := _latin_text(exif.get(tag))) else "" for tag in (Base.Make, Base.Model))
    return said | {"camera": camera_name(make, model), "make": make, "rating": _number(exif.get(Base.Rating))}


def _exposure(image: Image.Image, exif: Image.Exif) -> Metadata:
    tags = exif.get_ifd(IFD.Exif)
    taken = _text(tags.get(Base.DateTimeOriginal) or exif.get(Base.DateTimeOriginal)).strip("\0 ")
    return {
        "taken": taken or _text(tags.get(Base.DateTimeDigitized)),
        "lens": _latin_text(tags.get(Base.LensModel)),
        "iso": _number(tags.get(Base.ISOSpeedRatings) or None),
        "focal length": _number(tags.get(Base.FocalLength) or None),
    }


def _position(image: Image.Image, exif: Image.Exif) -> Metadata:
    gps = exif.get_ifd(IFD.GPSInfo)

    def degrees(size: int, side: int) -> str:
        parts = gps[size] if isinstance(gps[size], tuple) else [gps[size]]
        total = sum(float(part) / 60**n for n, part in enumerate(parts) if n == 0 or part == part)  # 0/0 seconds
        return _number(-abs(total) if _text(gps.get(side)).startswith(("S", "W")) else total)

    if GPS.GPSLatitude not in gps:
        return {}
    return {
        "latitude": degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef),
        "longitude": degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef),
    }


def _windows(image: Image.Image, exif: Image.Exif) -> Metadata:
    tags = (Base.XPTitle, Base.XPComment, Base.XPSubject, Base.XPKeywords)
    title, comment, subject, keywords = (bytes(exif.get(tag, b"")).decode("utf-16-le", "ignore") for tag in tags)
    return {"title": title, "description": comment or subject, "keywords": keywords.split(";")}


def _png(image: Image.Image, exif: Image.Exif) -> Metadata:
    keys = {"title": "Title", "description": "Description", "creator": "Author", "dated": "Creation Time"}
    return {name: _latin_text(image.info.get(key)) for name, key in keys.items()}


def _comment(image: Image.Image, exif: Image.Exif) -> Metadata:
    comments = (_user_comment(exif), _text(image.info.get("comment")), _latin_text(image.info.get("Comment")))
    meant = (text for text in comments if not _MACHINE_NOTES.search(text.strip("\0 \n")) and not SETTINGS.search(text))
    return {"comment": next(meant, "")}


READERS = (_generator, _exposure, _xmp, _iptc, _exif, _position, _windows, _png, _comment)  # the most trusted first


def embedded_metadata(image: Image.Image, exif: Image.Exif) -> tuple[Metadata, str]:
    """All that the image says of itself, and its XMP packet. The image must still be open."""
    found = []
    for read in READERS:
        with suppress(Exception):  # one broken block of metadata costs neither the others nor the image
            found.append(read(image, exif))
    return merged(found), _packet(image)


def _packet(image: Image.Image) -> str:
    return _text(image.info.get("xmp"))


def _number(value: Any) -> str:
    value = value[0] if isinstance(value, tuple) else value
    return "" if value is None or value != value else f"{float(value):.10g}"


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return to_text(value) if (value := value.rstrip(b"\0")) else ""
    return value if isinstance(value, str) else ""


def _latin_text(value: object) -> str:
    """Pillow reads as Latin-1 some fields that programs fill with UTF-8 or a local encoding."""
    with suppress(UnicodeEncodeError):
        value = value.encode("latin-1") if isinstance(value, str) and not value.isascii() else value
    return _text(value)


def _user_comment(exif: Image.Exif) -> str:
    value = exif.get_ifd(IFD.Exif).get(Base.UserComment)
    if not isinstance(value, bytes):
        return _text(value)
    code, body = value[:8], value[8:]
    if code != b"UNICODE\0":
        return _text(body if code.startswith((b"ASCII", b"JIS", b"\0")) else value)
    # Writers disagree on the byte order. Spaces and Latin letters give it away; otherwise it is the file's.
    lead = body[::2].count(0) - body[1::2].count(0) or (exif.endian == ">")
    return body.decode("utf-16-be" if lead > 0 else "utf-16-le", "ignore").lstrip("\ufeff")
