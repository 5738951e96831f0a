import os

import numpy as np
import pytest

from msnn_gui.collection import describing
from msnn_gui.collection.images import reading
from msnn_gui.collection.images.thumbnails import Thumbnails, thumbnail_of
from msnn_gui.collection.opening import open_collection
from msnn_gui.errors import Cancelled, UserError
from msnn_gui.progress import Progress

NAMES = [f"{number:02}.bmp" for number in range(30)]


def test_only_what_is_new_is_decoded(folder, decoded):
    first = folder.images(*NAMES[:20]).open()
    decoded.clear()
    assert folder.open().pictures == first.pictures
    (folder.path / NAMES[0]).rename(folder.path / "renamed.bmp")
    (folder.path / NAMES[1]).unlink()
    folder.path = folder.path.rename(folder.path.with_name("moved"))
    assert folder.images(*NAMES[20:]).files() == [*NAMES[2:], "renamed.bmp"]
    assert sorted(decoded) == NAMES[20:]


def test_a_known_folder_needs_no_record_of_single_files(folder, monkeypatch):
    monkeypatch.setattr(reading, "_PAGE", 4)
    folder.write("broken.jpg", "no image"), folder.write("empty", ""), folder.images(*NAMES[:9]).open()
    (folder.path / NAMES[0]).unlink()
    first = folder.images(*NAMES[9:14]).open()
    monkeypatch.setattr(reading, "_BY_STAMP", "evicted")
    monkeypatch.setattr(reading, "_read", lambda *_: pytest.fail("a file was read"))
    second = folder.open()
    assert (second.pictures, second.skipped) == (first.pictures, first.skipped)


def rewrite_keeping_size_and_date(path, old, new):
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new))
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the clock of the file system ticks in milliseconds
        os.utime(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no change time")
@pytest.mark.parametrize("captions", ["a.txt", "captions.csv", "../elsewhere.csv"])
def test_an_edit_is_never_missed(folder, captions):
    text = folder.images("a.bmp").write(captions, "a cat" if captions == "a.txt" else "file,caption\na.bmp,a cat")
    choice = {"file": text} if captions.startswith("..") else {}
    (before,) = folder.open(**choice).pictures
    rewrite_keeping_size_and_date(text, b"cat", b"dog")
    assert folder.captions(**choice) == {"a.bmp": "a dog"}
    image = folder.path / "a.bmp"
    rewrite_keeping_size_and_date(image, image.read_bytes()[-9:], bytes(9))
    assert folder.open(**choice).pictures[0].digest != before.digest


def test_unchanged_captions_are_not_read_again(folder, monkeypatch):
    folder.images("a.jpg", "b.jpg").write("captions.csv", "file,caption\na.jpg,ünï\nx.jpg,lost")
    first = folder.open()
    monkeypatch.delattr(describing, "find_captions")
    second = folder.open()
    assert (second.pictures, second.captions) == (first.pictures, first.captions)


def test_cancel_keeps_what_was_done(folder, decoded):
    progress = Progress(lambda stage, done, total: progress.cancel() if done == 12 and total else None)
    with pytest.raises(Cancelled):
        open_collection(folder.images(*NAMES).path, folder.cache, progress)
    decoded.clear()
    assert folder.files() == NAMES
    assert len(decoded) <= len(NAMES) - 12


def test_every_picture_is_announced_once_its_thumbnail_is_ready(folder):
    folder.images(*NAMES[:5]).open()
    announced = []

    def take(batch):
        assert all(folder.cache.get("thumbnail-1", picture.digest) for picture in batch)
        announced.extend(picture.file for picture in batch)

    open_collection(folder.images(*NAMES[5:]).path, folder.cache, Progress(), on_pictures=take)
    assert sorted(announced) == NAMES


def test_a_thumbnail_is_the_same_cached_or_not_and_never_of_another_image(folder):
    (picture,) = folder.images("a.png").open().pictures
    thumbnails = Thumbnails(folder.path, folder.cache)
    cached = thumbnails.pixels(picture)
    np.testing.assert_array_equal(thumbnail_of(folder.path / "a.png"), cached)
    folder.cache.clear()
    np.testing.assert_array_equal(thumbnails.pixels(picture), cached)
    folder.cache.clear()
    (folder.images("b.png").path / "b.png").replace(folder.path / "a.png")
    with pytest.raises(UserError, match="a.png: it has changed"):
        thumbnails.pixels(picture)
    (folder.path / "a.png").unlink()
    with pytest.raises(UserError, match="a.png: no longer there"):
        thumbnails.pixels(picture)
