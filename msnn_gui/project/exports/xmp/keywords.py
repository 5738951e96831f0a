"""Adding an image's clusters, tags and stars to a packet, in a way that the next export can take back."""

import re

from msnn_gui.project.exports.model import Contents
from msnn_gui.project.exports.xmp.packet import Packet

PARENT = "Clusters"
LISTS = {"digiKam:TagsList": "/", "lr:hierarchicalSubject": "|", "dc:subject": ""}  # and what parts their levels
ADDED = "msnn:Keywords"
_NOT_IN_KEYWORDS = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff|/]")


def keywords_of(contents: Contents, image: int) -> list[tuple[str, ...]]:
    """Each as its path from the top. A name that only stands in for one, such as “Cluster 7”, is no keyword."""
    clusters = [contents.headings[position] for position in contents.homes[image]]
    paths = [tuple(heading.name for heading in headings if heading.named) for headings in clusters]
    tags = [tuple(tag.split("/")) for tag in contents.tags.get(image, ())]
    return [(PARENT, *path) for path in paths if path and not contents.options.tags_only] + tags


def take_back(packet: Packet) -> None:
    """Remove the keywords that an earlier export added."""
    if earlier := packet.get(ADDED):
        for name in LISTS:
            packet.set(name, [value for value in packet.get(name) if value not in earlier])
        packet.set(ADDED, [])


def add_decisions(packet: Packet, contents: Contents, image: int) -> None:
    take_back(packet)
    if image in contents.stars:
        packet.set("xmp:Rating", [str(contents.stars[image])])
    keywords = [[_NOT_IN_KEYWORDS.sub("-", name) for name in path] for path in keywords_of(contents, image)]
    if not keywords:
        return
    theirs = {name: packet.get(name) for name in LISTS}
    # A program reads only the first of these lists that it finds, so a new list must carry their keywords on.
    first = next((name for name in LISTS if theirs[name]), "dc:subject")
    carried = [value.split(LISTS[first]) if LISTS[first] else [value] for value in theirs[first]]
    kept, added = set(), []
    for name, separator in LISTS.items():
        old, ours = ([separator.join(path) if separator else path[-1] for path in each] for each in (carried, keywords))
        packet.set(name, (theirs[name] or old) + ours)
        kept.update(theirs[name] or old)
        added += ours
    packet.set(ADDED, [value for value in added if value not in kept])
