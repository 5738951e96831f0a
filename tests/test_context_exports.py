import csv
import json

import numpy as np
from PIL import Image

from msnn_gui.context_exports import export_folder
from msnn_gui.context_pipeline import discover
from msnn_gui.progress import Progress
from tests.contexts.scenery import make_folder, opened, truth, use_model


def test_exports_keep_names_as_text_and_overwrite_nothing(tmp_path, monkeypatch):
    use_model(monkeypatch)
    collection, cache = opened(make_folder(tmp_path / "photos", subfolders=True))
    awkward = {"beach": "=1+1", "meadow": "../up", "street": "..\\up"}
    found = discover(collection, cache, [awkward[scene] for scene in truth(collection)], descriptor="look")
    for extra in ("cut-outs", ""):
        export_folder(found, tmp_path, extra).run(Progress())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["contexts", "contexts 2", "photos"]

    folder = tmp_path / "contexts"
    rows = list(csv.DictReader((folder / "regions.csv").read_text(encoding="utf-8-sig").splitlines()))
    images = json.loads((folder / "contexts.json").read_bytes())["images"]
    assert [int(row["context"]) for row in rows] == [each["context"] for image in images for each in image["regions"]]
    assert rows[0]["category"] == "'=1+1" and images[0]["category"] == "=1+1"
    assert {row["part"] for row in rows} >= {"sky", "sand", "car"}
    cutouts = list(folder.glob("cut-outs/*/*.png"))
    assert len(cutouts) == len(rows) and len({path.parent for path in cutouts}) == 3
    with Image.open(next(folder.glob("cut-outs/*/00 (1-1).png"))) as sand:
        assert set(np.unique(sand.getchannel("A"))) == {0, 255}

    export_folder(found, collection.folder, "cut-outs").run(Progress())
    assert opened(collection.folder)[0].pictures == collection.pictures
