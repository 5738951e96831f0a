import os
import sys

import pytest

from msnn_gui.collection import walk
from msnn_gui.collection.opening import open_collection
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

posix = pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")


def test_what_systems_leave_behind_is_ignored(folder):
    junk = [
        "._a.jpg",
        "__MACOSX/a.jpg",
        "x/@eaDir/a.jpg",
        ".thumbnails/a.png",
        ".Trash-1000/a.jpg",
        "$RECYCLE.BIN/a.jpg",
    ]
    folder.images("a.jpg", ".trashed-1-b.jpg", *junk)
    folder.write("notes.doc", "words")
    folder.write("a.jpg_original", (folder.path / "a.jpg").read_bytes())
    assert folder.files() == ["a.jpg"]
    assert not folder.open().skipped


def test_too_many_images_are_refused_before_any_is_read(folder, decoded, monkeypatch):
    monkeypatch.setattr(walk, "MAX_IMAGES", 3)
    folder.images("a.jpg", "x/b.jpg", "y/c.jpg").write("a.txt", "a caption")
    assert len(folder.files()) == 3
    decoded.clear()
    with pytest.raises(UserError, match="has over 3 images"):
        folder.images("y/d.jpg").open()
    assert not decoded


@posix
def test_links_and_pipes_end_the_scan_with_each_real_file_once(folder):
    folder.images("real/a.jpg", "z.jpg", "../outside/b.jpg", "../sibling/c.jpg", "../alone.jpg")
    links = {
        "0": "real",
        "real/loop": "..",
        "up": "..",
        "a-link.jpg": "z.jpg",
        "gone.jpg": "nowhere",
        "self.jpg": "self.jpg",
    }
    links |= {"out": "../outside", "out2": "../outside", "b.jpg": "../outside/b.jpg", "one.jpg": "../alone.jpg"}
    for name, target in (links | {"two.jpg": "../alone.jpg"}).items():
        (folder.path / name).symlink_to(target)
    os.mkfifo(folder.path / "pipe.jpg")
    os.mkfifo(folder.path / "z.txt")
    assert folder.files() == ["one.jpg", "out/b.jpg", "real/a.jpg", "z.jpg"]
    assert {entry.file: entry.reason for entry in folder.open().skipped} == {
        "gone.jpg": "a broken link",
        "self.jpg": "a broken link",
        "pipe.jpg": "not a regular file",
    }


def test_names_in_any_script_work(folder):
    names = ["café.jpg", "猫.png", "🐈 & b.jpg"]
    if sys.platform == "linux":
        names += ["<b>.jpg", os.fsdecode(b"caf\xe9.jpg")]
    for name in names:
        folder.images(name).write(name + ".txt", "a cat")
    for _ in ("first", "from the cache"):
        assert folder.captions() == dict.fromkeys(names, "a cat")


def test_namesakes_are_distinct_images(folder):
    pictures = folder.images("cat.png", "cat.jpg", "a/cat.jpg", "b/cat.jpg").open().pictures
    assert len({picture.digest for picture in pictures}) == 4


def test_a_raw_and_jpeg_pair_is_one_photo(folder):
    folder.images("IMG_1.JPG").write("IMG_1.CR2", b"raw")
    folder.write("IMG_1.CR2.txt", "a heron")
    collection = folder.open()
    assert [(picture.file, picture.caption) for picture in collection.pictures] == [("IMG_1.JPG", "a heron")]
    assert (collection.raw_twins, collection.skipped) == ({"IMG_1.JPG": "IMG_1.CR2"}, ())


def test_a_folder_with_nothing_to_show_says_why(folder):
    with pytest.raises(UserError, match="no images"):
        folder.open()
    file = folder.write("a.jpg", b"")
    for path, message in [
        (folder.path, "a.jpg: the file is empty"),
        (file, "not a folder"),
        (file.parent / "x", "not exist"),
    ]:
        with pytest.raises(UserError, match=message):
            open_collection(path, folder.cache, Progress())
