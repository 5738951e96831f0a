import json

import numpy as np
import pytest
from PIL import Image

from msnn_gui.cli import main
from tests.contexts.scenery import SCENES, landscape, make_folder, use_model


@pytest.fixture
def run(tmp_path, monkeypatch):
    use_model(monkeypatch, available=False)
    monkeypatch.setattr("msnn_gui.workspace.runner.DEFAULT_SOURCES", ("hsv", "rgb"))
    monkeypatch.chdir(tmp_path)

    def run(*options):
        status = main(["contexts", "photos", "--out", "out.json", *options])
        return json.loads((tmp_path / "out.json").read_bytes()) if status == 0 else status

    return run


def test_masks_never_join_the_collection(run, tmp_path):
    make_folder(tmp_path / "photos", subfolders=True)
    first = run("--masks", "photos/masks")
    assert len(list((tmp_path / "photos" / "masks").rglob("*.png"))) == len(first["images"])
    assert run("--masks", "photos/beach") == run("--masks", "photos") == 2
    assert len(run("--masks", "photos/masks")["images"]) == len(first["images"])


def test_labels_and_masks(run, tmp_path, capsys):
    folder = make_folder(tmp_path / "photos", subfolders=True)
    Image.fromarray(landscape("beach", 99)[0]).resize((1200, 900)).save(folder / "beach" / "large.jpg")
    (tmp_path / "labels.csv").write_text("file,label\n" + "".join(f"{s}/00.png,{s.upper()}\n" for s in SCENES))
    result = run("--labels", "labels.csv", "--masks", "masks", "--dimensions", "200")
    assert result["format"] == 1 and result["settings"]["dimensions"] == 200
    assert "Without DINOv2" in capsys.readouterr().err
    ids = {context["id"] for context in result["contexts"]}
    for image in result["images"]:
        assert image["category"] == image["file"].split("/")[0].upper()
        assert {region["context"] for region in image["regions"]} <= ids
        mask = np.array(Image.open(tmp_path / "masks" / f"{image['file']}.png"))
        assert mask.shape == (image["height"], image["width"])
        shares = np.bincount(mask.ravel()) / mask.size
        np.testing.assert_allclose(shares, [0, *(region["area"] for region in image["regions"])], atol=0.01)


def test_subfolders_teach_by_default_and_clusters_on_request(run, tmp_path):
    make_folder(tmp_path / "photos", subfolders=True)
    assert {context["name"] for context in run()["contexts"]} == set(SCENES)
    categories = {image["category"] for image in run("--from-clusters")["images"]}
    assert len(categories) > 1 and not categories & set(SCENES)


def test_parts_are_named_and_where_is_obeyed(run, tmp_path, monkeypatch):
    use_model(monkeypatch)
    make_folder(tmp_path / "photos", subfolders=True)
    result = run("--where", "folder=meadow", "--parts-alone", "--masks", "masks")
    names = {feature["id"]: feature["name"] for feature in result["features"]}
    assert len(result["images"]) == len(list(tmp_path.glob("masks/*/*.png"))) == 12
    for image in result["images"]:
        assert {names[region["feature"]] for region in image["regions"]} == {"sky", "grass", "sheep"}
        assert image["category"] in {context["name"] for context in result["contexts"]}
    assert run("--where", "folder=moon") == 2


def test_one_blank_image(run, tmp_path):
    (tmp_path / "photos").mkdir()
    Image.new("RGB", (30, 20)).save(tmp_path / "photos" / "blank.png")
    result = run()
    assert result["images"][0]["regions"] == [{"context": 0, "area": 1, "feature": 0, "oddness": 0}]
    assert result["features"] == [{"id": 0, "name": "smooth black"}]
    assert result["measures"]["cs"] is None


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ("beach-00.png,sand\nbeach-01.png,sand\n", ["--labels", "labels.csv"], "only one class"),
        ("other.png,a\nanother.png,b\n", ["--labels", "labels.csv"], "labels.csv"),
        ("", ["--labels", "missing.csv"], "missing.csv"),
        ("", ["--dimensions", "0"], "dimensions"),
        ("", ["--epsilon", "3"], "even"),
        ("", ["--masks", "labels.csv"], "Cannot write masks"),
        ("", ["--masks", "photos"], "one of your images"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, capsys, rows, options, cause):
    folder = make_folder(tmp_path / "photos")
    Image.new("RGB", (9, 9)).save(folder / "beach-00.png.png")
    (tmp_path / "labels.csv").write_text("file,label\n" + rows)
    assert run(*options) == 2
    assert cause in capsys.readouterr().err.splitlines()[-1] and not (tmp_path / "out.json").exists()
