"""The kinds of file that hold one image's caption. A new form is a reader and a line in `READERS`."""

import re
from collections.abc import Callable

from msnn_gui.collection.captions.description import caption_of
from msnn_gui.collection.captions.xmp import read_xmp
from msnn_gui.collection.tables.records import as_text, json_values

_BOXES = re.compile(r"\d+( +[\d.e-]+){4,}\s*$", re.MULTILINE)  # YOLO keeps its boxes in a.txt
_JSON_KEYS = ("caption", "captions", "description", "text", "prompt", "alt", "tags", "keywords")


def _plain(text: str) -> str:
    return "" if _BOXES.match(text) else text


def _json(text: str) -> str:
    value = next(json_values(text), None)
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    fields = {key.casefold(): field for key, field in value.items()}
    return next(filter(None, (as_text(fields.get(key)) for key in _JSON_KEYS)), "")


def _xmp(text: str) -> str:
    return caption_of([read_xmp(text)])


# By extension, the most trusted first. A reader raises ValueError, with a reason for the user, on a damaged file.
READERS: dict[str, Callable[[str], str]] = {"caption": _plain, "txt": _plain, "json": _json, "xmp": _xmp}
