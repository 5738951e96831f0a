"""Which photo each edit belongs to, while files and folders are copied, renamed, replaced and deleted."""

import io
import random
import shutil
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageEnhance

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import KIND, digest_of, encode
from msnn_gui.collection.model import Picture
from msnn_gui.project.edits import ARRIVED, STARS, Kept, Tag, united
from msnn_gui.project.image_identity import renumbering
from msnn_gui.project.project import Project
from msnn_gui.project.retouching import same_photo
from msnn_gui.project.settings import Settings


@cache
def photo(scene, retouches=0):
    blotches = np.random.default_rng(scene).integers(0, 256, (12, 16, 3), np.uint8)
    image = Image.fromarray(blotches).resize((96, 72), Image.Resampling.BICUBIC)
    return encode(ImageEnhance.Brightness(image).enhance(0.95**retouches))


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def scan():
    cache = Cache()

    def scan(folder):
        files = {
            file.relative_to(folder).as_posix(): file.read_bytes()
            for file in sorted(folder.rglob("*.jpg"), key=Path.as_posix)
        }
        cache.put_many(KIND, [(digest_of(content), content) for content in files.values()])
        pictures = tuple(Picture(name, digest_of(content), 96, 72) for name, content in files.items())
        return SimpleNamespace(folder=folder, pictures=pictures, files=list(files), cache=cache)

    yield scan
    cache.close()


def decide(project, image, label):
    """One decision of each kind."""
    edits, images = project.edits, np.int32([image])
    edits = edits.with_tags({label: Tag(images)}).with_notes(STARS, {image: len(label)}).without_images(images)
    if label.startswith("aside"):
        edits = replace(edits, removed=united(edits.removed, images))
    else:
        edits = edits.with_clusters(Kept(name=label, placed=images, edited=True))
    project.apply(label, edits)
    assert project.flush()


def decided(found, project=None):
    """Each file's label, having checked that all kinds of decision agree on it."""
    edits = (project or Project(found, found.cache)).edits
    labels = {}
    for image, file in enumerate(found.files):
        tags, names = edits.tags_of(image), [kept.name for kept in edits.kept if image in kept.members]
        assert names + [tag for tag in tags if image in edits.removed] == tags
        assert edits.notes.get(STARS, {}).get(image) == (len(tags[0]) if tags else None)
        labels |= dict.fromkeys([file] * len(tags), *tags[:1])
    return labels


def label(found, file, text):
    decide(Project(found, found.cache), found.files.index(file), text)


def roll(first, count=8):
    return {f"IMG_{number}.jpg": photo(first + number) for number in range(count)}


def test_deleting_the_extras_leaves_the_originals_alone(tmp_path, scan):
    put(tmp_path, roll(0) | {"extras/IMG_1.jpg": photo(1)})
    label(scan(tmp_path), "extras/IMG_1.jpg", "aside")
    shutil.rmtree(tmp_path / "extras")
    assert decided(scan(tmp_path)) == {}
    shutil.copy(tmp_path / "IMG_1.jpg", tmp_path / "another copy.jpg")
    assert decided(scan(tmp_path)) == {}
    assert decided(scan(put(tmp_path, {"extras/IMG_1.jpg": photo(1)}))) == {"extras/IMG_1.jpg": "aside"}


@pytest.mark.parametrize("left_behind", [0, 1])
def test_a_new_folder_under_an_old_name_neither_takes_nor_spoils_its_edits(tmp_path, scan, left_behind):
    inbox = put(tmp_path / "inbox", roll(0))
    label(scan(inbox), "IMG_3.jpg", "horse")
    archive = inbox.rename(tmp_path / "archive")
    fresh = Project(found := scan(put(inbox, roll(100) | roll(0, left_behind))), found.cache)
    assert decided(found, fresh) == {}
    fresh.remember(Settings(theta=0.5))
    decide(fresh, 5, "bus")
    assert decided(scan(archive)) == {"IMG_3.jpg": "horse"}
    assert decided(scan(inbox)) == {"IMG_5.jpg": "bus"}
    assert decided(scan(tmp_path)) == {"archive/IMG_3.jpg": "horse", "inbox/IMG_5.jpg": "bus"}


def test_a_folder_and_its_subfolders_show_each_others_edits(tmp_path, scan):
    one, other = put(tmp_path / "one", roll(0)), put(tmp_path / "other", roll(100))
    parent = Project(scan(tmp_path))
    parent.remember(Settings(theta=0.5))
    parent.flush()
    label(scan(one), "IMG_1.jpg", "horse")
    label(scan(other), "IMG_2.jpg", "aside")
    assert decided(scan(tmp_path)) == {"one/IMG_1.jpg": "horse", "other/IMG_2.jpg": "aside"}
    label(scan(tmp_path), "one/IMG_4.jpg", "bus")
    project = Project(scan(one))
    assert (decided(scan(one), project), project.settings) == ({"IMG_1.jpg": "horse", "IMG_4.jpg": "bus"}, Settings())
    edits = project.edits.without_images(np.int32([1])).with_tags({"horse": None}).with_notes(STARS, {1: None})
    project.apply("Forget", edits)
    project.flush()
    assert decided(scan(tmp_path)) == {"one/IMG_4.jpg": "bus", "other/IMG_2.jpg": "aside"}


def test_photos_moved_into_another_folder_bring_their_edits(tmp_path, scan):
    inbox, library = put(tmp_path / "inbox", roll(0)), put(tmp_path / "library", roll(100, 30))
    label(scan(inbox), "IMG_1.jpg", "horse")
    label(scan(library), "IMG_1.jpg", "bus")
    inbox.rename(library / "june")
    assert decided(scan(library)) == {"IMG_1.jpg": "bus", "june/IMG_1.jpg": "horse"}


def test_new_images_are_those_since_the_person_last_looked(tmp_path, scan):
    project = Project(scan(put(tmp_path, roll(0, 3))))
    assert not len(project.new_images)
    project.mark_seen()
    decide(project, 0, "horse")
    before = scan(tmp_path)
    (tmp_path / "IMG_1.jpg").rename(tmp_path / "renamed.jpg")
    found = scan(put(tmp_path, {"a.jpg": photo(50), "IMG_2.jpg": photo(2, 1)}))
    assert renumbering(before, found).tolist() == [0, 3, 1]
    for _ in range(2):
        project = Project(found)
        assert project.new_images.tolist() == list(project.edits.notes[ARRIVED]) == [2]
    project.mark_seen()
    project.flush()
    assert not len(Project(found).new_images)


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image.convert("L"),
        lambda image: image.rotate(90, expand=True),
        lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
        lambda image: image.crop((10, 6, 80, 66)),
    ],
)
def test_a_retouched_photo_is_told_from_another(change):
    assert same_photo(photo(1), encode(change(Image.open(io.BytesIO(photo(1))))))
    assert not same_photo(photo(2), encode(change(Image.open(io.BytesIO(photo(1))))))


@dataclass
class File:
    scene: int
    retouches: int = 0
    label: str = ""


@pytest.mark.parametrize("seed", range(8))
def test_each_edit_stays_with_its_photo(tmp_path, scan, seed):
    """The model is a label on each file. The folder is opened again, or refreshed, after every step."""
    choose = random.Random(seed)
    folder, files = tmp_path / "0", {f"IMG_{number}.jpg": File(number) for number in range(8)}
    put(folder, {name: photo(file.scene) for name, file in files.items()})
    project, trash = Project(scan(folder)), {}
    steps = ["edit"] * 3 + ["copy", "delete", "restore", "rename", "swap", "replace", "retouch", "move the folder"]
    for turn in range(1, 40):
        step, (name, other) = choose.choice(steps), choose.sample(sorted(files), 2)
        new_name = f"{choose.choice(['', 'a/', 'b/c/'])}{turn}.jpg"
        if step == "edit" and not files[name].label:
            files[name].label = f"{choose.choice(['aside', 'kept'])} {turn}"
            decide(project, scan(folder).files.index(name), files[name].label)
        elif step == "copy":
            files[new_name] = replace(files[name], label="")
        elif step == "delete" and len(files) > 4:
            trash[name] = files.pop(name)
        elif step == "restore" and (names := sorted(trash.keys() - files.keys())):
            files[names[0]] = trash.pop(names[0])
        elif step == "rename":
            files[new_name] = files.pop(name)
        elif step == "swap" and files[name].scene != files[other].scene:
            files[name], files[other] = files[other], files[name]
        elif step == "replace":
            files[name] = File(100 + turn)
        elif step == "retouch":
            files[name].retouches = turn / 10
        shutil.rmtree(folder)
        if step == "move the folder":
            folder = tmp_path / str(choose.randrange(3))
        found = scan(put(folder, {name: photo(file.scene, file.retouches) for name, file in files.items()}))
        project, earlier = Project(found, found.cache), project
        if choose.random() < 0.5:
            project.carry_on_from(earlier)
        assert decided(found, project) == {name: file.label for name, file in files.items() if file.label}, (turn, step)
