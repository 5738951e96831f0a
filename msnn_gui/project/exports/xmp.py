"""Cluster names as keywords in XMP sidecars, added to whatever the sidecars hold."""

import re
import shutil
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from xml.dom.minidom import Document, Element
from xml.parsers.expat import ExpatError

from defusedxml.minidom import parseString
from PIL import Image

from msnn_gui.collection.captions.xmp import OWN_NAMESPACE
from msnn_gui.collection.images.formats import PILLOW_FORMATS, without_extension
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.exports.model import Contents, Format, Output

PARENT = "Clusters"
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "msnn": OWN_NAMESPACE,
}
LISTS = {"digiKam:TagsList": "/", "lr:hierarchicalSubject": "|", "dc:subject": ""}  # and what parts their levels
ADDED = "msnn:Keywords"  # the keywords that an export added, which the next one takes back
EMPTY = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">\n'
    f'<rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">\n</rdf:RDF>\n</x:xmpmeta><?xpacket end="w"?>'
).encode()
_UNREADABLE = (ExpatError, ValueError, LookupError, RecursionError)
_NOT_IN_KEYWORDS = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff|/]")


class Packet:
    """An XMP document whose lists can be read and replaced. All else in it is kept as it is."""

    def __init__(self, content: bytes) -> None:
        self._document: Document = parseString(content.rstrip(b"\0") if content.startswith(b"<?xp") else content)
        self._root = _find(self._document, "rdf:RDF")[0]

    def get(self, name: str) -> list[str]:
        items = [item for holder in self._holders(name) for item in _find(holder, "rdf:li") or [holder]]
        texts = ["".join(getattr(node, "data", "") for node in item.childNodes).strip() for item in items]
        texts += [description.getAttributeNS(*_qualified(name)) for description in self._descriptions()]
        return [text for text in texts if text]

    def set(self, name: str, values: list[str]) -> None:
        descriptions = self._descriptions()
        if not descriptions:
            descriptions = [self._append(self._root, "rdf:Description")]
            descriptions[0].setAttribute("rdf:about", "")
        for description in descriptions:
            if description.hasAttributeNS(*_qualified(name)):
                description.removeAttributeNS(*_qualified(name))
        for holder in self._holders(name):
            if holder.parentNode:
                holder.parentNode.removeChild(holder)
        if values:
            holder = self._append(descriptions[0], name)
            items = self._append(holder, "rdf:Seq" if name == "digiKam:TagsList" else "rdf:Bag")
            for value in dict.fromkeys(values):
                self._append(items, "rdf:li").appendChild(self._document.createTextNode(value))

    def content(self) -> bytes:
        return "\n".join(node.toxml() for node in self._document.childNodes).encode() + b"\n"

    def _descriptions(self) -> list[Element]:
        return [node for node in _find(self._root, "rdf:Description") if node.parentNode is self._root]

    def _holders(self, name: str) -> list[Element]:
        return [node for parent in self._descriptions() for node in _find(parent, name) if node.parentNode is parent]

    def _append(self, parent: Element, name: str) -> Element:
        namespace, prefix = _qualified(name)[0], name.partition(":")[0]
        element = self._document.createElementNS(namespace, name)
        if prefix != "rdf" or self._root.prefix != "rdf":
            element.setAttribute(f"xmlns:{prefix}", namespace)
        parent.appendChild(element)
        return element


def _qualified(name: str) -> tuple[str, str]:
    prefix, _, local = name.partition(":")
    return NAMESPACES[prefix], local


def _find(parent: Document | Element, name: str) -> list[Element]:
    return list(parent.getElementsByTagNameNS(*_qualified(name)))


def with_keywords(packet: Packet, names: list[str]) -> bytes:
    names = [_NOT_IN_KEYWORDS.sub("-", name) for name in names]
    earlier = packet.get(ADDED)
    theirs = {name: [value for value in packet.get(name) if value not in earlier] for name in LISTS}
    # A program reads only the first of these lists that it finds, so a new list must carry their keywords on.
    first = next((name for name in LISTS if theirs[name]), "dc:subject")
    paths = [value.split(LISTS[first]) if LISTS[first] else [value] for value in theirs[first]]
    added = []
    for name, separator in LISTS.items():
        kept = theirs[name] or [separator.join(path if separator else path[-1:]) for path in paths]
        ours = [f"{PARENT}{separator}{keyword}" if separator else keyword for keyword in names]
        packet.set(name, kept + ours)
        added += [value for value in ours if value not in kept]
    packet.set(ADDED, added)
    return packet.content()


def plan(keep_extension: bool, contents: Contents, destination: Path) -> list[Output]:
    collection = contents.collection
    stems = Counter(without_extension(picture.file).casefold() for picture in collection.pictures)
    outputs = []
    for image, ids in contents.homes.items():
        file = collection.pictures[image].file
        stem = without_extension(file)
        files = [file, *filter(None, [collection.raw_twins.get(file)])]
        bases = files if keep_extension or stems[stem.casefold()] > 1 else [stem]
        for base in bases:
            target, beside = destination / f"{base}.xmp", collection.folder / f"{base}.xmp"
            # An image in no cluster is visited only to take back the keywords of an earlier export.
            if ids or _has_added(target):
                names = [contents.groups[position].name for position in ids]
                outputs.append(Output(target, partial(_write, [target, beside], collection.folder / file, names), True))
    return outputs


def _has_added(sidecar: Path) -> bool:
    with suppress(OSError):
        return sidecar.is_file() and OWN_NAMESPACE.encode() in sidecar.read_bytes()
    return False


def _write(sidecars: list[Path], image: Path, names: list[str], path: Path, progress: Progress) -> None:
    sidecar = next((each for each in sidecars if each.is_file()), None)
    try:
        content = with_keywords(Packet(sidecar.read_bytes() or EMPTY) if sidecar else _with_embedded(image), names)
    except (*_UNREADABLE, OSError) as error:
        raise UserError(f"{sidecar} cannot be read as XMP, and was left as it is.") from error
    path.write_bytes(content)
    if sidecar:
        shutil.copymode(sidecar, path)


def _with_embedded(image: Path) -> Packet:
    """A new sidecar starts with the image's own keywords, which it would otherwise hide."""
    packet = Packet(EMPTY)
    unreadable = (*_UNREADABLE, OSError, Image.DecompressionBombError)
    with suppress(*unreadable), Image.open(image, formats=PILLOW_FORMATS) as opened:
        embedded = Packet(opened.info["xmp"])
        for name in LISTS:
            packet.set(name, embedded.get(name))
    return packet


DIGIKAM = Format(
    "xmp",
    "Keywords for digiKam",
    "Adds cluster names to sidecars named like photo.jpg.xmp, keeping what they hold. darktable reads them too.",
    "",
    partial(plan, True),
    beside_images=True,
)
LIGHTROOM = Format(
    "xmp-lightroom",
    "Keywords for Lightroom",
    "Adds cluster names to sidecars named like photo.xmp, keeping what they hold. Lightroom reads them for RAW files.",
    "",
    partial(plan, False),
    beside_images=True,
)
