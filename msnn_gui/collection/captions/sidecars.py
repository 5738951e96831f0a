"""Captions in a file beside each image."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msnn_gui.collection.captions.forms import READERS
from msnn_gui.collection.captions.takeout import takeout_sidecar
from msnn_gui.collection.images.formats import extension, without_extension
from msnn_gui.collection.limits import MAX_SIDECAR_BYTES
from msnn_gui.collection.model import Unmatched
from msnn_gui.collection.tables.matching import NameMatcher, folded
from msnn_gui.collection.text import BadFile, read_limited, tidy, to_text
from msnn_gui.collection.walk import Listing
from msnn_gui.progress import Progress

_IN_CAPTION_FOLDER = re.compile(r"(?:^|/)(?:captions?|texts?|txt|descriptions?)/(.*)", re.IGNORECASE)


@dataclass
class Sidecars:
    captions: dict[int, tuple[str, str]] = field(default_factory=dict)  # image: caption and the extension it came from
    claimed: set[str] = field(default_factory=set)  # the files that belong to an image
    problems: list[Unmatched] = field(default_factory=list)


def read_sidecars(listing: Listing, files: Sequence[str], progress: Progress) -> Sidecars:
    found = Sidecars()
    for kind in READERS:
        sidecars = [file for file in listing.texts if extension(file) == kind]
        for image, sidecar in _pairs(listing, files, sidecars, kind, progress) if sidecars else ():
            found.claimed.add(sidecar)
            if image not in found.captions and (caption := _read(listing, sidecar, found.problems)):
                found.captions[image] = caption, kind
    return found


def _pairs(
    listing: Listing, files: Sequence[str], sidecars: list[str], kind: str, progress: Progress
) -> Iterator[tuple[int, str]]:
    """Each image with its sidecars, the most specific first, so that `cat.png.txt` beats `cat.txt`."""
    by_folded = {folded(file): file for file in sidecars}
    apart = _kept_apart(listing.folder, files, sidecars)
    for image, file in enumerate(files):
        if image % 200 == 0:
            progress.report("Reading captions", image, len(files))
        owners = [file, listing.raw_twins.get(file), without_extension(file)]
        names = [f"{owner}.{kind}" for owner in owners if owner]
        if kind == "json":
            names += filter(None, [takeout_sidecar(listing, file)])
        for name in [*names, *apart.get(image, ())]:
            if sidecar := name if name in listing.texts else by_folded.get(folded(name)):
                yield image, sidecar


def _kept_apart(folder: Path, files: Sequence[str], sidecars: list[str]) -> dict[int, list[str]]:
    """Some data sets have `captions/x/a.txt` for `images/x/a.jpg`."""
    paths = [(parts[1], file) for file in sidecars if (parts := _IN_CAPTION_FOLDER.search(file))]
    matcher = NameMatcher(folder, files)
    images = ((matcher.find(without_extension(path)), file) for path, file in paths)
    return {image: [file] for image, file in images if image is not None}


def _read(listing: Listing, sidecar: str, problems: list[Unmatched]) -> str:
    try:
        text = to_text(read_limited(listing.folder / sidecar, MAX_SIDECAR_BYTES))
        return tidy(READERS[extension(sidecar)](text)) if text.strip() else ""
    except ValueError as error:
        problems.append(Unmatched(sidecar, 0, "", error.reason if isinstance(error, BadFile) else str(error)))
        return ""
