"""XMP, from a sidecar file or from inside an image."""

from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from msnn_gui.collection.captions.description import Description

# The XMP export lists here the keywords that it added, so that cluster names never come back as captions.
OWN_NAMESPACE = "https://msnn-gui.invalid/xmp/1/"

_DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"
_PHOTOSHOP = "http://ns.adobe.com/photoshop/1.0/"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def read_xmp(packet: str) -> Description:
    """Raises ValueError if the packet is not XML."""
    try:
        root = ElementTree.fromstring(packet[packet.find("<") : packet.rfind(">") + 1])
    except (ElementTree.ParseError, ValueError):
        raise ValueError("it is not valid XMP") from None
    title = _values(root, _DUBLIN_CORE, "title") or _values(root, _PHOTOSHOP, "Headline") or [""]
    text = _values(root, _DUBLIN_CORE, "description") or [""]
    exported = set(_values(root, OWN_NAMESPACE, "Keywords"))
    keywords = tuple(word for word in _values(root, _DUBLIN_CORE, "subject") if word not in exported)
    return Description(title[0], text[0], keywords)


def _values(root: Element, namespace: str, name: str) -> list[str]:
    """A property may be an attribute, an element, or a list, whose default language then comes first."""
    tag = f"{{{namespace}}}{name}"
    values = [element.attrib[tag] for element in root.iter() if tag in element.attrib]
    for element in root.iter(tag):
        items = sorted(element.findall("*/{*}li"), key=lambda item: item.get(_LANGUAGE) != "x-default")
        values += [item.text or "" for item in items or [element]]
    return [value.strip() for value in values if value.strip()]
