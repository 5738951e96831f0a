from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from msnn_gui.clustering.view import View
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.errors import UserError
from msnn_gui.explore.search import Searcher
from msnn_gui.progress import Progress

CAPTIONS = ["Two dogs at the café", "A black dog", "A puppy", "A doghouse", "东京的猫", "", "C++ (draft)"]


def searcher(**more):
    pictures = tuple(Picture(f"Trip/{n}.jpg", str(n), 1, 1, caption) for n, caption in enumerate(CAPTIONS))
    return Searcher(SimpleNamespace(**{"collection": Collection(Path(), pictures), "sources": (), **more}))


@pytest.mark.parametrize(
    ("query", "images"),
    [
        ("DOG", [0, 1]),
        ("the black dogs", [1]),
        ("cafe", [0]),
        ("dogh", [3]),
        ("东京", [4]),
        ("猫", [4]),
        ("trip/5", [5]),
        ("(draft", [6]),
        ("zebra", []),
        ("*", []),
        (" ", []),
    ],
)
def test_words_and_paths(query, images):
    found = searcher().text(query, Progress())
    assert (found.images.tolist(), found.exact) == (images, len(images))


def test_images_of_like_meaning_follow_those_with_the_word(monkeypatch):
    meanings = View(np.float32([[1, 1], [1, 0], [1, 0.2], [0, 1], [0, 1], [0, 0], [0, 1]]), "cosine")
    query = lambda *_, **__: meanings.take([1])  # noqa: E731
    found = searcher(sources=("meaning",), view=lambda _: meanings, query=query).text("dog", Progress())
    assert (found.images.tolist(), found.exact) == ([1, 0, 2], 2)


def test_similar_images_depend_on_the_sources(themed):
    search = Searcher(themed.analysis)
    by_colour, by_words = (search.similar([24], [source]).images for source in ("hsv", "words"))
    assert by_colour[0] == 24 and set(by_colour[:20]) == set(range(20, 40))
    assert set(by_words[:10]) == set(range(20, 40, 2))


def test_a_file_from_outside_finds_its_like(themed, tmp_path):
    search, path = Searcher(themed.analysis), tmp_path / "outside.png"
    Image.open(themed.collection.folder / "o07.png").save(path, optimize=True)
    assert search.like_file(path, Progress()).images[0] == 47
    with pytest.raises(UserError, match="visual source"):
        search.like_file(path, Progress(), ["words"])
