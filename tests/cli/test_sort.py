"""`msnn sort`, and the Python API for tags, stars and captions."""

import json

import pytest

from msnn_gui.cli import main
from msnn_gui.errors import UserError
from msnn_gui.workspace.api import Workspace

SOURCES = ("hsv", "edges", "words")


def sort(themed, tmp_path, *options, sources="hsv,edges,words"):
    out = tmp_path / "sorted.json"
    code = main(["sort", str(themed.collection.folder), "--sources", sources, *options, "--out", str(out)])
    return json.loads(out.read_bytes())["images"] if code == 0 else code


def by_theme(images, key):
    return {theme: {image[key] for image in images if image["file"][0] == theme} for theme in "afo"}


def test_examples_sort_the_rest_and_leave_out_what_fits_nowhere(themed, tmp_path):
    rows = [f"{theme}{n:02}.png,{label}" for theme, label in (("a", "Red/1"), ("f", "Green")) for n in range(4)]
    (tmp_path / "examples.csv").write_text("\n".join(["file,label", *rows]))
    images = sort(themed, tmp_path, "--examples", str(tmp_path / "examples.csv"))
    assert by_theme(images, "category") == {"a": {"Red/1"}, "f": {"Green"}, "o": {None}}
    assert all(image["best"] in ("Red/1", "Green") and 0 <= image["confidence"] <= 1 for image in images)
    assert {"caption", "width", "fields"} < set(images[0])


def test_names_alone_are_found_in_captions(themed, tmp_path):
    images = sort(themed, tmp_path, "--categories", "apples, ocean,,Ocean")
    assert by_theme(images, "category") == {"a": {"apples"}, "f": {None}, "o": {"ocean"}}


@pytest.mark.parametrize("options", [(), ("--categories", ","), ("--categories", "a,b"), ("--examples", "none.csv")])
def test_what_cannot_be_sorted_gets_one_line(themed, tmp_path, capfd, options):
    assert sort(themed, tmp_path, *options, sources="hsv") == 2
    assert capfd.readouterr().err.splitlines()[-1].startswith("msnn: ")


def test_tags_stars_and_captions_from_python(themed):
    workspace = Workspace(themed.collection.folder, sources=SOURCES)
    workspace.tags.add("Kinds/Red", ["a00.png", "a01.png", "a02.png"])
    workspace.tags.add("kinds/Blue", ["o00.png", "o01.png"])
    workspace.tags.reject("Kinds/Red", "a03.png")
    workspace.tags.set_stars("a00.png", 4)
    workspace.correct_captions({"f00.png": "A wood"})
    assert workspace.replace_in_captions("dusk", "night") == 30
    with pytest.raises(UserError, match="no image 'z.png'"):
        workspace.tags.add("Kinds/Red", "z.png")

    workspace = Workspace(themed.collection.folder, sources=SOURCES)
    assert (len(workspace.tags.all()["Kinds"]), workspace.tags.stars()) == (5, {"a00.png": 4})
    pictures = workspace.result("collection").collection.pictures
    assert [picture.caption for picture in pictures[20:22]] == ["A wood", "The forest at night"]
    suggested = workspace.tags.suggestions()
    assert {tag: {file[0] for file in files} for tag, files in suggested.items()} == {
        "Kinds/Blue": {"o"},
        "Kinds/Red": {"a"},
    }
    assert not {"a00.png", "a03.png"} & set(suggested["Kinds/Red"])
    assert len(set(workspace.tags.questions("kinds", 5)) - {"a03.png", *workspace.tags.all()["Kinds"]}) == 5
