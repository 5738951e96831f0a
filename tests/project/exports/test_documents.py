import base64
import csv
import io
import json
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from msnn_gui.errors import UserError
from msnn_gui.project.exports import gallery

CATALOGUE = """file,caption,Name,made,depth,GPS position,spot
=sum.jpg,"=1+1 ""<script>alert(1)</script>",@Ann,c. 1630,-2.5,"38.7123, -9.1456",38.7123 -9.1456
a/cat.jpg,A cat,Bo,1938,3,,
"""
DECIDED = {
    "tags": {"Animals/Cats": [1], "Trips": [1]},
    "notes": {"stars": {1: 4}, "caption": {1: "A tabby"}, "label:Name": {1: "Cy"}},
    "aside": [4],
}


@pytest.fixture
def catalogued(photos):
    (photos / "catalogue.csv").write_text(CATALOGUE)


def test_the_table_has_every_column_and_decision_and_no_formula(export, catalogued, tmp_path):
    export("csv", tmp_path / "out.csv", ("Pets", "@home, ok"), nest=True, **DECIDED)
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert list(rows[0].values())[:6] == ["./=sum.jpg", "1", "'@home, ok", "12.50", "Hues; Words", ""]
    first = {"modalities": "Colour; Words", "Name (original)": "'@Ann", "made": "c. 1630", "depth": "-2.5"}
    second = {"tags": "Animals/Cats; Trips", "stars": "4", "caption": "A tabby", "parents": "Animals", "folder": "a"}
    assert rows[0].items() >= first.items() and rows[0]["caption"].startswith("'=1+1")
    assert rows[1].items() >= second.items()
    assert [(row["Name (original)"], row["Name (corrected)"]) for row in rows[:2]] == [("'@Ann", "'@Ann"), ("Bo", "Cy")]
    assert (rows[3]["name"], rows[3]["other_clusters"]) == ("'@home, ok", "Pets")
    assert [row["set_aside"] for row in rows] == ["", "", "", "", "yes"]


@pytest.mark.parametrize(
    ("options", "images", "members"),
    [
        ({}, [1, 0, 0, 1, None], [[1, 2, 3], [3, 0]]),
        ({"best_only": True}, [1, 0, 0, 1, None], [[1, 2], [3, 0]]),
        ({"only": 1}, [0, 0], [[3, 0]]),
        ({"images": np.int32([2, 4])}, [0, None], [[2]]),
    ],
)
def test_json_holds_what_was_chosen(export, scan, photos, tmp_path, options, images, members):
    export("json", tmp_path / "out.json", **options)
    data, files = json.loads((tmp_path / "out.json").read_bytes()), [p.file for p in scan(photos).pictures]
    assert [image["cluster"] for image in data["images"]] == images
    assert [[files.index(file) for file in cluster["members"]] for cluster in data["clusters"]] == members


def test_json_has_fields_and_decisions(export, catalogued, tmp_path):
    export("json", tmp_path / "out.json", **DECIDED)
    data = json.loads((tmp_path / "out.json").read_bytes())
    cat = {"caption": "A tabby", "tags": ["Animals/Cats", "Trips"], "stars": 4, "labels": {"Name": "Cy"}}
    assert data["images"][1].items() >= cat.items() and data["images"][1]["fields"]["depth"] == 3
    assert [image.get("set_aside") for image in data["images"]] == [None] * 4 + [True]
    assert data["clusters"][0]["modalities"] == ["colour", "text"]


def test_corrected_captions_replace_only_their_own_text_files(export, scan, tree, photos):
    (photos / "a/cat.caption").write_text("wrnog")
    (photos / "b/CAT.txt").write_text("both")
    (photos / "é猫.txt").write_text(boxes := "0 0.5 0.5 0.2 0.2\n")
    with pytest.raises(UserError, match="No caption"):
        export("txt", photos)
    corrected = {"caption": {0: "sums", 1: "right", 3: "the PNG", 4: "neko"}}
    assert export("txt", photos, notes=corrected, overwrite=True).existing == [photos / "a/cat.caption"]
    assert [picture.caption for picture in scan(photos).pictures] == ["sums", "right", "both", "the PNG", "neko"]
    assert (photos / "é猫.txt").read_text() == boxes


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append((self.tags[-1][0] if self.tags else "", text.strip()))

    def within(self, *tags):
        return [text for tag, text in self.texts if tag in tags and text]

    def images(self):
        sources = [attributes["src"] for tag, attributes in self.tags if tag == "img"]
        return [Image.open(io.BytesIO(base64.b64decode(source.partition("base64,")[2]))) for source in sources]


@pytest.fixture
def page(export, catalogued, tmp_path):
    def page(*arguments, **given):
        export("html", tmp_path / "out.html", *arguments, overwrite=True, **given)
        return Page(tmp_path / "out.html")

    return page


def test_the_gallery_holds_its_images_and_keeps_text_as_text(page):
    made = page(("<script>x</script>", "Other"), **DECIDED)
    assert [round(image.getpixel((5, 5))[0] / 50) for image in made.images()] == [1, 2, 3, 3, 0, 4]
    assert made.within("h2") == ["<script>x</script>", "Other", "Set aside"]
    assert {"Colour", "Words", "★★★★", "Animals › Cats"} <= set(made.within("span"))
    assert "A tabby" in made.within("summary") and "Cy" in made.within("dd")
    assert not {"script", "link"} & {tag for tag, _ in made.tags}


def test_the_gallery_nests_by_the_tree_or_by_tags_and_lists_its_contents(page):
    nested, tagged = page(nest=True), page(by="tags", **DECIDED)
    assert (nested.within("h2"), nested.within("h3")) == (["Animals", "Unclustered"], ["Pets", "Other"])
    assert (tagged.within("h2"), tagged.within("h3")) == (["Animals", "Trips", "Untagged", "Set aside"], ["Cats"])
    links = [attributes["href"] for tag, attributes in tagged.tags if tag == "a"]
    assert links == [f"#{attributes['id']}" for tag, attributes in tagged.tags if tag == "section"]


def test_the_gallery_leaves_out_coordinates_unless_asked(page):
    assert "38.71" not in str(page().texts) and "c. 1630" in page().within("dd")
    assert "38.7123" in page(coordinates=True).within("dd")


def test_a_large_gallery_lists_the_rest_by_name(page, monkeypatch):
    monkeypatch.setattr(gallery, "MOST_THUMBNAILS", 5)
    made = page()
    assert len(made.images()) == 5 and "1 more" in made.within("summary")
