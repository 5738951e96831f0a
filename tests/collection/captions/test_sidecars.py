import json

import pytest

LONG = "Screenshot_20240101-120000_Some Long Application Name"


@pytest.mark.parametrize(
    ("image", "sidecar", "content"),
    [
        ("a.jpg", "a.txt", "猫の写真\r\n"),
        ("a.jpg", "a.caption", "猫の写真".encode("utf-16")),
        ("x/a.jpg", "x/A.JPG.TXT", "猫の写真".encode("utf-8-sig")),
        ("images/a.jpg", "captions/a.txt", "猫の写真"),
        ("a.jpg", "a.json", {"url": "u", "caption": "猫の写真"}),
        ("a.jpg", "a.jpg.json", {"title": "a.jpg", "description": "猫の写真"}),
        ("a.jpg", "a.jpg.supplemental-metadata.json", {"description": "猫の写真"}),
        ("a-edited.jpg", "a.jpg.supplemental-metadata.json", {"description": "猫の写真"}),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json", {"description": "猫の写真"}),
        (
            "PXL_20240101_120000123.MP(2).jpg",
            "PXL_20240101_120000123.MP.jpg.supplemental-met(2).json",
            {"description": "猫の写真"},
        ),
        (f"{LONG}.jpg", f"{LONG[:46]}.json", {"description": "猫の写真"}),
        (f"{LONG}(1).jpg", f"{LONG[:46]}(1).json", {"description": "猫の写真"}),
    ],
)
def test_each_kind_of_sidecar_is_found(folder, image, sidecar, content):
    folder.images(image, "other.jpg").write(sidecar, json.dumps(content) if isinstance(content, dict) else content)
    assert folder.captions() == {image: "猫の写真"}
    assert not folder.open().captions.unmatched


def test_takeout_names_that_are_cut_alike_are_told_apart_by_their_titles(folder):
    for copy, ending in (("", "B"), ("(1)", "A")):
        name = f"{LONG}{ending}.jpg"
        folder.images(name).write(f"{LONG[:46]}{copy}.json", json.dumps({"title": name, "description": ending}))
    assert folder.captions() == {f"{LONG}A.jpg": "A", f"{LONG}B.jpg": "B"}


def test_a_duplicate_does_not_take_the_caption_of_the_original(folder):
    folder.images("a.jpg", "a(1).jpg").write("a.jpg.json", '{"description": "first"}')
    assert folder.captions() == {"a.jpg": "first"}


def test_the_more_specific_sidecar_wins(folder):
    folder.images("cat.jpg", "cat.png").write("cat.txt", "either")
    folder.write("cat.png.txt", "the drawing")
    assert folder.captions() == {"cat.jpg": "either", "cat.png": "the drawing"}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", " \n"), ("a.txt", "0 0.5 0.5 0.2 0.1\n"), ("a.jpg.json", '{"title": "a.jpg", "description": ""}')],
)
def test_blanks_and_boxes_are_not_captions(folder, name, content):
    folder.images("a.jpg").write(name, content)
    assert folder.captions() == {}


def test_damaged_and_orphaned_sidecars_are_listed(folder):
    folder.images("a.jpg", "b.jpg")
    for name in ("a.txt", "b.json", "b.xmp", "gone.txt", "README.txt"):
        folder.write(name, "some words")
    assert [row.source for row in folder.open().captions.unmatched] == ["b.json", "b.xmp", "gone.txt"]


def test_names_are_text_only_on_request(folder):
    folder.images("Trips/RomeColosseum_IMG_0042.jpg", "DSC01234.jpg", "猫.jpg").write("猫.txt", "asleep")
    assert folder.captions() == {"猫.jpg": "asleep"}
    assert folder.captions(use_names=True) == {
        "Trips/RomeColosseum_IMG_0042.jpg": "Trips Rome Colosseum",
        "猫.jpg": "asleep\n猫",
    }
