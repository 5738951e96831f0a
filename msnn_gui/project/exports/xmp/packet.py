"""An XMP document that can be added to, with all else in it kept as it is."""

import re
from collections.abc import Callable, Iterator, Sequence
from xml.dom import XMLNS_NAMESPACE
from xml.dom.minidom import Attr, Document, Element, Node, Text
from xml.parsers.expat import ExpatError
from xml.sax.saxutils import escape, quoteattr

from defusedxml.minidom import parseString

from msnn_gui.collection.captions.xmp import OWN_NAMESPACE

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "msnn": OWN_NAMESPACE,
}
UNREADABLE = (ExpatError, ValueError, LookupError, RecursionError)

_EMPTY = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">\n'
    f'<rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">\n</rdf:RDF>\n</x:xmpmeta><?xpacket end="w"?>'
).encode()
_CONTAINERS = (
    dict.fromkeys(["dc:subject", "lr:hierarchicalSubject", "msnn:Keywords", "msnn:Replaced"], "rdf:Bag")
    | dict.fromkeys(["dc:creator", "digiKam:TagsList"], "rdf:Seq")
    | dict.fromkeys(["dc:title", "dc:description", "dc:rights"], "rdf:Alt")
)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Name = tuple[str | None, str | None]  # a namespace and a local name


class Packet:
    """Raises one of `UNREADABLE` for what is not XMP."""

    def __init__(self, content: bytes = b"") -> None:
        is_utf8 = b"\0" not in content[:4]  # in UTF-16, a last zero is half a character
        self._document: Document = parseString((content.rstrip(b"\0").strip() if is_utf8 else content) or _EMPTY)
        self._root = _find(self._document, "rdf:RDF")[0]

    def names(self) -> set[Name]:
        return {_name(node) for _, node in self._properties()}

    def get(self, name: str) -> list[str]:
        """A property's value, or the items of its list."""
        texts: list[str] = []
        for _, node in self._properties():
            if _name(node) == qualified(name):
                texts += [node.value] if isinstance(node, Attr) else map(_text, _find(node, "rdf:li") or [node])
        return [text.strip() for text in texts if text.strip()]

    def set(self, name: str, values: Sequence[str]) -> None:
        self.remove(lambda each: each == qualified(name))
        if not values:
            return
        holder = self._append(self._description(), name)
        container = _CONTAINERS.get(name)
        items = self._append(holder, container) if container else None
        for value in dict.fromkeys(values):
            item = self._append(items, "rdf:li") if items else holder
            if container == "rdf:Alt":
                item.setAttribute("xml:lang", "x-default")
            item.appendChild(self._document.createTextNode(_NOT_IN_XML.sub(" ", value)))

    def set_default_language(self, name: str, text: str) -> None:
        """Translations stay."""
        holders = [node for _, node in self._properties() if _name(node) == qualified(name)]
        items = [item for holder in holders if isinstance(holder, Element) for item in _find(holder, "rdf:li")]
        self.set(name, [text])
        for item in items:
            if item.getAttribute("xml:lang") not in ("", "x-default"):
                _find(_find(self._description(), name)[-1], "rdf:Alt")[0].appendChild(item)

    def remove(self, is_unwanted: Callable[[Name], bool]) -> None:
        for description, node in list(self._properties()):
            if is_unwanted(_name(node)):
                description.removeAttributeNode(node) if isinstance(node, Attr) else description.removeChild(node)

    def fill_from(self, other: "Packet") -> None:
        """Take over the properties that this packet lacks. `other` is used up."""
        other.remove(self.names().__contains__)
        about = self._description().getAttribute("rdf:about")
        for description in dict.fromkeys(description for description, _ in other._properties()):
            copy = self._document.importNode(description, True)
            copy.setAttributeNS(NAMESPACES["rdf"], "rdf:about", about)
            parent: object = description.parentNode
            while isinstance(parent, Element):
                for attribute in parent.attributes.values():
                    if attribute.namespaceURI == XMLNS_NAMESPACE and not copy.hasAttribute(attribute.name):
                        copy.setAttributeNS(XMLNS_NAMESPACE, attribute.name, attribute.value)
                parent = parent.parentNode
            self._root.appendChild(copy)

    def content(self) -> bytes:
        return "\n".join(map(_xml, self._document.childNodes)).encode() + b"\n"

    def _descriptions(self) -> list[Element]:
        return [node for node in _find(self._root, "rdf:Description") if node.parentNode is self._root]

    def _description(self) -> Element:
        if not self._descriptions():
            self._append(self._root, "rdf:Description").setAttributeNS(NAMESPACES["rdf"], "rdf:about", "")
        return self._descriptions()[0]

    def _properties(self) -> Iterator[tuple[Element, Attr | Element]]:
        for description in self._descriptions():
            for node in (*description.attributes.values(), *description.childNodes):
                is_syntax = node.namespaceURI in (None, XMLNS_NAMESPACE, NAMESPACES["rdf"])
                if isinstance(node, Attr | Element) and not is_syntax:
                    yield description, node

    def _append(self, parent: Element, name: str) -> Element:
        namespace, prefix = qualified(name)[0], name.partition(":")[0]
        element = self._document.createElementNS(namespace, name)
        if prefix != "rdf" or self._root.prefix != "rdf":
            element.setAttributeNS(XMLNS_NAMESPACE, f"xmlns:{prefix}", namespace)
        parent.appendChild(element)
        return element


def qualified(name: str) -> tuple[str, str]:
    prefix, _, local = name.partition(":")
    return NAMESPACES[prefix], local


def _name(node: Attr | Element) -> Name:
    return node.namespaceURI, node.localName


def _text(element: Element) -> str:
    return "".join(node.data for node in element.childNodes if isinstance(node, Text))


def _find(parent: Document | Element, name: str) -> list[Element]:
    return list(parent.getElementsByTagNameNS(*qualified(name)))


def _xml(node: Node) -> str:
    """Before Python 3.13, minidom writes an attribute's newlines bare, and they are then read as spaces."""
    if isinstance(node, Element):
        attributes = "".join(f" {name}={quoteattr(value)}" for name, value in node.attributes.items())
        inside = "".join(map(_xml, node.childNodes))
        return f"<{node.tagName}{attributes}>{inside}</{node.tagName}>" if inside else f"<{node.tagName}{attributes}/>"
    return escape(node.data, {"\r": "&#13;"}) if isinstance(node, Text) else node.toxml()
