import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from msnn_gui.collection.captions.xmp import OWN_NAMESPACE
from msnn_gui.collection.report import collection_json
from msnn_gui.errors import UserError
from msnn_gui.project.exports import FORMATS
from msnn_gui.project.exports.xmp.embedding import embedded
from msnn_gui.project.exports.xmp.packet import Packet

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool")


def xmp(attributes="", keywords=(), elements=""):
    items = "".join(f"<rdf:li>{keyword}</rdf:li>" for keyword in keywords)
    return f"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:xmp="http://ns.adobe.com/xap/1.0/">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:darktable="http://darktable.sf.net/"
xmlns:lr="http://ns.adobe.com/lightroom/1.0/" {attributes}>
{f"<dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject>" if keywords else ""}{elements}
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""


def described(text, other=""):
    return f'<dc:description><rdf:Alt><rdf:li xml:lang="x-default">{text}</rdf:li>{other}</rdf:Alt></dc:description>'


def values(path, name="dc:subject"):
    return Packet(path.read_bytes()).get(name)


def exiftool(*arguments):
    return subprocess.run(["exiftool", *arguments], check=True, capture_output=True).stdout


def test_keywords_join_a_sidecar_and_a_second_export_takes_back_only_its_own(export, photos):
    (sidecar := photos / "b/CAT.png.xmp").write_text(xmp('xmp:Rating="4" xmp:Label="a&#xA;b"', ["holiday", "Pets"]))
    export("xmp", photos, tags={"holiday": [3]})
    assert values(sidecar) == ["holiday", "Pets", "Other"]
    export("xmp", photos, ("Cats", "A/B & <c>"))
    assert values(sidecar) == ["holiday", "Pets", "A-B & <c>", "Cats"]
    assert values(sidecar, "digiKam:TagsList") == ["holiday", "Pets", "Clusters/A-B & <c>", "Clusters/Cats"]
    assert (values(sidecar, "xmp:Rating"), values(sidecar, "xmp:Label")) == (["4"], ["a\nb"])


def test_tags_and_the_tree_nest_and_a_fallback_name_is_no_keyword(export, tree, photos):
    export("xmp", photos, ("Pets", "Cluster 2"))
    assert not (photos / "=sum.jpg.xmp").exists()
    export("xmp", photos, ("Pets", "Cluster 2"), nest=True, tags={"Trips/Kenya": [3]}, notes={"stars": {3: 5}})
    sidecar = photos / "b/CAT.png.xmp"
    assert values(sidecar, "lr:hierarchicalSubject") == ["Clusters|Animals", "Clusters|Animals|Pets", "Trips|Kenya"]
    assert values(sidecar, "xmp:Rating") == ["5"]
    export("xmp", photos, tags_only=True, tags={"Trips/Kenya": [3]})
    assert (values(sidecar), values(photos / "a/cat.jpg.xmp")) == (["Kenya"], [])


def test_a_new_sidecar_starts_with_all_that_is_said_of_the_image(export, photos):
    inside = xmp('xmp:Rating="2" xmp:Label="Red"', ["holiday"], described("A tabby"))
    Image.new("RGB", (4, 4)).save(photos / "a/cat.jpg", xmp=inside.encode())
    (photos / "a/cat.xmp").write_text(xmp('xmp:Rating="5" darktable:history_end="3"'))
    export("xmp", photos)
    names = ("xmp:Rating", "xmp:Label", "dc:description", "dc:subject")
    sidecar = photos / "a/cat.jpg.xmp"
    assert [values(sidecar, name) for name in names] == [["5"], ["Red"], ["A tabby"], ["holiday", "Pets"]]
    assert "history_end" not in sidecar.read_text("utf-8")


def test_a_sidecar_that_holds_only_exported_keywords_is_filled_in(export, photos):
    Image.new("RGB", (4, 4)).save(photos / "a/cat.jpg", xmp=xmp('xmp:Rating="2"', ["holiday"]).encode())
    added = f'<k:Keywords xmlns:k="{OWN_NAMESPACE}"><rdf:Bag><rdf:li>Old</rdf:li></rdf:Bag></k:Keywords>'
    (sidecar := photos / "a/cat.jpg.xmp").write_text(xmp(keywords=["Old"], elements=added))
    export("xmp", photos)
    assert (values(sidecar), values(sidecar, "xmp:Rating")) == (["holiday", "Pets"], ["2"])


def test_a_corrected_caption_and_stars_are_read_back_and_nothing_is_lost(export, scan, photos):
    old = described("A dog", '<rdf:li xml:lang="de">Eine Katze</rdf:li>')
    (sidecar := photos / "a/cat.jpg.xmp").write_text(xmp('dc:title="Tom"', ["pet"], old))
    for caption in ("A cta", "A cat"):
        export("xmp", photos, notes={"caption": {1: caption}, "stars": {1: 3}})
    after = scan(photos)
    assert (after.pictures[1].caption, after.fields["rating"].value(1)) == ("A cat", 3)
    assert (values(sidecar, "dc:description"), values(sidecar, "msnn:Replaced")) == (["A cat", "Eine Katze"], ["A dog"])


def test_lightroom_sidecars_drop_the_extension_unless_two_would_share_one(export, tree, tmp_path):
    export("xmp-lightroom", tmp_path / "out")
    assert tree(tmp_path / "out") == ["=sum.xmp", "a/cat.xmp", "b/CAT.jpg.xmp", "b/CAT.png.xmp"]


@pytest.mark.parametrize("damaged", [xmp()[:200], "<other/>"])
def test_a_damaged_sidecar_is_named_and_left(export, photos, damaged):
    (sidecar := photos / "a/cat.jpg.xmp").write_text(damaged)
    summary = export("xmp", photos).summary
    assert str(sidecar) in summary and "Wrote 3 of 4" in summary
    assert sidecar.read_text() == damaged


@pytest.fixture
def assorted(tmp_path):
    """Each image has its caption and fields in another place."""
    (folder := tmp_path / "assorted").mkdir()

    def save(name, **metadata):
        pixels = np.random.default_rng(len(list(folder.iterdir()))).integers(0, 255, (16, 24, 3), np.uint8)
        Image.fromarray(pixels).save(folder / name, **metadata)

    def exif(description, taken="2023:05:03 10:11:12"):
        tags = Image.Exif()
        tags.update({Base.ImageDescription: description, Base.Make: "NIKON CORPORATION", Base.Model: "NIKON D70"})
        tags.update({Base.Artist: "Ann", Base.Rating: 3})
        tags[IFD.Exif] = {Base.DateTimeOriginal: taken}
        tags[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (38, 42, 44.371)}
        tags[IFD.GPSInfo] |= {GPS.GPSLongitudeRef: "W", GPS.GPSLongitude: (9, 8, 21.913)}
        return tags.tobytes()

    inside = xmp('xmp:Rating="2" dc:title="Tom" xmp:CreateDate="2001"', ["Pets"], described("A tabby")).encode()
    (prompt := PngImagePlugin.PngInfo()).add_text("parameters", "a fox in snow\nSteps: 20")
    prompt.add_itxt("XML:com.adobe.xmp", inside.decode())
    save("prompt.png", pnginfo=prompt)
    save("exif.jpg", exif=exif("The harbour at dawn"))
    save("camera.jpg", exif=exif("NIKON D70", "2023:02:30 00:00:00"))
    save("comment.jpg", comment="Two boats on the sand")
    for name in ("xmp.jpg", "xmp2.webp", "short.jpg", "long.jpg", "text.jpg", "table.jpg"):
        save(name, xmp=inside, exif=exif("Hidden by the XMP"))
    save("tiff.tif", tiffinfo={700: inside})
    paths = "<lr:hierarchicalSubject><rdf:Bag><rdf:li>People|Ann</rdf:li></rdf:Bag></lr:hierarchicalSubject>"
    save("paths.jpg", xmp=xmp(elements=paths).encode())
    save("plain.gif")
    (folder / "short.xmp").write_text(xmp('xmp:Rating="5"', elements=described("From Lightroom")))
    (folder / "long.jpg.xmp").write_text(xmp('xmp:Rating="1"'))
    (folder / "text.txt").write_text("From a text file")
    (folder / "captions.csv").write_text("file,caption\ntable.jpg,From a table\n")
    (folder / "labels.csv").write_text("file,kind\ntable.jpg,x\ntext.jpg,y\n")
    return {"folder": folder, "sets": (range(7), range(5, 13)), "tags": {"Pets": [0, 9], "People/Bo": range(13)}}


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "txt"])
def test_no_export_changes_what_a_scan_reads(export, scan, assorted, name):
    folder, chosen = assorted["folder"], FORMATS[name]
    before = collection_json(scan(folder))
    assert sum(bool(image["caption"]) for image in before["images"]) == 11
    places = ["", "sorted", "clusters", "labels", "captions", "plain", "../beside"]
    written = []
    for place in places + places:
        try:
            written += export(name, folder / (place + chosen.suffix), overwrite=True, **assorted).written
        except UserError as error:
            assert place != "../beside" and ("Choose" in str(error) or "holds the captions" in str(error))
        assert collection_json(scan(folder)) == before
    assert written


def test_copies_with_keywords_inside_keep_their_pixels_and_captions(export, scan, assorted, tmp_path):
    folder, out = assorted["folder"], tmp_path / "out"
    export("folders", out, ("All",), **assorted | {"sets": [range(13)]}, embed=True, notes={"stars": {2: 5}})
    (out / "All/metadata.csv").unlink()
    for original, copy in zip(scan(folder).pictures, scan(out / "All").pictures, strict=True):
        with Image.open(folder / original.file) as first, Image.open(path := out / "All" / copy.file) as second:
            is_inside = first.format in ("JPEG", "PNG", "TIFF")
            packet = Packet(second.info["xmp"] if is_inside else path.with_suffix(".xmp").read_bytes())
            assert first.tobytes() == second.tobytes()
        assert {"Clusters|All", "People|Bo"} <= set(packet.get("lr:hierarchicalSubject"))
        assert copy.caption == original.caption or copy.file == "table.jpg"
    assert scan(out).fields["rating"].value(2) == 5


def test_a_file_without_room_for_a_packet_is_left_as_it_is(photos):
    jpeg = (photos / "a/cat.jpg").read_bytes()
    assert embedded(jpeg, b"<x/>").endswith(jpeg[jpeg.index(b"\xff\xdb") :])
    assert [embedded(jpeg, bytes(70_000)), embedded(jpeg[:30], b"<x/>"), embedded(b"GIF89a", b"<x/>")] == [None] * 3


@needs_exiftool
def test_exiftool_reads_and_rewrites_the_sidecars(export, photos):
    image, sidecar = photos / "a/cat.jpg", photos / "a/cat.jpg.xmp"
    own = ["-IPTC:Keywords=Ann", "-IPTC:Credit=Museum", "-EXIF:Copyright=CC0", "-XMP-mwg-rs:RegionName=Ann"]
    exiftool("-overwrite_original", *own, "-XMP:Rating=4", "-DateTimeOriginal=2023:05:03 10:11:12", image)
    export("xmp", photos, ("First", "Other"))
    exiftool("-overwrite_original", "-Subject+=later", sidecar)
    export("xmp", photos, ("Café", "Other"))
    (tags,) = json.loads(exiftool("-json", "-validate", "-warning", "-xmp:all", sidecar))
    kept = {"Validate": "OK", "Rating": 4, "Credit": "Museum", "Rights": "CC0", "RegionName": "Ann"}
    assert tags.items() >= (kept | {"DateTimeOriginal": "2023:05:03 10:11:12"}).items()
    assert (tags["Subject"], tags["TagsList"]) == (["Ann", "later", "Café"], ["Ann", "Clusters/Café"])
