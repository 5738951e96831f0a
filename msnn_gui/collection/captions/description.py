"""The title, description and keywords that photo software keeps."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msnn_gui.collection.text import joined, tidy

_BOILERPLATE = re.compile(
    r"""
      (?-i:[A-Z ]*DIGITAL\ (STILL\ )?CAMERA) | digital\ (still\ ?)?(camera|image) | (olympus|sanyo)\ digital\ camera
    | sony\ dsc | samsung(\ camera\ pictures|\ csc)? | <[^<>]{0,40}(samsung|digimax|kenox)[^<>]{0,40}>
    | default | untitled | no\ description | my\ beautiful\ picture | picture | camera | screenshot | exif_jpeg_\w+
    | (created\ with\ (the\ )?gimp | processed\ with\ vsco | file\ written\ by\ adobe | lead\ technologies).*
    | dcim[\\/].* | (img|dsc[nf]?|pict|p|dji|gopr|pxl)[_-]?[\d_]{4,}(\.\w+)? | [0-9a-f]{24,}
    | cof|dav|sdr|hdr|rhdr|mde|nor|ptr|rbt|oznor|bst|btf|fbt|smart|mmexport\d+ | [\s?.*_\ufffd\x00-\x1f-]*
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Description(NamedTuple):
    title: str = ""
    text: str = ""
    keywords: tuple[str, ...] = ()


def caption_of(descriptions: Iterable[Description], camera: Iterable[str] = ()) -> str:
    """Each field comes from the first description that has it. What a `camera` writes by itself does not count."""
    own_names = {name.casefold() for name in camera}

    def meant(text: str) -> str:
        text = tidy(text)
        return "" if text.casefold() in own_names or _BOILERPLATE.fullmatch(text) else text

    title = text = keywords = ""
    for description in descriptions:
        title = title or meant(description.title)
        text = text or meant(description.text)
        keywords = keywords or ", ".join(dict.fromkeys(filter(None, map(tidy, description.keywords))))
    return joined([title, text, keywords])
