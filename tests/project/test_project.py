"""Edits on disk: restarts, changed folders, two instances, kills and bad files."""

import json
import random
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msnn_gui.collection.model import Collection, Picture
from msnn_gui.errors import UserError
from msnn_gui.paths import data_folder
from msnn_gui.project import storage
from msnn_gui.project.edits import Edits, Kept, Tag
from msnn_gui.project.image_identity import Roster
from msnn_gui.project.project import Project
from msnn_gui.project.settings import Settings

FORMAT_1 = Path(__file__).with_name("fixtures") / "format-1.msnn"
PICTURES = [Picture(f"{number:02}.jpg", f"digest{number}", 4, 3) for number in range(40)]
WRITER = """
import sys, numpy as np
from pathlib import Path
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.project.edits import Kept
from msnn_gui.project.project import Project
project = Project(Collection(Path(sys.argv[1]), tuple(Picture(f"{n:02}.jpg", f"digest{n}", 4, 3) for n in range(40))))
for number in range(int(sys.argv[3])):
    name = f"{sys.argv[2]} {number}"
    project.apply("New", project.edits.with_clusters(Kept(name=name, placed=np.int32([number % 40]))))
    print(name if project.flush() else project.problem, flush=True)
"""


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.setattr("msnn_gui.collection.images.thumbnails.digest_of", bytes.decode)
    (tmp_path / "photos").mkdir()
    for picture in PICTURES:
        (tmp_path / "photos" / picture.file).write_text(picture.digest)
    return Collection(tmp_path / "photos", tuple(PICTURES))


def gather(project, name, *images):
    project.apply(f"Make {name}", project.edits.with_clusters(Kept(name=name, placed=np.int32(images), edited=True)))
    project.flush()
    return project


def kept(collection, project=None):
    for thread in threading.enumerate():
        if thread.name == "Saving the project":
            thread.join()
    pictures, edits = collection.pictures, (project or Project(collection)).edits
    return {each.name: [pictures[i].file for i in each.members if i < len(pictures)] for each in edits.kept}


def autosave():
    (path,) = data_folder().glob("projects/*.msnn")
    return path


def writer(collection, name, count):
    command = [sys.executable, "-c", WRITER, str(collection.folder), name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_edits_and_settings_survive_a_restart(photos):
    chosen = Settings(method="paper", sources=("hsv",), theta=0.2, k_min=np.int32(3), extra={"tab": [1]})
    gather(Project(photos), "Año \udcff <b>", 3, 1).remember(chosen)
    assert kept(photos) == {"Año \udcff <b>": ["03.jpg", "01.jpg"]}
    assert Project(photos).settings == chosen
    assert len(list(photos.folder.iterdir())) == len(PICTURES)


def test_undo_and_redo_are_saved_too(photos):
    project = gather(gather(Project(photos), "One", 1), "Two", 2)
    project.undo()
    assert (list(kept(photos)), project.undo_label, project.redo_label) == (["One"], "Make One", "Make Two")
    project.redo()
    assert list(kept(photos)) == ["One", "Two"]
    project.undo()
    assert gather(project, "Three", 3).redo_label == ""


def test_undo_and_redo_outlast_a_refresh_that_renumbers_the_images(photos):
    earlier = gather(gather(gather(Project(photos), "One", 1, 5), "Two", 2), "Three", 0, 3)
    earlier.apply("Forget", earlier.edits.without_clusters(earlier.edits.kept[0].id))
    gather(earlier, "Four", 4).undo()
    now = replace(photos, pictures=(*PICTURES[:1:-1], replace(PICTURES[1], file="renamed.jpg")))
    project = Project(now)
    project.carry_on_from(earlier)
    project.redo()
    assert kept(now) == {"Two": ["02.jpg"], "Three": ["03.jpg"], "Four": ["04.jpg"]}
    for _ in range(3):
        project.undo()
    assert kept(now) == {"One": ["renamed.jpg", "05.jpg"], "Two": ["02.jpg"]}
    project.redo()
    assert kept(photos)["Three"] == ["00.jpg", "03.jpg"]


def test_another_folder_inherits_nothing_to_undo(photos, tmp_path):
    project = Project(Collection(tmp_path, (Picture("a.jpg", "other", 1, 1),)))
    project.carry_on_from(gather(Project(photos), "One", 1))
    assert project.undo_label == ""


def test_a_refresh_keeps_an_edit_that_could_not_be_saved(photos):
    earlier = gather(Project(photos), "One", 1)
    with mock.patch("msnn_gui.project.autosave.write_atomically", side_effect=OSError(28, "No space left")):
        assert gather(earlier, "Two", 2).problem
    now = replace(photos, pictures=tuple(PICTURES[::-1]))
    Project(now).carry_on_from(earlier)
    assert kept(now) == {"One": ["01.jpg"], "Two": ["02.jpg"]}


def test_edits_follow_renamed_and_retouched_files_past_new_ones(photos):
    gather(Project(photos), "Mine", 0, 1, 2)
    changed = [replace(PICTURES[0], file="sub/x.jpg"), replace(PICTURES[1], digest="retouched"), *PICTURES[2:]]
    now = replace(photos, pictures=(Picture("00.jpg", "new", 1, 1), *changed))
    assert kept(now) == {"Mine": ["sub/x.jpg", "01.jpg", "02.jpg"]}


def test_identical_files_keep_their_own_edits(photos):
    twins = replace(photos, pictures=(*PICTURES, replace(PICTURES[0], file="copy.jpg")))
    gather(gather(Project(twins), "Copy", 40), "Original", 0)
    assert kept(replace(twins, pictures=twins.pictures[:0:-1])) == {"Copy": ["copy.jpg"], "Original": []}


def test_a_missing_file_gets_its_edits_back(photos):
    gather(Project(photos), "Mine", 0, 5)
    gather(Project(replace(photos, pictures=photos.pictures[1:])), "Meanwhile", 8)
    assert kept(photos) == {"Mine": ["00.jpg", "05.jpg"], "Meanwhile": ["09.jpg"]}


def test_edits_follow_a_folder_there_and_back(photos, tmp_path):
    gather(Project(photos), "Before", 1)
    moved = replace(photos, folder=photos.folder.rename(tmp_path / "moved"))
    gather(Project(moved), "After", 2)
    moved.folder.rename(photos.folder)
    assert list(kept(photos)) == ["Before", "After"]


def test_a_copy_of_a_folder_goes_its_own_way_and_another_folder_starts_empty(photos, tmp_path):
    gather(Project(photos), "Before", 1)
    copy = replace(photos, folder=tmp_path / "copy")
    gather(Project(copy), "After", 2)
    assert (list(kept(photos)), list(kept(copy))) == (["Before"], ["Before", "After"])
    assert not kept(Collection(tmp_path / "other", tuple(replace(p, digest=p.file) for p in PICTURES)))


def test_two_instances_join_their_edits_and_undo_only_their_own(photos):
    gather(Project(photos), "Shared", 0, 1)
    one, other = Project(photos), Project(photos)
    one.apply("Rename", one.edits.with_clusters(replace(one.edits.kept[0], name="Renamed")))
    other.apply("Move", other.edits.with_clusters(replace(other.edits.kept[0], placed=np.int32([0, 1, 2]))))
    assert kept(photos) == {"Renamed": ["00.jpg", "01.jpg", "02.jpg"]}
    one.undo()
    assert kept(photos) == {"Shared": ["00.jpg", "01.jpg", "02.jpg"]}


def test_two_processes_lose_none_of_each_others_edits(photos):
    writers = [writer(photos, name, 25) for name in ("left", "right")]
    finished = [line for each in writers for line in each.communicate()[0].splitlines()]
    assert len(finished) == 50
    assert sorted(kept(photos)) == sorted(finished)


def test_a_kill_at_any_moment_loses_no_finished_edit(photos):
    finished, pauses = set(), random.Random(0)
    for turn in range(5):
        with writer(photos, f"turn {turn}", 10**6) as process:
            first = process.stdout.readline()
            time.sleep(pauses.uniform(0, 0.05))
            process.kill()
            finished |= set((first + process.stdout.read()).split("\n")[:-1])
        project = Project(photos)
        assert not project.problem
        assert f"turn {turn} 0" in finished <= set(kept(photos, project))


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda content: content[: len(content) // 2], "is damaged"),
        (lambda content: b"", "is damaged"),
        (lambda content: content.replace(b'"format": 2', b'"format": 3'), "newer version"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_left_alone(photos, spoil, complaint):
    gather(Project(photos), "Old", 1)
    path = autosave()
    path.write_bytes(spoiled := spoil(path.read_bytes()))
    project = Project(photos)
    assert str(path) in project.problem and complaint in project.problem
    with pytest.raises(UserError, match=complaint):
        project.load(path)
    gather(project, "New", 2)
    assert path.read_bytes() == spoiled
    assert list(kept(photos)) == ["New"]


def test_an_edit_that_cannot_be_saved_is_kept_and_saved_with_the_next(photos):
    project = Project(photos)
    data_folder().write_text("a file in the folder's place")
    assert "cannot be saved" in gather(project, "One", 1).problem
    data_folder().unlink()
    assert not gather(project, "Two", 2).problem
    assert list(kept(photos)) == ["One", "Two"]


def test_a_project_file_travels_with_its_folder_and_opening_it_can_be_undone(photos, tmp_path_factory):
    project = gather(Project(photos), "Saved", 1)
    project.save_as(photos.folder.parent / "trip.msnn")
    gather(project, "Later", 2).load(photos.folder.parent / "trip.msnn")
    assert list(kept(photos)) == ["Saved"]
    assert len(storage.read(autosave().with_suffix(".backup")).edits.kept) == 2
    project.undo()
    assert list(kept(photos)) == ["Saved", "Later"]
    elsewhere = photos.folder.parent.rename(tmp_path_factory.mktemp("drive") / "moved")
    assert storage.read(elsewhere / "trip.msnn").folder == elsewhere / "photos"


def test_a_project_of_other_images_is_refused(tmp_path):
    with pytest.raises(UserError, match="other images"):
        Project(Collection(tmp_path, (Picture("z.jpg", "z", 1, 1),))).load(FORMAT_1)


def test_format_1_always_opens(photos):
    project = Project(photos)
    project.load(FORMAT_1)
    assert kept(photos) == {"Café dogs": ["00.jpg", "01.jpg", "02.jpg", "03.jpg"], "": ["04.jpg"]}
    assert [(each.pinned, each.edited) for each in project.edits.kept] == [(False, True), (True, False)]
    assert project.edits.removed.tolist() == [5]
    assert project.settings == Settings(sources=("hsv", "words"), k_min=5, k_max=200)


ANY_JSON = st.recursive(st.none() | st.integers() | st.floats() | st.text(max_size=3), st.lists, max_leaves=4)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.data(), ANY_JSON)
def test_any_wrong_value_is_read_or_refused(data, value):
    content = json.loads(FORMAT_1.read_bytes())
    part = data.draw(st.sampled_from([content, content["settings"], *content["clusters"]]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    try:
        edits = storage.decode(json.dumps(content).encode(), FORMAT_1).edits
    except UserError as error:
        assert str(FORMAT_1) in str(error)
    else:
        assert len(edits.kept) == len(content["clusters"])


def test_a_script_that_ends_at_once_still_saves_its_edits(photos):
    script = WRITER.replace("print(name if project.flush() else project.problem, flush=True)", "")
    subprocess.run([sys.executable, "-c", script, str(photos.folder), "last", "30"], check=True)
    assert len(kept(photos)) == 30


def test_an_edit_does_not_wait_for_the_disk_and_a_failed_save_is_tried_again(photos):
    project, full = Project(photos), threading.Event()

    def fail(path, content):
        full.wait(5)
        raise OSError(28, "No space left")

    with mock.patch("msnn_gui.project.autosave.write_atomically", fail):
        project.apply("Stars", project.edits.with_notes("stars", {1: 5}))
        assert (project.edits.notes, project.problem) == ({"stars": {1: 5}}, "")
        full.set()
        assert not project.flush() and "No space left" in project.problem
    assert project.flush() and not project.problem
    assert Project(photos).edits.notes == {"stars": {1: 5}}


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.data(), ANY_JSON)
def test_any_wrong_value_in_format_2_is_read_or_refused(data, value):
    edits = Edits((Kept(found=np.int32([1])),), tags={"A": Tag(np.int32([2]))}, notes={"stars": {3: 1}})
    roster = Roster(Collection(Path("/photos"), tuple(PICTURES[:4])))
    content = json.loads(storage.encode(edits, roster, Settings(theta=0.2, k_max=9)))
    part = data.draw(st.sampled_from([content, content["settings"], content["tags"]["A"], content["notes"]["stars"]]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    try:
        saved = storage.decode(json.dumps(content).encode(), FORMAT_1)
    except UserError as error:
        assert str(FORMAT_1) in str(error)
    else:
        assert list(saved.edits.renumbered(saved.match(roster)).tags) == ["A"]
