"""Real processes of `msnn scan`, under conditions that go wrong."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from msnn_gui.collection.images.thumbnails import Thumbnails, thumbnail_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals, limits and capabilities")

NAMES = [f"{number:03}.png" for number in range(60)]
# Root may read and write anything, until it gives up the capabilities that let it.
NO_PRIVILEGES = """
import ctypes
ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())
"""
MEMORY_CAP = "import resource; resource.setrlimit(resource.RLIMIT_DATA, ({0} << 20, {0} << 20))"
IMPORTS = """
import os, sys
from msnn_gui import progress
from msnn_gui.cli import main, scan
from msnn_gui.collection import cache
from msnn_gui.collection.images import reading
"""


def start(folder, prelude="", *options, out="scan.json"):
    code = f"{IMPORTS}\n{prelude}\nsys.exit(main())"
    command = [sys.executable, "-c", code, "scan", folder.path, "--out", folder.path.parent / out, *options]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})


def scan(folder, prelude="", *options, status=0):
    process = start(folder, prelude, *options)
    messages = process.communicate(timeout=120)[1]
    assert process.returncode == status, messages
    assert "Traceback" not in messages
    return json.loads((folder.path.parent / "scan.json").read_text()) if status == 0 else None, messages


def assert_right(result, folder):
    assert [(image["file"], image["caption"]) for image in result["images"]] == [(n, f"about {n}") for n in NAMES]
    thumbnails = Thumbnails(folder.path, folder.cache)
    assert all((thumbnails.pixels(p) == thumbnail_of(folder.path / p.file)).all() for p in folder.open().pictures)


@pytest.fixture
def full(folder):
    folder.images(*NAMES).write("captions.csv", "file,caption\n" + "".join(f"{n},about {n}\n" for n in NAMES))
    return folder


def test_being_killed_at_any_point_leaves_no_wrong_result(full):
    """Each run dies at a later SQL statement than the last, inside and between transactions; one dies while saving."""
    killer = """
import itertools, sqlite3
count, connect = itertools.count(), sqlite3.connect
def dying(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda sql: {} and os.kill(os.getpid(), 9))
    return db
sqlite3.connect = dying
reading._BATCH_SECONDS = 0
"""
    for condition in ("'INDEX' in sql", "sql == 'COMMIT'", "next(count) == 120", "next(count) == 333"):
        scan(full, killer.format(condition), status=-9)
    scan(full, "os.fsync = lambda _: os.kill(os.getpid(), 9)", status=-9)
    assert not (full.path.parent / "scan.json").exists()
    assert_right(scan(full)[0], full)


def test_instances_share_a_folder_and_a_new_cache(full):
    processes = [start(full, "reading._BATCH_SECONDS = 0", out=f"{n}.json") for n in range(3)]
    for number, process in enumerate(processes):
        assert "cache" not in process.communicate(timeout=120)[1]
        assert_right(json.loads((full.path.parent / f"{number}.json").read_text()), full)


def test_a_damaged_cache_is_replaced(full):
    full.open()
    full.cache.close()
    for file in full.cache.folder.iterdir():
        file.write_bytes(b"not a database" * 1000)
    result, messages = scan(full)
    assert_right(result, full)
    assert "cache" not in messages


def test_a_full_disk_is_reported_and_changes_no_result(full):
    result, messages = scan(full, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))")
    assert_right(result, full)
    assert "cannot be written" in messages


def test_read_only_and_unreadable_places(full):
    full.images("locked/a.png", "secret.png")
    full.cache.folder.mkdir()
    modes = {full.path / "locked": 0, full.path / "secret.png": 0, full.path: 0o555, full.cache.folder: 0o555}
    before = sorted(full.path.rglob("*"))
    for path, mode in modes.items():
        path.chmod(mode)
    try:
        result, messages = scan(full, NO_PRIVILEGES)
    finally:
        for path in modes:
            path.chmod(0o755)
    assert [image["file"] for image in result["images"]] == NAMES
    assert result["skipped"] == [
        {"file": "locked", "reason": "folder not read: permission denied"},
        {"file": "secret.png", "reason": "permission denied"},
    ]
    assert "cannot be opened" in messages
    assert sorted(full.path.rglob("*")) == before


def test_kernels_run_from_a_read_only_install_with_no_home(tmp_path):
    (tmp_path / "installed.py").write_text("from msnn_gui.compiled import kernel\n@kernel\ndef twice(x): return 2 * x")
    code = f"{NO_PRIVILEGES}\nimport installed; print(installed.twice(21))"
    environment = os.environ | dict.fromkeys(("HOME", "XDG_CACHE_HOME", "PYTHONPATH"), str(tmp_path))
    tmp_path.chmod(0o555)
    try:
        assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "42\n"
    finally:
        tmp_path.chmod(0o755)
    assert [file.name for file in tmp_path.iterdir()] == ["installed.py"]


def test_files_that_vanish_mid_run_are_skipped(full):
    vanish = """
read = reading._read
def vanishing(listing, cache, file):
    if file == "030.png":
        (listing.folder / file).unlink()
        (listing.folder / "captions.csv").unlink()
    return read(listing, cache, file)
reading._read = vanishing
"""
    result, messages = scan(full, vanish)
    assert len(result["images"]) == len(NAMES) - 1
    assert result["skipped"] == [{"file": "030.png", "reason": "no longer there"}]
    assert "captions.csv: it does not exist" in messages


def test_a_folder_of_panoramas_needs_the_memory_of_one(folder):
    """The PNGs take 220 MB each as bitmaps, and eight threads are at work."""
    panorama = Image.new("L", (21_000, 10_500), 90)
    for extension, options in (("jpg", {}), ("png", {"compress_level": 1})):
        panorama.save(folder.path / f"0.{extension}", **options)
        for copy in (1, 2):
            folder.write(f"{copy}.{extension}", (folder.path / f"0.{extension}").read_bytes() + bytes(copy))
    result, _ = scan(folder, "progress.CORES = 8\n" + MEMORY_CAP.format(560))
    assert [(image["width"], image["height"]) for image in result["images"]] == [(21_000, 10_500)] * 6


def test_input_past_the_limits_is_refused_under_a_memory_cap(folder):
    folder.images("a.png")
    for name, size in (("huge.jpg", 3 * 10**9), ("a.txt", 10**9), ("../huge.csv", 10**9)):
        os.truncate(folder.write(name, b""), size)
    folder.write("captions.csv", b"a,b\n" * 5_000_001)
    result, messages = scan(folder, MEMORY_CAP.format(300))
    assert result["skipped"] == [{"file": "huge.jpg", "reason": "larger than the limit of 2 GB"}]
    assert "a.txt: it is larger than the limit of 10 MB" in messages
    assert "captions.csv: it has more than the limit of 5,000,000 rows" in messages
    _, messages = scan(folder, MEMORY_CAP.format(300), "--captions", Path(folder.path, "../huge.csv"), status=2)
    assert "limit of 500 MB" in messages
