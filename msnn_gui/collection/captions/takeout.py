"""Google Takeout cuts a sidecar's name short, and moves a duplicate's number behind the cut."""

import json
import re
from contextlib import suppress
from itertools import takewhile

from msnn_gui.collection.images.formats import without_extension
from msnn_gui.collection.limits import MAX_SIDECAR_BYTES
from msnn_gui.collection.text import read_limited
from msnn_gui.collection.walk import Listing

_LENGTH = 46
_MOST_ALIKE = 20
_ADDED_TO_STEM = re.compile(r"(?:-edited|-bearbeitet|-modifié|-editado)?(\(\d+\))?$")


def takeout_sidecar(listing: Listing, file: str) -> str | None:
    folder, slash, name = file.rpartition("/")
    stem = without_extension(name)
    added = _ADDED_TO_STEM.search(stem)
    assert added  # it also matches nothing
    readings = [(stem[: added.start()] + name[len(stem) :], added[1] or ""), (name, "")]
    for original, copy in readings:
        for ending in (".supplemental-metadata", ""):
            cut = folder + slash + (original + ending)[:_LENGTH]
            if f"{cut}{copy}.json" in listing.texts:
                return (len(name) > _LENGTH and not copy and _titled(listing, cut, stem)) or f"{cut}{copy}.json"
    return None


def _titled(listing: Listing, cut: str, stem: str) -> str | None:
    """Different long names that are cut alike are numbered too; only the title inside tells them apart."""
    numbered = list(takewhile(listing.texts.__contains__, (f"{cut}({n}).json" for n in range(1, _MOST_ALIKE))))
    for sidecar in [f"{cut}.json", *numbered] if numbered else []:
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            if json.loads(read_limited(listing.folder / sidecar, MAX_SIDECAR_BYTES))["title"].startswith(stem):
                return sidecar
    return None
