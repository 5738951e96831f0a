import csv

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.progress import Progress
from msnn_gui.resources import sample_folder


def test_the_sample_is_small_captioned_and_credited():
    collection = open_collection(sample_folder(), Cache(), Progress())
    with (sample_folder() / "captions.csv").open(encoding="utf-8") as table:
        credits = {row["file"]: row for row in csv.DictReader(table)}
    assert len(collection.pictures) > 280
    assert {p.file: p.caption for p in collection.pictures} == {file: row["caption"] for file, row in credits.items()}
    assert all(row["artist"] and row["licence"] == "public domain" for row in credits.values())
    assert sum(file.stat().st_size for file in sample_folder().iterdir()) < 4_000_000
