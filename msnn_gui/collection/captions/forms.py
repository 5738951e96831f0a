"""The kinds of file that describe one image. A new form is a reader and a line in `READERS`."""

import re
from collections.abc import Callable

from msnn_gui.collection.captions.description import ONE_TEXT, Metadata, camera_name
from msnn_gui.collection.captions.prompts import prompt_in, without_json
from msnn_gui.collection.captions.xmp import read_xmp
from msnn_gui.collection.fields.dates import timestamp_in
from msnn_gui.collection.tables.headings import BLANKS, is_about_other, is_file_heading, meaning_of, plain_heading
from msnn_gui.collection.tables.records import Listed, flattened, json_values

_BOXES = re.compile(r"\d+( +[\d.e-]+){4,}\s*$", re.MULTILINE)  # YOLO keeps its boxes in a.txt
_MOST_EXTRAS = 40  # ExifTool writes hundreds
_LONGEST_EXTRA = 2000  # LabelMe keeps the whole image in one


def _plain(text: str) -> Metadata:
    return {"caption": "" if _BOXES.match(text) else prompt_in(text) if "Sampler: " in text else text}


def _json(text: str) -> Metadata:
    value = next(json_values(text), None)
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    if not isinstance(value, dict):
        return {"caption": value} if isinstance(value, str) else {}
    while len(value) == 1 and isinstance(inner := next(iter(value.values())), dict):
        value = inner
    flat = {key: cell for key, cell in flattened(value).items() if cell not in BLANKS}
    said: Metadata = {}
    for key, cell in sorted(flat.items(), key=lambda item: item[0].count(".")):
        name = meaning_of(key) or meaning_of(_without_group(key))
        if name in ("keywords", "people"):
            said.setdefault(name, re.split("\n" if isinstance(cell, Listed) else "[,;]", cell))
        elif name in ("taken", "dated"):
            said.setdefault(name, stamp.text if (stamp := timestamp_in(cell)) else cell)
        elif name and name != "position":
            said.setdefault(name, str(cell))
        elif "." not in key and len(said) < _MOST_EXTRAS and len(cell) < _LONGEST_EXTRA and not is_file_heading(key):
            said[key] = cell.split("\n") if isinstance(cell, Listed) and key not in ONE_TEXT else str(cell)
    return _completed(said, {plain_heading(key): cell for key, cell in flat.items()}, text)


def _without_group(key: str) -> str:
    """A text may lie at any depth, unless it is about something else."""
    return "" if is_about_other(key) else key.rpartition(".")[2]


def _completed(said: Metadata, by_heading: dict[str, str], text: str) -> Metadata:
    if "make" in by_heading:
        said.setdefault("camera", camera_name(by_heading["make"], by_heading.get("model", "")))
    for name in ("latitude", "longitude"):
        if name in said and by_heading.get(f"gps {name} ref", "").startswith(("S", "W")) and said[name][-1].isdigit():
            said[name] = "-" + said[name].lstrip("-")
    if "class_type" in text:
        said["caption"] = without_json(text)
    return said


# By extension, the most trusted first. A reader raises ValueError, with a reason for the user, on a damaged file.
READERS: dict[str, Callable[[str], Metadata]] = {"caption": _plain, "txt": _plain, "json": _json, "xmp": read_xmp}
