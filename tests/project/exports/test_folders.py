import errno
import json
import os
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from msnn_gui.errors import Cancelled, UserError
from msnn_gui.progress import Progress
from msnn_gui.project.exports.names import safe_name

KINDS = ["folders", "links", "hardlinks"]
MOVED = {"names": ("Cats", "Other"), "sets": ([1, 2], [3, 0, 4])}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("name", KINDS)
def test_equal_names_do_not_collide(export, tree, photos, out, name):
    export(name, out, ("Pets", "pets"))
    files = ["Pets/CAT (2).jpg", "Pets/CAT.png", "Pets/cat.jpg", "Unclustered/é猫.jpg", "pets (2)/=sum.jpg"]
    assert tree(out) == [*files, "pets (2)/CAT.png"]
    original, exported = photos / "b/CAT.jpg", out / files[0]
    assert exported.read_bytes() == original.read_bytes()
    assert (exported.is_symlink(), exported.samefile(original)) == (name == "links", name != "folders")


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("../up", "_up"),
        ("..", "_"),
        ("CON", "_CON"),
        ("nul.x", "_nul.x"),
        ('a:b?"\n. ', "a_b___"),
        ("猫" * 300, "猫" * 26),
    ],
)
def test_any_name_makes_one_ordinary_folder(name, safe):
    assert safe_name(name) == safe


@pytest.mark.parametrize(
    ("given", "homes"),
    [
        ({"aside": [4]}, {"Pets": 3, "Other": 2, "Set aside": 1}),
        ({"nest": True, "best_only": True}, {"Animals/Pets": 2, "Animals/Other": 2, "Unclustered": 1}),
        ({"by": "tags", "aside": [4]}, {"A": 1, "A/B": 1, "Trips": 1, "Untagged": 2, "Set aside": 1}),
        ({"by": "tags/A"}, {"B": 2, "Untagged": 3}),
        ({"by": "folder", "notes": {"label:folder": {2: "a"}}}, {"a": 2, "b": 1, "No folder": 2}),
    ],
)
def test_folders_follow_clusters_tags_or_a_field(export, tree, out, given, homes):
    export("folders", out, tags={"A": [0, 1], "A/B": [1, 4], "Trips": [1]}, **given)
    folders = [file.rpartition("/")[0] for file in tree(out) if not file.endswith(".csv")]
    assert {folder: folders.count(folder) for folder in folders} == homes


@pytest.mark.parametrize("name", KINDS)
def test_captions_and_companions_travel_with_their_images(export, scan, tree, photos, out, name):
    long = "b/" + "x" * 50 + ".jpg"
    Image.new("RGB", (9, 9)).save(photos / long)
    (photos / f"{long[:48]}.json").write_text(json.dumps({"description": "from Takeout"}))
    (photos / "a/cat.txt").write_text("a tabby")
    (photos / "a/cat.MOV").write_bytes(b"live")
    (photos / "a/cat.NEF").write_bytes(b"raw")
    (photos / "é猫.txt").write_text("wrnog")
    (photos / "captions.csv").write_text('file,caption,shelf\n=sum.jpg,"=1+1\nsums",7\nb/CAT.jpg,- shouting,8\n')
    export(name, out, sets=([2, 3, 1], [0, 4]), notes={"caption": {5: "right"}})
    assert {"Pets/cat.txt", "Pets/cat.MOV", "Pets/cat.NEF"} < set(tree(out))
    assert (out / "Unclustered/é猫.txt").read_text() == "right"
    assert (photos / "é猫.txt").read_text() == "wrnog"
    expected = {p.digest: p.caption.replace("wrnog", "right") for p in scan(photos).pictures}
    assert sorted(expected.values()) == ["", "- shouting", "=1+1\nsums", "a tabby", "from Takeout", "right"]
    shutil.copytree(out, copied := out.with_name("copied"))
    assert {p.digest: p.caption for p in scan(copied).pictures} == expected
    alone = scan(copied / "Other")
    assert (alone.pictures[0].caption, alone.fields["shelf"].value(0)) == ("=1+1\nsums", 7)


def test_tags_travel_as_fields_and_not_as_captions(export, scan, out):
    export("folders", out, tags={"Trips/New York": [0, 1, 2]})
    copied = scan(out)
    assert not any(picture.caption for picture in copied.pictures) and not copied.captions.unmatched
    assert list(copied.fields["tags"].counts()) == [3]


def test_nothing_is_overwritten_unasked(export, photos, out):
    (theirs := out / "Pets/cat.jpg").parent.mkdir(parents=True)
    theirs.write_text("theirs")
    first = export("folders", out)
    assert (first.existing, first.skipped, theirs.read_text()) == ([theirs], 1, "theirs")
    export("folders", out, overwrite=True)
    assert theirs.read_bytes() == (photos / "a/cat.jpg").read_bytes()


@pytest.mark.parametrize("name", KINDS)
def test_exporting_again_removes_stale_files_only_when_overwriting(export, tree, photos, out, name):
    (photos / "a/cat.txt").write_text("a tabby")
    export(name, out)
    before = tree(out)
    assert "from an earlier export" in export(name, out, **MOVED).summary
    assert set(tree(out)) > set(before)
    export(name, out, overwrite=True, **MOVED)
    export(name, fresh := out.with_name("fresh"), **MOVED)
    assert tree(out) == tree(fresh)
    assert not (out / "Pets").exists()


def test_it_removes_nothing_that_was_changed_added_or_is_a_last_copy(export, plan, tree, photos, out):
    export("folders", out)
    (out / "Pets/CAT.png").write_bytes(b"retouched")
    (out / "Pets/notes.txt").write_text("mine")
    (photos / "é猫.jpg").unlink()
    again = plan("folders", out, ("Cats", "Other"), ([1, 2], [3, 0]))
    (out / "Pets/cat.jpg").write_bytes(b"retouched while the question was open")
    again.run(Progress(), overwrite=True)
    left = [file for file in tree(out) if not file.startswith(("Cats", "Other"))]
    assert left == ["Pets/CAT.png", "Pets/cat.jpg", "Pets/notes.txt", "Unclustered/é猫.jpg"]
    assert "Removed 1 " in again.summary and "Kept 2 " in again.summary


def test_what_a_stopped_export_wrote_is_removed_too(export, plan, tree, out):
    def stop(stage, done, total):
        if done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        plan("folders", out).run(Progress(stop))
    with (out / ".msnn-export").open("a") as record:
        record.write('["Pets/half a li')
    assert export("folders", out, overwrite=True, **MOVED).removed == 2


def test_a_record_cannot_reach_outside_its_folder(export, photos, out):
    export("folders", out)
    shutil.move(out / "Pets", elsewhere := out.with_name("Pets"))
    (record := out / ".msnn-export").write_text(record.read_text().replace('"Pets/', '"../Pets/'))
    export("folders", out, overwrite=True, **MOVED)
    assert len(list(elsewhere.iterdir())) == 3


def test_copies_of_read_only_images_keep_their_dates_and_can_be_replaced(export, photos, out):
    os.utime(original := photos / "a/cat.jpg", (10**9, 10**9))
    original.chmod(0o444)
    export("folders", out)
    status = (out / "Pets/cat.jpg").stat()
    assert status.st_mtime == 10**9 and status.st_mode & 0o200
    assert not export("folders", out, overwrite=True, **MOVED).failures


def test_copies_over_earlier_links_do_not_write_through_them(export, scan, photos, out):
    before = scan(photos).pictures
    export("links", out)
    export("folders", out, ("Other", "Pets"), overwrite=True, embed=True)
    assert scan(photos).pictures == before


def test_an_image_is_never_replaced(export, photos):
    for name, destination in (("folders", photos), ("csv", photos / "é猫.jpg")):
        with pytest.raises(UserError, match="one of your images"):
            export(name, destination, ("a", "b"), overwrite=True)


def test_a_vanished_file_is_reported_and_the_rest_written(plan, photos, out):
    planned = plan("folders", out)
    (photos / "a/cat.jpg").unlink()
    planned.run(Progress())
    assert "Wrote 5 of 6 files" in planned.summary and "cat.jpg has gone" in planned.summary


def test_a_full_disk_stops_the_export_and_leaves_no_half_file(plan, tree, out):
    def fill_up(path, _):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    planned = plan("folders", out)
    planned.outputs[2] = replace(planned.outputs[2], write=fill_up)
    planned.run(Progress())
    assert tree(out) == ["Pets/CAT (2).jpg", "Pets/cat.jpg"]
    assert "Wrote 2 of 6 files" in planned.summary and "CAT.png: No space left" in planned.summary
