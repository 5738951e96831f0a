"""Keywords, stars and corrected captions in XMP sidecars, added to whatever the sidecars hold."""

import shutil
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from msnn_gui.collection.captions.xmp import OWN_NAMESPACE
from msnn_gui.collection.images.formats import without_extension
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.exports.model import Contents, Format, Output
from msnn_gui.project.exports.xmp.keywords import LISTS, add_decisions, keywords_of, take_back
from msnn_gui.project.exports.xmp.packet import UNREADABLE, Packet, qualified
from msnn_gui.project.exports.xmp.seeding import own_metadata

_KEYWORDS = frozenset(map(qualified, LISTS))
# How one file is developed, and where the rest of its packet lies, would be untrue of another file.
_OF_ONE_FILE = ("http://darktable.sf.net/", "http://ns.adobe.com/camera-raw-settings/1.0/")
_EXTENDED = "http://ns.adobe.com/xmp/note/"


def plan(keep_extension: bool, contents: Contents, destination: Path, progress: Progress) -> list[Output]:
    collection = contents.collection
    stems = Counter(without_extension(picture.file).casefold() for picture in collection.pictures)
    outputs = []
    for image in contents.homes:
        progress.check()
        file = collection.pictures[image].file
        stem = without_extension(file)
        files = [file, *filter(None, [collection.raw_twins.get(file)])]
        present = {each.casefold(): each for each in collection.companions(image)}
        for base in files if keep_extension or stems[stem.casefold()] > 1 else [stem]:
            name = present.get(f"{base}.xmp".casefold(), f"{base}.xmp")
            target = destination / name
            # An image with nothing to say is visited only to take back the keywords of an earlier export.
            if has_decisions(contents, image) or _has_added(target):
                write = partial(write_sidecar, contents, image, [target, collection.folder / name])
                outputs.append(Output(target, write, merges=True))
    return outputs


def has_decisions(contents: Contents, image: int) -> bool:
    return bool(keywords_of(contents, image)) or image in contents.stars or image in contents.corrected_captions


def _has_added(sidecar: Path) -> bool:
    with suppress(OSError):
        return sidecar.is_file() and OWN_NAMESPACE.encode() in sidecar.read_bytes()
    return False


def write_sidecar(contents: Contents, image: int, earlier: list[Path], path: Path, progress: Progress) -> None:
    """Adds to the first of `earlier` that exists."""
    sidecar = next((each for each in earlier if each.is_file()), None)
    try:
        packet = Packet(sidecar.read_bytes() if sidecar else b"")
        take_back(packet)
    except (*UNREADABLE, OSError) as error:
        raise UserError(f"{sidecar} cannot be read as XMP, and was left as it is.") from error
    if packet.names() <= _KEYWORDS:  # by itself, it would hide all that the image says
        packet.fill_from(_said_elsewhere(contents, image, sidecar))
    elif _KEYWORDS.isdisjoint(packet.names()):  # a new list of keywords would hide the image's own
        elsewhere = _said_elsewhere(contents, image, sidecar)
        elsewhere.remove(lambda name: name not in _KEYWORDS)
        packet.fill_from(elsewhere)
    add_decisions(packet, contents, image)
    if image in contents.corrected_captions:
        _correct(packet, contents.collection.pictures[image].caption)
    path.write_bytes(packet.content())
    if sidecar:
        shutil.copymode(sidecar, path)


def _said_elsewhere(contents: Contents, image: int, sidecar: Path | None) -> Packet:
    """The image's other sidecars, the most specific first, and then the image itself."""
    collection, merged = contents.collection, Packet()
    file = collection.pictures[image].file
    others = [each for each in collection.companions(image) if each.lower().endswith(".xmp")]
    for other in sorted(others, key=lambda other: (without_extension(other) != file, -len(other))):
        with suppress(*UNREADABLE, OSError):
            if collection.folder / other != sidecar:
                take_back(packet := Packet((collection.folder / other).read_bytes()))
                packet.remove(lambda name: name[0] in _OF_ONE_FILE)
                merged.fill_from(packet)
    take_back(packet := own_metadata(collection.folder / file, collection.pictures[image].caption))
    packet.remove(lambda name: name[0] == _EXTENDED)
    merged.fill_from(packet)
    return merged


def _correct(packet: Packet, caption: str) -> None:
    """Someone else's description is kept aside. `msnn:Caption` tells a scan that this is the whole caption."""
    replaced = [text for text in packet.get("dc:description")[:1] if text not in (caption, *packet.get("msnn:Caption"))]
    packet.set("msnn:Replaced", packet.get("msnn:Replaced") + replaced)
    packet.set_default_language("dc:description", caption)
    packet.set("msnn:Caption", [caption])


_OPTIONS = ("tags_only", "nest", "best_only")
DIGIKAM = Format(
    "xmp",
    "Keywords for digiKam",
    "Adds keywords, stars and corrected captions to sidecars named like photo.jpg.xmp, and keeps all else that "
    "they hold. darktable reads them too.",
    "",
    partial(plan, True),
    _OPTIONS,
    beside_images=True,
)
LIGHTROOM = Format(
    "xmp-lightroom",
    "Keywords for Lightroom",
    "Sidecars named like photo.xmp. Lightroom reads them for RAW files; for JPEGs, make copies with keywords inside.",
    "",
    partial(plan, False),
    _OPTIONS,
    beside_images=True,
)
