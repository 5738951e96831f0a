import json
import shutil

import numpy as np
import pytest
from PIL import Image

from msnn_gui import Workspace
from msnn_gui.cli import main
from msnn_gui.explore.review.findings import BURSTS, CONFLICTS, WRONG_LABELS
from msnn_gui.project.edits import Tag
from msnn_gui.workspace.review.decisions import dismiss

STRAY = {"file": "train/red/stray.jpg", "label": "red", "suggested": "blue"}


@pytest.fixture(autouse=True)
def no_models(monkeypatch):
    monkeypatch.setenv("MSNN_SKIP_MODELS", "all")


def reviewed(folder, *options):
    assert main(["review", str(folder), *options, "--out", str(out := folder.parent / "review.json")]) == 0
    return json.loads(out.read_bytes())


def test_everything_is_found_without_being_asked(messy, tmp_path):
    (messy / "train/red/soft.jpg").rename(messy / "train/red/soft & 'low'.jpg")
    found = reviewed(messy, "--page", str(tmp_path / "page.html"))
    assert found["copies"] == [["train/red/00.jpg", "train/red/00 small.jpg"]]
    assert found["variants"] == [["train/blue/01.jpg", "test/blue/mirror.jpg"]]
    assert found["changes"] == {"test/blue/mirror.jpg": "mirrored"}
    assert [(burst[0], len(burst)) for burst in found["bursts"]] == [("train/red/frame 1.jpg", 3)]
    assert found["poor"] == [{"file": "train/red/soft & 'low'.jpg", "reason": "blurred"}]
    assert found["wrong_labels"] == [STRAY]
    assert found["leaks"] == [["test/blue/mirror.jpg", "train/blue/01.jpg"]]
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "soft &amp; &#x27;low" in page and "1 wrong label" in page and page.count("data:image/jpeg") == 15

    narrowed = reviewed(messy, "--where", "folder=train")
    assert narrowed["copies"] == found["copies"] and narrowed["leaks"] == narrowed["variants"] == []


def test_labels_and_splits_from_a_table(messy):
    files = sorted(path.relative_to(messy).as_posix() for path in messy.rglob("*.jpg"))
    rows = [f"{file},{int('red' in file)},{'b' if 'small' in file else 'a'}" for file in files]
    (messy / "table.csv").write_text("\n".join(["file,hue,part", *rows]))
    found = reviewed(messy, "--labels-from", "hue", "--splits-from", "part")
    assert found["wrong_labels"] == [STRAY | {"label": "1", "suggested": "0"}]
    assert found["leaks"] == found["copies"] != []


def test_an_unknown_field_is_one_line(messy, capfd):
    assert main(["review", str(messy), "--labels-from", "foldr", "--out", str(messy.parent / "out.json")]) == 2
    assert "Did you mean 'folder'?" in capfd.readouterr().err.splitlines()[-1]


def test_decisions_are_remembered_until_a_set_grows(messy):
    shutil.copy(messy / "train/blue/03.jpg", messy / "train/red/twin.jpg")
    photos = Workspace(messy)
    review = photos.review()
    (conflict,) = review.left[CONFLICTS]
    assert photos.files(conflict.images) == ("train/blue/03.jpg", "train/red/twin.jpg")
    labels = {int(one.images[0]): one.suggested for one in review.left[WRONG_LABELS]}
    photos.edit("Correct", lambda edits: dismiss(review.relabelled(edits, labels), review.left[BURSTS]))
    found = reviewed(messy)
    assert found["wrong_labels"] == found["label_conflicts"] == found["bursts"] == []
    assert set(photos.result("collection").edits.notes["label:folder"].values()) == {"blue"}

    Image.open(messy / "train/red/frame 0.jpg").rotate(0, translate=(2, -3)).save(messy / "train/red/frame 3.jpg")
    assert [len(burst) for burst in reviewed(messy)["bursts"]] == [4]


def test_tags_as_labels(messy):
    photos = Workspace(messy)
    red = np.array(["red" in file for file in photos.files(photos.images())])
    tags = {"Hue/Red": Tag(photos.images()[red]), "Hue/Blue": Tag(photos.images()[~red]), "Seen": Tag(photos.images())}
    photos.edit("Tag", lambda edits: edits.with_tags(tags))
    review = photos.review("tags/Hue")
    assert review.json()["wrong_labels"] == [STRAY | {"label": "Hue/Red", "suggested": "Hue/Blue"}]
    image = int(review.left[WRONG_LABELS][0].images[0])
    photos.edit("Correct", lambda edits: review.relabelled(edits, {image: "Hue/Blue"}))
    assert photos.result("collection").edits.tags_of(image) == ["Hue/Blue", "Seen"]


def test_folders_that_are_not_classes_are_left_alone(messy):
    for number, path in enumerate(sorted(messy.rglob("*.jpg"))):
        (folder := messy / ("from Ann", "from Bo", "inbox")[number % 3]).mkdir(exist_ok=True)
        path.rename(folder / path.name)
    assert WRONG_LABELS not in Workspace(messy).review().found
