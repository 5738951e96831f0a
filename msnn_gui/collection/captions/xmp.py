"""XMP, from a sidecar file or from inside an image."""

from defusedxml import ElementTree

from msnn_gui.collection.captions.description import Metadata, camera_name

# The XMP export lists here the keywords that it added, so that cluster names never come back as captions.
OWN_NAMESPACE = "https://msnn-gui.invalid/xmp/1/"

_PREFIXES = {
    OWN_NAMESPACE: "own",
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://ns.adobe.com/photoshop/1.0/": "photoshop",
    "http://ns.adobe.com/xap/1.0/": "xmp",
    "http://ns.adobe.com/exif/1.0/": "exif",
    "http://ns.adobe.com/exif/1.0/aux/": "aux",
    "http://cipa.jp/exif/1.0/": "exifEX",
    "http://ns.adobe.com/tiff/1.0/": "tiff",
    "http://ns.adobe.com/lightroom/1.0/": "lr",
    "http://www.digikam.org/ns/1.0/": "digiKam",
    "http://ns.microsoft.com/photo/1.0/": "windows",
    "http://iptc.org/std/Iptc4xmpExt/2008-02-29/": "iptc",
}
_PROPERTIES = {  # the most trusted first
    "title": "dc:title photoshop:Headline",
    "description": "dc:description",
    "taken": "exif:DateTimeOriginal photoshop:DateCreated",
    "dated": "xmp:CreateDate",
    "latitude": "exif:GPSLatitude",
    "longitude": "exif:GPSLongitude",
    "rating": "xmp:Rating",
    "colour label": "xmp:Label",
    "rights": "dc:rights",
    "lens": "exifEX:LensModel aux:Lens",
    "city": "photoshop:City",
    "country": "photoshop:Country",
}
_HIERARCHIES = {"lr:hierarchicalSubject": "|", "digiKam:TagsList": "/", "windows:LastKeywordXMP": "/"}
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def read_xmp(packet: str) -> Metadata:
    """Raises ValueError if the packet is not XML."""
    properties = _properties(packet)

    def first(names: str) -> str:
        return next((value for name in names.split() for value in properties.get(name, ())), "")

    def theirs(name: str) -> list[str]:
        return [word for word in properties.get(name, ()) if word not in properties.get("own:Keywords", ())]

    said: Metadata = {key: first(names) for key, names in _PROPERTIES.items()}
    paths = [path.split(mark) for name, mark in _HIERARCHIES.items() for path in theirs(name)]
    if said["description"] == first("own:Caption"):  # a caption that was corrected here, and then exported
        said["caption"] = said["description"]
    return said | {
        "keywords": theirs("dc:subject") or [path[-1] for path in paths],
        "keyword paths": ["|".join(path) for path in paths if len(path) > 1],
        "people": properties.get("iptc:PersonInImage", []),
        "creator": "; ".join(properties.get("dc:creator", ())),
        "camera": camera_name(first("tiff:Make"), first("tiff:Model")),
    }


def _properties(packet: str) -> dict[str, list[str]]:
    """A property may be an attribute, an element, or a list, whose default language then comes first."""
    try:
        root = ElementTree.fromstring(packet[packet.find("<") : packet.rfind(">") + 1])
    except (ElementTree.ParseError, ValueError):
        raise ValueError("it is not valid XMP") from None
    found: dict[str, list[str]] = {}
    for description in root.findall(".//{*}RDF/*") or [root, *root]:  # not inner ones, which describe ingredients
        pairs = list(description.attrib.items())
        for element in description:
            items = sorted(element.findall("*/{*}li"), key=lambda item: item.get(_LANGUAGE) != "x-default")
            pairs += [(element.tag, item.text or "") for item in items or [element]]
        for tag, value in pairs:
            namespace, _, name = tag[1:].partition("}")
            if namespace in _PREFIXES and value.strip():
                found.setdefault(f"{_PREFIXES[namespace]}:{name}", []).append(value.strip())
    return found
