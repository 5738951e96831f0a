"""Captions in a file beside each image. A new form is a reader and a line in `READERS`."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from msnn_gui.collection.captions.description import caption_of
from msnn_gui.collection.captions.xmp import read_xmp
from msnn_gui.collection.formats import extension, without_extension
from msnn_gui.collection.limits import MAX_SIDECAR_BYTES
from msnn_gui.collection.matching import folded
from msnn_gui.collection.model import Unmatched
from msnn_gui.collection.records import as_text, json_values
from msnn_gui.collection.text import BadFile, read_limited, tidy, to_text
from msnn_gui.collection.walk import Listing
from msnn_gui.progress import Progress

_BOXES = re.compile(r"\d+( +[\d.e-]+){4,}\s*$", re.MULTILINE)  # YOLO keeps its boxes in a.txt
_JSON_KEYS = ("caption", "captions", "description", "text", "prompt", "alt", "tags", "keywords")
_TAKEOUT_LENGTH = 46
_TAKEOUT_NAME = re.compile(r"(.*?)(?:-edited|-bearbeitet|-modifié|-editado)?(\(\d+\))?(\.[^.]*)?", re.DOTALL)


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


@dataclass
class Sidecars:
    captions: dict[int, tuple[str, str]] = field(default_factory=dict)  # image: caption and the extension it came from
    claimed: set[str] = field(default_factory=set)  # the files that belong to an image
    problems: list[Unmatched] = field(default_factory=list)


def read_sidecars(listing: Listing, files: Sequence[str], progress: Progress) -> Sidecars:
    found = Sidecars()
    texts = {folded(file): file for file in sorted(listing.texts) if extension(file) in READERS}
    kinds = [kind for kind in READERS if any(name.endswith(f".{kind}") for name in texts)]
    for image, file in enumerate(files if kinds else ()):
        if image % 200 == 0:
            progress.report("Reading captions", image, len(files))
        for kind in kinds:
            for name in _names(file, listing.raw_twins.get(file), kind):
                sidecar = name if name in listing.texts else texts.get(folded(name))
                if sidecar:
                    found.claimed.add(sidecar)
                    if image not in found.captions and (caption := _read(listing, sidecar, found.problems)):
                        found.captions[image] = caption, kind
                    if kind == "json":  # the later names are those of other copies
                        break
    return found


def _names(file: str, raw_twin: str | None, kind: str) -> Iterator[str]:
    """The most specific first, so that `cat.png.txt` beats `cat.txt`."""
    yield f"{file}.{kind}"
    if raw_twin:
        yield f"{raw_twin}.{kind}"
    if kind == "json":
        yield from _takeout_names(file)
    yield f"{without_extension(file)}.{kind}"


def _takeout_names(file: str) -> Iterator[str]:
    """Google Takeout cuts a sidecar's name short, and moves a duplicate's number behind the cut."""
    folder, slash, name = file.rpartition("/")
    parts = _TAKEOUT_NAME.fullmatch(name)
    assert parts
    stem, number, suffix = parts.groups("")
    for original, copy in ((name, ""), (stem + suffix, number)):
        for ending in (".supplemental-metadata", ""):
            yield f"{folder}{slash}{(original + ending)[:_TAKEOUT_LENGTH]}{copy}.json"


def _read(listing: Listing, sidecar: str, problems: list[Unmatched]) -> str:
    try:
        text = to_text(read_limited(listing.folder / sidecar, MAX_SIDECAR_BYTES))
        return tidy(READERS[extension(sidecar)](text)) if text.strip() else ""
    except ValueError as error:
        problems.append(Unmatched(sidecar, 0, "", error.reason if isinstance(error, BadFile) else str(error)))
        return ""
