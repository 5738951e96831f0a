import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msnn_gui.collection.tables.matching import NameMatcher

ROOT = Path("/data/photos").resolve()
FILES = [
    "cat.jpg",
    "cat.png",
    "Dog.JPG",
    "train/0001.jpg",
    "val/0001.jpg",
    "deep/er/owl.jpeg",
    "a b#1.jpg",
    "000123.jpg",
]
FILES += [unicodedata.normalize("NFD", "café.jpg"), "x.jpg", "X.jpg", "v1.2.jpg"]


@pytest.mark.parametrize(
    ("written", "file"),
    [
        ("./cat.png", "cat.png"),
        (f"{ROOT}/val/0001.jpg", "val/0001.jpg"),
        (r"C:\Users\me\photos\train\0001.jpg", "train/0001.jpg"),
        ("https://example.org/set/cat.jpg?size=2", "cat.jpg"),
        (r"val\0001", "val/0001.jpg"),
        ("dog", "Dog.JPG"),
        ("dog.NEF", "Dog.JPG"),
        ("owl.jpg", "deep/er/owl.jpeg"),
        ("er/owl", "deep/er/owl.jpeg"),
        ("cat.jpg#3", "cat.jpg"),
        ("a b#1.jpg", "a b#1.jpg"),
        ("a%20b%231.jpg", "a b#1.jpg"),
        ("123", "000123.jpg"),
        ("CAFÉ.jpg", FILES[8]),
        ("X.jpg", "X.jpg"),
        ("./X.jpg", "X.jpg"),
        ("v1.2", "v1.2.jpg"),
        *[
            (name, None)
            for name in ("cat", "0001.jpg", "test/0001.jpg", "other/owl.jpeg", "cat.gif", "at.jpg", "", ".")
        ],
    ],
)
def test_a_name_finds_its_one_image_or_none(written, file):
    assert NameMatcher(ROOT, FILES).find(written) == (FILES.index(file) if file else None)


def test_a_table_in_a_subfolder_speaks_of_the_images_there():
    matcher = NameMatcher(ROOT, FILES, base=ROOT / "val")
    assert [matcher.find(name) for name in ("0001.jpg", "cat.jpg", "../cat.jpg", "train/0001.jpg")] == [4, None, 0, 3]


parts = st.text("abAB01é猫 #%_-", min_size=1, max_size=4).filter(lambda part: part == part.strip())
paths = st.lists(parts, min_size=1, max_size=3).map(lambda names: "/".join(names) + ".jpg")


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(paths, min_size=1, max_size=8, unique=True), st.text())
def test_every_spelling_of_a_path_finds_it_and_any_text_is_safe(files, text):
    matcher = NameMatcher(ROOT, files)
    for image, file in enumerate(files):
        assert {matcher.find(name) for name in (file, f"./{file}", f"{ROOT}/{file}", file.replace("/", "\\"))} == {
            image
        }
    assert matcher.find(text) in (None, *range(len(files)))
