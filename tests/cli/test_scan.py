import json
import os
import sys

import pytest
from PIL import Image

from msnn_gui.cli import main

NAME = os.fsdecode(b"sub/caf\xe9.png") if sys.platform == "linux" else "sub/café.png"


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos" / "sub").mkdir(parents=True)
    for name in ("a.jpg", NAME):
        Image.new("RGB", (8, 6)).save(tmp_path / "photos" / name)
    (tmp_path / "photos" / "empty.jpg").touch()
    return tmp_path / "photos"


def test_scan_lists_images_captions_and_skipped_files(photos, tmp_path, capfd):
    (tmp_path / "c.csv").write_text("file,caption\na.jpg,猫\nlost.jpg,x", encoding="utf-8")
    assert main(["scan", "photos", "--captions", "c.csv", "--out", "scan.json"]) == 0
    scan = json.loads((tmp_path / "scan.json").read_text(encoding="utf-8"))
    assert [image.pop("fields")["folder"] for image in scan["images"]][1] == "sub"
    assert scan == {
        "format": 1,
        "images": [
            {"file": "a.jpg", "caption": "猫", "width": 8, "height": 6},
            {"file": NAME, "caption": "", "width": 8, "height": 6},
        ],
        "skipped": [{"file": "empty.jpg", "reason": "the file is empty"}],
    }
    printed = capfd.readouterr()
    assert printed.out == ""
    assert "Captions for 1 of 2 images, from c.csv" in printed.err
    assert "row 3: no such image (lost.jpg)" in printed.err


def test_a_dash_writes_to_standard_output(capfd):
    assert main(["scan", "photos", "--out", "-"]) == 0
    assert len(json.loads(capfd.readouterr().out)["images"]) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere --out o.json", "nowhere does not exist"),
        ("photos --out missing/o.json", "missing does not exist"),
        ("photos --out photos", "it is a folder"),
        ("photos --out photos/a.jpg", "looks like an image"),
        ("photos --captions photos/one.csv --out photos/one.csv", "the captions"),
        ("photos --captions none.csv --out o.json", "none.csv: it does not exist"),
        ("photos --captions photos/one.csv --caption-column x --out o.json", "no column 'x', only file, caption"),
        ("photos --out o.json", "one.csv or two.csv"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(photos, tmp_path, capfd, arguments, cause):
    for name in ("one", "two"):
        (photos / f"{name}.csv").write_text(f"file,caption\na.jpg,{name}")
    assert main(["scan", *arguments.split()]) == 2
    assert cause in capfd.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "o.json").exists()
