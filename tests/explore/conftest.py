from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.explore.vocabulary import vocabulary
from msnn_gui.models.siglip import WIDTH


class Imagined:
    """An analysis of pictures that are given in the vocabulary's words, such as "bus + red {}". It needs no model."""

    complete, estimated = True, ()

    def __init__(self, cache, shown=(), captions=(), files=()):
        count = len(shown or captions)
        files, captions = files or [f"{n}.jpg" for n in range(count)], captions or [""] * count
        pictures = (Picture(file, f"{n} {shown and shown[n]}", 1, 1, captions[n]) for n, file in enumerate(files))
        self.collection = Collection(Path(), tuple(pictures))
        self.sources = ("concept",) if shown else ()
        self.store = SimpleNamespace(cache=cache, extractors={"concept": SimpleNamespace(kind="imagined")})
        self.store.ids_under = lambda _: np.array([hash(picture.digest) for picture in self.collection.pictures])
        # As in the model, a picture has a cosine of about 0.15 with its description. The last feature has the rest.
        rows = 0.15 * np.array([self._meaning(each) for each in shown]).reshape(len(shown), WIDTH)
        rows[:, -1] = np.sqrt(1 - (rows**2).sum(axis=1))
        self._view = View(rows, "cosine")

    def view(self, name):
        return self._view

    def query(self, name, text="", **_):
        return View(self._meaning(text)[None], "cosine")

    @staticmethod
    def _meaning(text):
        words = vocabulary()
        parts = text.replace("red bus", "red {} + bus").split(" + ")
        return words.vectors[list(map(words.number_of, parts))].sum(axis=0)


@pytest.fixture(scope="session")
def unrelated_vectors():
    vectors = np.random.default_rng(0).standard_normal((len(vocabulary().words), WIDTH), np.float32)
    vectors[:, -1] = 0
    return View(vectors, "cosine").rows


@pytest.fixture
def imagined(monkeypatch, unrelated_vectors):
    monkeypatch.setitem(vars(vocabulary()), "vectors", unrelated_vectors)
    cache = Cache()
    yield partial(Imagined, cache)
    cache.close()
