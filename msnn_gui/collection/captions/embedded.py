"""Captions inside an image file. Their result is cached: after a change here, raise the versions in reading.py."""

import re
from collections.abc import Iterator
from contextlib import suppress

from PIL import Image, IptcImagePlugin
from PIL.ExifTags import IFD, Base

from msnn_gui.collection.captions.description import Description, caption_of
from msnn_gui.collection.captions.xmp import read_xmp
from msnn_gui.collection.text import to_text

_GENERATOR_SETTINGS = re.compile(r"Negative prompt:|(?:^|\s)Steps: ?\d")
_MACHINE_NOTES = re.compile(r"[={}]|:.*;|^[!-~]*$")  # what phones and apps leave in the user's comment


def _generator(image: Image.Image, exif: Image.Exif) -> Description:
    comment = _user_comment(exif)
    parameters = _text(image.info.get("parameters")) or (comment if _GENERATOR_SETTINGS.search(comment) else "")
    return Description(text=_GENERATOR_SETTINGS.split(parameters)[0])


def _xmp(image: Image.Image, exif: Image.Exif) -> Description:
    packet = image.info.get("xmp")
    return read_xmp(_text(packet)) if packet else Description()


def _iptc(image: Image.Image, exif: Image.Exif) -> Description:
    fields = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]
    keywords = fields.get((2, 25)) or []
    return Description(
        _text(fields.get((2, 5)) or fields.get((2, 105))),
        _text(fields.get((2, 120))),
        tuple(map(_text, keywords if isinstance(keywords, list) else [keywords])),
    )


def _exif(image: Image.Image, exif: Image.Exif) -> Description:
    return Description(text=_latin_text(exif.get(Base.ImageDescription)))


def _windows(image: Image.Image, exif: Image.Exif) -> Description:
    tags = (Base.XPTitle, Base.XPComment, Base.XPSubject, Base.XPKeywords)
    title, comment, subject, keywords = (bytes(exif.get(tag, b"")).decode("utf-16-le", "ignore") for tag in tags)
    return Description(title, comment or subject, tuple(keywords.split(";")))


def _png(image: Image.Image, exif: Image.Exif) -> Description:
    return Description(_latin_text(image.info.get("Title")), _latin_text(image.info.get("Description")))


def _comment(image: Image.Image, exif: Image.Exif) -> Description:
    comment = _user_comment(exif).strip("\0 ")
    return Description(text="" if _MACHINE_NOTES.search(comment) or _GENERATOR_SETTINGS.search(comment) else comment)


READERS = (_generator, _xmp, _iptc, _exif, _windows, _png, _comment)  # the most trusted first


def embedded_caption(image: Image.Image, exif: Image.Exif) -> str:
    def descriptions() -> Iterator[Description]:
        for read in READERS:
            with suppress(Exception):  # one broken block of metadata costs neither the others nor the image
                yield read(image, exif)

    camera = [_text(exif.get(tag)).strip("\0 ") for tag in (Base.Make, Base.Model)]
    return caption_of(descriptions(), [*camera, " ".join(camera)])


def _text(value: object) -> str:
    return to_text(value.rstrip(b"\0")) if isinstance(value, bytes) else value if isinstance(value, str) else ""


def _latin_text(value: object) -> str:
    """Pillow reads as Latin-1 some fields that programs fill with UTF-8 or a local encoding."""
    with suppress(UnicodeEncodeError):
        value = value.encode("latin-1") if isinstance(value, str) else value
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
