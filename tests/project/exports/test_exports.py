import base64
import csv
import errno
import io
import json
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.edits import Edits
from msnn_gui.project.exports import FORMATS, gallery
from msnn_gui.project.exports.folders import safe_name
from msnn_gui.project.exports.model import Contents
from msnn_gui.project.exports.writing import prepare
from msnn_gui.project.exports.xmp import Packet

FILES = ["=sum.jpg", "a/cat.jpg", "b/CAT.jpg", "b/CAT.png", "é猫.jpg"]
SIDECAR = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/" xmp:Rating="4">
<dc:subject><rdf:Bag><rdf:li>holiday</rdf:li><rdf:li>Pets</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""


@pytest.fixture
def photos(tmp_path):
    for number, file in enumerate(FILES):
        (path := tmp_path / "photos" / file).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (20, 10), (50 * number, 0, 0)).save(path)
    (tmp_path / "photos" / "=sum.txt").write_text('=1+1 "<script>alert(1)</script>')
    return open_collection(tmp_path / "photos", Cache(), Progress())


def contents(collection, names=("Pets", "Other"), pick=None, removed=(), **options):
    """Image 3 is in both clusters, and best in the second. Image 4 is in neither."""
    sets = ([1, 2, 3], [3, 0])
    groups = tuple(Group(n, names[n], np.int32(sets[n]), ("hsv", "words"), 12.5) for n in range(2))
    arrangement = Arrangement(groups, np.int32([1, 0, 0, 1, -1]), np.int32([4]), Edits(removed=np.int32(removed)))
    return Contents.of(collection, Cache(), arrangement, None if pick is None else [groups[pick]], **options)


def export(name, what, destination, overwrite=False):
    planned = prepare(FORMATS[name], what, destination, Progress())
    planned.run(Progress(), overwrite)
    return planned


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


def keywords(path, name="dc:subject"):
    return Packet(path.read_bytes()).get(name)


def test_the_table_has_a_row_for_each_image_and_no_formula(photos, tmp_path):
    export("csv", contents(photos, ("Pets", "@home, ok")), tmp_path / "out.csv")
    rows = list(csv.reader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert rows[1] == ["./=sum.jpg", "1", "'@home, ok", "12.50", "hsv;words", "", "'" + photos.pictures[0].caption]
    assert (rows[4][2], rows[4][5]) == ("'@home, ok", "Pets")
    assert rows[5] == ["é猫.jpg", *[""] * 6]


@pytest.mark.parametrize(
    ("options", "images", "members"),
    [
        ({}, [1, 0, 0, 1, None], [[1, 2, 3], [3, 0]]),
        ({"best_only": True}, [1, 0, 0, 1, None], [[1, 2], [3, 0]]),
        ({"pick": 1}, [0, 0], [[3, 0]]),
        ({"images": np.int32([2, 4])}, [0, None], [[2]]),
    ],
)
def test_json_holds_what_was_chosen(photos, tmp_path, options, images, members):
    export("json", contents(photos, **options), tmp_path / "out.json")
    data = json.loads((tmp_path / "out.json").read_bytes())
    assert [image["cluster"] for image in data["images"]] == images
    assert [[FILES.index(file) for file in cluster["members"]] for cluster in data["clusters"]] == members


@pytest.mark.parametrize("name", ["folders", "links", "hardlinks"])
def test_equal_names_do_not_collide(photos, tmp_path, name):
    export(name, contents(photos, ("Pets", "pets")), out := tmp_path / "out")
    files = ["Pets/CAT (2).jpg", "Pets/CAT.png", "Pets/cat.jpg", "Unclustered/é猫.jpg", "pets (2)/=sum.jpg"]
    assert tree(out) == [*files, "pets (2)/CAT.png"]
    original, exported = photos.folder / "b/CAT.jpg", out / files[0]
    assert exported.read_bytes() == original.read_bytes()
    assert (exported.is_symlink(), exported.samefile(original)) == (name == "links", name != "folders")


def test_removed_images_get_a_folder_of_their_own(photos, tmp_path):
    export("links", contents(photos, removed=[4]), tmp_path / "out")
    assert tree(tmp_path / "out")[-1] == "Set aside/é猫.jpg"


def test_a_raw_file_goes_with_its_jpeg(photos, tmp_path):
    (photos.folder / "b/CAT.NEF").write_bytes(b"raw")
    export("folders", contents(replace(photos, raw_twins={"b/CAT.jpg": "b/CAT.NEF"})), tmp_path / "out")
    assert (tmp_path / "out/Pets/CAT (2).NEF").read_bytes() == b"raw"


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("../up", "_up"),
        ("..", "_"),
        ("CON", "_CON"),
        ("nul.x", "_nul.x"),
        ('a:b?"\n. ', "a_b___"),
        ("猫" * 300, "猫" * 26),
    ],
)
def test_any_name_makes_one_ordinary_folder(name, safe):
    assert safe_name(name) == safe


def test_nothing_is_overwritten_unasked(photos, tmp_path):
    (theirs := tmp_path / "out/Pets/cat.jpg").parent.mkdir(parents=True)
    theirs.write_text("theirs")
    first = export("folders", contents(photos), tmp_path / "out")
    assert (first.existing, first.skipped, theirs.read_text()) == ([theirs], 1, "theirs")
    export("folders", contents(photos), tmp_path / "out", overwrite=True)
    assert theirs.read_bytes() == (photos.folder / "a/cat.jpg").read_bytes()


def test_copies_over_earlier_links_do_not_write_through_them(photos, tmp_path):
    before = [(photos.folder / file).read_bytes() for file in FILES]
    export("links", contents(photos), tmp_path / "out")
    export("folders", contents(photos, ("Other", "Pets")), tmp_path / "out", overwrite=True)
    assert [(photos.folder / file).read_bytes() for file in FILES] == before


def test_an_image_is_never_replaced(photos, tmp_path):
    (tmp_path / "alias").symlink_to(photos.folder)
    for name, destination in (("links", tmp_path / "alias"), ("csv", photos.folder / "é猫.jpg")):
        with pytest.raises(UserError, match="one of your images"):
            export(name, contents(photos, ("a", "b")), destination, overwrite=True)


def test_a_vanished_file_is_reported_and_the_rest_written(photos, tmp_path):
    (photos.folder / "a/cat.jpg").unlink()
    summary = export("links", contents(photos), tmp_path / "out").summary
    assert "Wrote 5 of 6 files" in summary and "cat.jpg has gone" in summary


def test_a_full_disk_stops_the_export_and_leaves_no_half_file(photos, tmp_path):
    def fill_up(path, _):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    planned = prepare(FORMATS["folders"], contents(photos), tmp_path / "out", Progress())
    planned.outputs[2] = replace(planned.outputs[2], write=fill_up)
    planned.run(Progress())
    assert tree(tmp_path / "out") == ["Pets/CAT (2).jpg", "Pets/cat.jpg"]
    assert "Wrote 2 of 6 files" in planned.summary and "CAT.png: No space left" in planned.summary


def test_keywords_join_a_sidecar_and_a_second_export_takes_back_only_its_own(photos):
    (sidecar := photos.folder / "b/CAT.png.xmp").write_text(SIDECAR)
    export("xmp", contents(photos), photos.folder)
    assert keywords(sidecar) == ["holiday", "Pets", "Other"]
    export("xmp", contents(photos, ("Cats", "A/B & <c>")), photos.folder)
    assert keywords(sidecar) == ["holiday", "Pets", "A-B & <c>", "Cats"]
    assert keywords(sidecar, "digiKam:TagsList") == ["holiday", "Pets", "Clusters/A-B & <c>", "Clusters/Cats"]
    assert 'xmp:Rating="4"' in sidecar.read_text("utf-8")


def test_exported_keywords_do_not_come_back_as_captions(photos):
    export("xmp", contents(photos), photos.folder)
    assert open_collection(photos.folder, Cache(), Progress()).pictures == photos.pictures


def test_a_new_sidecar_starts_with_the_images_own_keywords(photos):
    Image.new("RGB", (4, 4)).save(photos.folder / "a/cat.jpg", xmp=SIDECAR.encode())
    export("xmp", contents(photos, ("Cats", "Other")), photos.folder)
    assert keywords(photos.folder / "a/cat.jpg.xmp") == ["holiday", "Pets", "Cats"]


def test_lightroom_sidecars_drop_the_extension_unless_two_would_share_one(photos, tmp_path):
    export("xmp-lightroom", contents(photos), tmp_path / "out")
    assert tree(tmp_path / "out") == ["=sum.xmp", "a/cat.xmp", "b/CAT.jpg.xmp", "b/CAT.png.xmp"]


@pytest.mark.parametrize("damaged", [SIDECAR[:200], "<other/>"])
def test_a_damaged_sidecar_is_named_and_left(photos, damaged):
    (sidecar := photos.folder / "a/cat.jpg.xmp").write_text(damaged)
    summary = export("xmp", contents(photos), photos.folder).summary
    assert str(sidecar) in summary and "Wrote 3 of 4" in summary
    assert sidecar.read_text() == damaged


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool")
def test_exiftool_reads_and_rewrites_the_sidecars(photos):
    def exiftool(*options):
        return subprocess.run(["exiftool", *options, sidecar], check=True, capture_output=True).stdout

    sidecar = photos.folder / "a/cat.jpg.xmp"
    exiftool("-Subject=Ann", "-HierarchicalSubject=People|Ann", "-Rating=4")
    export("xmp", contents(photos, ("First", "Other")), photos.folder)
    exiftool("-overwrite_original", "-Subject+=later")
    export("xmp", contents(photos, ("Café", "Other")), photos.folder)
    (tags,) = json.loads(exiftool("-json", "-validate", "-warning", "-xmp:all"))
    assert (tags["Validate"], tags["Rating"], tags["Subject"]) == ("OK", 4, ["Ann", "later", "Café"])
    assert tags["HierarchicalSubject"] == ["People|Ann", "Clusters|Café"]
    assert tags["TagsList"] == ["People/Ann", "Clusters/Café"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def images(self):
        sources = [attributes["src"] for tag, attributes in self.tags if tag == "img"]
        return [Image.open(io.BytesIO(base64.b64decode(source.partition("base64,")[2]))) for source in sources]


def test_the_gallery_holds_its_images_and_keeps_text_as_text(photos, tmp_path):
    export("html", contents(photos, ("<script>x</script>", "Other")), tmp_path / "out.html")
    page = Page(tmp_path / "out.html")
    assert [round(image.getpixel((5, 5))[0] / 50) for image in page.images()] == [1, 2, 3, 3, 0, 4]
    assert {"<script>x</script>", "Words", "Unclustered"} <= set(page.texts)
    assert not {"script", "link"} & {tag for tag, _ in page.tags}


def test_a_large_gallery_lists_the_rest_by_name(photos, tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "MOST_THUMBNAILS", 5)
    export("html", contents(photos), tmp_path / "out.html")
    page = Page(tmp_path / "out.html")
    assert len(page.images()) == 5 and "1 more" in page.texts
