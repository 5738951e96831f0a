"""What an image says about itself, as XMP. Programs read a sidecar instead, so a new one must repeat it."""

import re
from contextlib import suppress
from pathlib import Path

from PIL import Image, IptcImagePlugin
from PIL.ExifTags import Base

from msnn_gui.collection.captions.description import Metadata, merged
from msnn_gui.collection.captions.embedded import embedded_metadata
from msnn_gui.collection.captions.xmp import read_xmp
from msnn_gui.collection.fields.numbers import parse_degrees
from msnn_gui.collection.images.decode import contents, decode_contents
from msnn_gui.collection.text import tidy, to_text
from msnn_gui.project.exports.xmp.packet import UNREADABLE, Packet

# The equivalents that the Metadata Working Group gives: first of what a scan reads, then of the rest of IPTC and EXIF.
_SCANNED = {
    "title": "dc:title",
    "description": "dc:description",
    "keywords": "dc:subject",
    "creator": "dc:creator",
    "rights": "dc:rights",
    "rating": "xmp:Rating",
    "taken": "exif:DateTimeOriginal",
    "dated": "xmp:CreateDate",
    "latitude": "exif:GPSLatitude",
    "longitude": "exif:GPSLongitude",
    "city": "photoshop:City",
    "country": "photoshop:Country",
}
_IPTC = {
    40: "photoshop:Instructions",
    85: "photoshop:AuthorsPosition",
    92: "Iptc4xmpCore:Location",
    95: "photoshop:State",
    100: "Iptc4xmpCore:CountryCode",
    105: "photoshop:Headline",
    110: "photoshop:Credit",
    115: "photoshop:Source",
    122: "photoshop:CaptionWriter",
}
_EXIF = {Base.Make: "tiff:Make", Base.Model: "tiff:Model", Base.Orientation: "tiff:Orientation"}


def own_metadata(path: Path, caption: str) -> Packet:
    """The image's XMP, with its IPTC and EXIF. Raises `UserError` if the image cannot be read.

    EXIF's description counts only if the scan took it into `caption`, since cameras fill it in by themselves.
    """
    (said, text), packet, in_packet = _read(path), Packet(), {}
    with suppress(*UNREADABLE):
        packet = Packet(text.encode())
        in_packet = merged([read_xmp(text)])
    if said.get("note") and said["note"] in caption:
        said = {"description": said["note"]} | said
    for key, name in _SCANNED.items():
        if key in said and said[key] != in_packet.get(key):
            with suppress(ValueError):
                packet.set(name, _in_xmp_form(key, said))
    with (
        suppress(Exception),
        Image.open(path, formats=["JPEG", "TIFF"]) as image,
    ):  # broken metadata does not cost the rest
        others = {name: image.getexif().get(tag) for tag, name in _EXIF.items()}
        others |= {name: (IptcImagePlugin.getiptcinfo(image) or {}).get((2, n)) for n, name in _IPTC.items()}
        for name, value in others.items():
            value = tidy(to_text(value) if isinstance(value, bytes) else str(value or ""))
            if value and not packet.get(name):
                packet.set(name, [value])
    return packet


def _read(path: Path) -> tuple[Metadata, str]:
    with suppress(Exception), Image.open(path, formats=["JPEG"]) as image:  # whose header holds it all
        return embedded_metadata(image, image.getexif())
    with contents(path) as data:
        decoded = decode_contents(data, path, 1)
    return decoded.metadata, decoded.xmp


def _in_xmp_form(key: str, said: Metadata) -> list[str]:
    value = said[key]
    if key in ("latitude", "longitude"):
        degrees = parse_degrees(value, 180)
        whole, minutes = divmod(abs(degrees) * 60, 60)
        return [f"{whole:.0f},{minutes:.6f}{('NS' if key == 'latitude' else 'EW')[degrees < 0]}"]
    if key in ("taken", "dated"):
        return [re.sub(r"^(\d{4}):?(\d\d):?(\d\d)(?: (\d\d:))?", _iso, value)]
    return value if isinstance(value, list) else value.split("; ") if key == "creator" else [value]


def _iso(found: re.Match[str]) -> str:
    return f"{found[1]}-{found[2]}-{found[3]}" + (f"T{found[4]}" if found[4] else "")
