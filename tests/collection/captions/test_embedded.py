import struct

import pytest
from PIL import Image, PngImagePlugin
from PIL.ExifTags import IFD, Base

XMP = """<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:own="https://msnn-gui.invalid/xmp/1/"
 dc:title="Pier">
<dc:description><rdf:Alt><rdf:li xml:lang="de">Boote</rdf:li><rdf:li xml:lang="x-default">Boats &amp; gulls</rdf:li>
</rdf:Alt></dc:description>
<dc:subject><rdf:Bag><rdf:li>sea</rdf:li><rdf:li>été</rdf:li><rdf:li>A cluster</rdf:li></rdf:Bag></dc:subject>
<own:Keywords><rdf:Bag><rdf:li>A cluster</rdf:li></rdf:Bag></own:Keywords>
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""
SAID = "Pier\nBoats & gulls\nsea, été"
PROMPT = "a fox in snow,\nwatercolour"


def exif_with(**fields):
    exif = Image.Exif()
    for name, value in fields.items():
        (exif.get_ifd(IFD.Exif) if name == "UserComment" else exif)[Base[name]] = value
    return exif


def png_text(key, text):
    info = PngImagePlugin.PngInfo()
    info.add_text(key, text)
    return info


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[(f"a.{kind}", {"xmp": XMP.encode()}) for kind in ("jpg", "webp", "avif")],
        ("a.png", {"pnginfo": png_text("XML:com.adobe.xmp", XMP)}),
        ("a.tif", {"tiffinfo": {700: XMP.encode()}}),
    ],
)
def test_embedded_xmp(folder, name, options):
    assert folder.images(name, **options).captions() == {name: SAID}


@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.xmp"])
def test_an_xmp_sidecar_beats_what_is_embedded(folder, name):
    folder.images("a.jpg", exif=exif_with(ImageDescription="older")).write(name, XMP)
    assert folder.captions() == {"a.jpg": SAID}


def test_iptc(folder):
    fields = [(5, "Pier"), (120, "Boats & gulls"), (25, "sea"), (25, "été")]
    iptc = b"".join(struct.pack(">BBBH", 28, 2, tag, len(text.encode())) + text.encode() for tag, text in fields)
    block = b"Photoshop 3.0\0" + b"8BIM\4\4\0\0" + struct.pack(">I", len(iptc)) + iptc
    folder.images("a.jpg", extra=b"\xff\xed" + struct.pack(">H", len(block) + 2) + block)
    assert folder.captions() == {"a.jpg": SAID}


@pytest.mark.parametrize(
    ("fields", "caption"),
    [
        ({"ImageDescription": "Un café à Paris".encode()}, "Un café à Paris"),
        ({"ImageDescription": "my old digital camera"}, "my old digital camera"),
        ({"XPTitle": "猫\0".encode("utf-16-le"), "XPKeywords": "a;b\0".encode("utf-16-le")}, "猫\na, b"),
        ({"UserComment": b"ASCII\0\0\0Granny at home"}, "Granny at home"),
        ({"UserComment": b"UNICODE\0" + f"{PROMPT}\nSteps: 20, Seed: 1".encode("utf-16-be")}, PROMPT),
        ({"UserComment": b"ASCII\0\0\0filter: 0; scene=auto"}, ""),
        ({"ImageDescription": "WWL   ", "Make": "WWL"}, ""),
        *[({"ImageDescription": text}, "") for text in ("OLYMPUS DIGITAL CAMERA  ", "SONY DSC", "default", "   ")],
    ],
)
def test_exif_without_what_cameras_write_by_themselves(folder, fields, caption):
    assert folder.images("a.jpg", exif=exif_with(**fields)).open().pictures[0].caption == caption


@pytest.mark.parametrize("rest", ["", "\nNegative prompt: blurry\nSteps: 20", "\nSteps: 20, Sampler: Euler"])
def test_an_image_generator_gives_its_prompt(folder, rest):
    assert folder.images("a.png", pnginfo=png_text("parameters", PROMPT + rest)).captions() == {"a.png": PROMPT}
