"""A data folder that the release with format 1 wrote, for a folder called /photos/trip."""

import hashlib
import json
import os
import time
from dataclasses import replace
from pathlib import Path

import pytest
from xxhash import xxh3_64_hexdigest

from msnn_gui.collection.model import CaptionChoice, Collection, Picture
from msnn_gui.paths import data_folder
from msnn_gui.project.edits import ARRIVED
from msnn_gui.project.project import Project
from msnn_gui.project.settings import Settings

WRITTEN = Path(__file__).with_name("fixtures") / "format-1-data"
PICTURES = tuple(Picture(f"{number:02}.jpg", f"digest{number}", 4, 3) for number in range(40))


def keys(folder):
    path = os.fsencode(folder)
    return hashlib.sha256(path).hexdigest()[:16], xxh3_64_hexdigest(path)


@pytest.fixture
def trip(tmp_path):
    """The same files, as they would be for a folder that exists here."""
    from urllib.parse import quote

    folder = (tmp_path / "trip").resolve()
    folder.mkdir()
    for picture in PICTURES:
        (folder / picture.file).write_text(picture.digest)
    time.sleep(0.02)
    for file in filter(Path.is_file, WRITTEN.rglob("*")):
        name, text = file.relative_to(WRITTEN).as_posix(), file.read_text()
        here = quote(str(folder)) if file.suffix == ".ini" else json.dumps(str(folder))[1:-1]
        for old, new in [*zip(keys("/photos/trip"), keys(folder), strict=True), ("/photos/trip", here)]:
            name, text = name.replace(old, new), text.replace(old, new)
        (data_folder() / name).parent.mkdir(parents=True, exist_ok=True)
        (data_folder() / name).write_text(text)
    time.sleep(0.02)
    return Collection(folder, PICTURES)


def chosen(folder):
    contexts = {"teacher": "table", "table": '/tables/a "b"; c\\d é.csv', "parser": "subject", "descriptor": ""}
    contexts["settings"] = {"dimensions": 200, "nonzeros": 8, "contexts": 12, "seed": 0}
    captions = CaptionChoice(folder / "notes.csv", "file", ("title", "año"), True, is_recalled=True)
    return Settings(captions, None, (folder / "my vectors é.npy",), theta=0.3, extra={"contexts": contexts})


def clusters(project):
    return [(k.name, k.found.tolist(), k.shared.tolist(), k.placed.tolist(), k.pinned) for k in project.edits.kept]


@pytest.mark.parametrize("moved", [False, True])
def test_everything_opens_and_the_old_files_stay_as_they_were(trip, moved):
    before = {file: file.read_bytes() for file in data_folder().rglob("*") if file.is_file()}
    if moved:
        trip = replace(trip, folder=trip.folder.rename(trip.folder.with_name("moved")))
    for _ in range(2):
        project = Project(trip)
        assert project.settings == chosen(trip.folder)
        assert clusters(project) == [('Café, "dogs"', [0, 1], [2], [3], False), ("", [4], [], [], True)]
        assert project.edits.removed.tolist() == [5]
    project.apply("Forget", project.edits.without_clusters(*project.edits.by_id))
    project.remember(Settings())
    assert project.flush()
    assert (clusters(Project(trip)), Project(trip).settings) == ([], Settings())
    assert before == {file: file.read_bytes() for file in before}


def test_choices_open_without_a_project_file(trip):
    next(data_folder().glob("projects/*")).unlink()
    assert Project(trip).settings == replace(chosen(trip.folder), theta=None)


def test_a_default_k_max_is_freed_though_the_folder_has_grown(trip):
    new = tuple(Picture(f"new{number}.jpg", f"new{number}", 4, 3) for number in range(60))
    for picture in new:
        (trip.folder / picture.file).write_text(picture.digest)
    project = Project(replace(trip, pictures=PICTURES + new))
    assert (project.settings.k_min, project.settings.k_max) == (None, None)
    assert sorted(project.edits.notes[ARRIVED]) == list(range(40, 100))


def test_a_chosen_k_max_stays(trip):
    path = next(data_folder().glob("projects/*"))
    path.write_text(path.read_text().replace('"k_max": 40', '"k_max": 25'))
    assert Project(trip).settings.k_max == 25


def test_the_twin_of_a_deleted_extra_is_not_set_aside(trip):
    twin = replace(PICTURES[6], digest=PICTURES[5].digest)
    project = Project(replace(trip, pictures=(*PICTURES[:5], twin, *PICTURES[7:])))
    assert project.edits.removed.tolist() == [39]  # the first number past the images
