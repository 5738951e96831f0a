"""The files that each describe one image."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msnn_gui.collection.captions.description import Metadata
from msnn_gui.collection.captions.forms import READERS
from msnn_gui.collection.captions.takeout import takeout_sidecar
from msnn_gui.collection.images.formats import extension, without_extension
from msnn_gui.collection.limits import MAX_SIDECAR_BYTES
from msnn_gui.collection.model import Unmatched
from msnn_gui.collection.tables.loose_matching import loose_matches
from msnn_gui.collection.tables.matching import NameMatcher, folded
from msnn_gui.collection.text import BadFile, read_limited, to_text
from msnn_gui.collection.walk import Listing
from msnn_gui.progress import Progress

PAPERWORK = re.compile(r"(^|/)(readme|licen[cs]es?|copying|credits|attributions?|classes)\.txt$", re.IGNORECASE)

_LIKE_A_TABLE = re.compile(r"(captions?|metadata|labels|annotations|notes|index|train|val|test|images?|photos?)$")


@dataclass
class Sidecars:
    files: dict[int, list[str]] = field(default_factory=dict)  # by image, the most trusted first
    said: dict[str, Metadata] = field(default_factory=dict)  # by each file that belongs to an image
    problems: list[Unmatched] = field(default_factory=list)


def read_sidecars(listing: Listing, files: Sequence[str], progress: Progress) -> Sidecars:
    found = Sidecars()
    for kind in READERS:
        sidecars = [file for file in listing.texts if extension(file) == kind]
        for count, (image, sidecar) in enumerate(_pairs(listing, files, sidecars, kind) if sidecars else ()):
            if count % 200 == 0:
                progress.report("Reading captions", image, len(files))
            if sidecar not in found.files.setdefault(image, []):
                found.files[image].append(sidecar)
            if sidecar not in found.said:
                found.said[sidecar] = read_sidecar(listing, sidecar, found.problems)
    return found


def read_sidecar(listing: Listing, sidecar: str, problems: list[Unmatched]) -> Metadata:
    try:
        text = to_text(read_limited(listing.folder / sidecar, MAX_SIDECAR_BYTES))
        return READERS[extension(sidecar)](text) if text.strip() else {}
    except Exception as error:  # no fault in one file may stop the folder
        problems.append(Unmatched(sidecar, 0, "", error.reason if isinstance(error, BadFile) else str(error)))
        return {}


def _pairs(listing: Listing, files: Sequence[str], sidecars: list[str], kind: str) -> Iterator[tuple[int, str]]:
    """Each image with its sidecars, the most specific first, so that `cat.png.txt` beats `cat.txt`."""
    by_folded = {folded(file): file for file in sidecars}
    left, served = set(sidecars), set()
    for image, file in enumerate(files):
        owners = [file, listing.raw_twins.get(file), without_extension(file)]
        names = [f"{owner}.{kind}" for owner in owners if owner]
        if kind == "json":
            names += filter(None, [takeout_sidecar(listing, file)])
        for name in names:
            if sidecar := name if name in listing.texts else by_folded.get(folded(name)):
                left.discard(sidecar)
                served.add(image)
                yield image, sidecar
    strays = {without_extension(file): file for file in sorted(left) if not PAPERWORK.search(file)}
    if strays and len(served) < len(files):
        for stem, images in _further_off(listing, files, list(strays), served).items():
            yield from ((image, strays[stem]) for image in images)


def _further_off(listing: Listing, files: Sequence[str], stems: list[str], served: set[int]) -> dict[str, list[int]]:
    """Sidecars in a folder of their own, such as `captions/x/a.txt` for `images/x/a.jpg`, or under a similar name."""
    with_images = {file.rpartition("/")[0] for file in files}
    matcher = NameMatcher(listing.folder, files)
    found: dict[str, list[int]] = {}
    for stem in stems:
        parts = stem.split("/")
        if "/".join(parts[:-1]) not in with_images:
            images = (matcher.find("/".join(parts[start:])) for start in range(len(parts)))
            if (image := next((image for image in images if image is not None), None)) is not None:
                found[stem] = [image]
    taken = served.union(*found.values())
    others = [stem for stem in stems if stem not in found and not _LIKE_A_TABLE.search(stem.lower())]
    for stem, similar in loose_matches(others, files, taken).items() if others else ():
        folder = stem.rpartition("/")[0]
        if folder not in with_images or folder == files[similar[0]].rpartition("/")[0]:
            found[stem] = similar
    return found
