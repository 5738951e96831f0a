from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.fields.dates import moment
from msnn_gui.collection.fields.inference import inferred
from msnn_gui.collection.fields.table import FieldTable
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.errors import UserError
from msnn_gui.pipeline import analyse
from msnn_gui.progress import Progress
from msnn_gui.workspace.api import Workspace


def analysed(sources, **columns):
    size = len(next(iter(columns.values())))
    fields = [inferred(name, size, {n: str(x) for n, x in enumerate(cells) if x}) for name, cells in columns.items()]
    pictures = tuple(Picture(f"{n}.jpg", str(n), 1, 1) for n in range(size))
    *_, analysis = analyse(Collection(Path(), pictures, fields=FieldTable(fields)), Cache(), Progress(), sources)
    return analysis


def nearest(analysis, source):
    return analysis.neighbours(source)[:, 1].tolist()


def test_time_tells_seconds_apart_and_leaves_out_the_undated():
    taken = [moment(1.7e9 + second).isoformat() for second in (0, 60, 2, 63)]
    assert nearest(analysed(["time"], taken=[*taken, ""]), "time") == [2, 3, 0, 1, -1]


def test_place_reaches_across_the_date_line():
    analysis = analysed(["place"], latitude=[1, 1, 1, 1, ""], longitude=[179.9, 170, -179.9, 171, ""])
    assert nearest(analysis, "place") == [2, 3, 0, 1, -1]


def test_any_field_is_a_source():
    analysis = analysed(["field:maker", "field:price"], maker=["a", "b", "a", "b", ""], price=[1, 2, 10, 12, 13])
    assert nearest(analysis, "field:maker") == [2, 3, 0, 1, -1]
    assert nearest(analysis, "field:price") == [1, 0, 3, 4, 3]


def test_a_source_that_no_image_has_says_so():
    assert "Place" in analysed(["time", "place"], year=np.arange(1990, 1995)).notes[0]
    with pytest.raises(UserError, match="no image has a time"):
        analysed(["time"], maker=["a", "b"])


def test_events_are_found_and_named(tmp_path):
    hours = {"2023-05-0{}T1{}:00": ("345", 38.71, -9.14), "2023-06-0{}T1{}:00": ("9", 48.86, 2.35)}
    rows = [
        (form.format(day, hour), *(position if hour % 3 == 0 else ("", "")))
        for form, (days, *position) in hours.items()
        for day in days
        for hour in range(9)
    ]
    for n in range(len(rows)):
        Image.new("L", (4, 4), n).save(tmp_path / f"{n}.png")
    lines = [f"{n}.png,{','.join(map(str, row))}" for n, row in enumerate(rows)]
    (tmp_path / "photos.csv").write_text("\n".join(["file,taken,latitude,longitude", *lines]))
    clusters = Workspace(tmp_path, sources=["time", "place"], edits=False).clusters()
    assert {one.name: len(one.files) for one in clusters} == {"Lisbon, 3–5 May 2023": 27, "Paris, 9 June 2023": 9}
