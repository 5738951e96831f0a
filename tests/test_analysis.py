"""Slow sources, with stand-ins for the networks: what comes early, and what is never computed twice."""

import shutil
import time

import numpy as np
import pytest
from PIL import Image

from msnn_gui import pipeline
from msnn_gui.clustering.neighbours import search
from msnn_gui.collection import cache as caching
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.models.weights import Unavailable
from msnn_gui.pipeline import analyse, estimates, store
from msnn_gui.progress import Progress
from msnn_gui.sources import extractor

WAVES = {
    name: np.random.default_rng(len(name) + ord(name[0])).normal(0, 0.01, (3, 24)) for name in ("subject", "concept")
}


@pytest.fixture
def folder(themed, tmp_path):
    return shutil.copytree(themed.collection.folder, tmp_path / "photos")


@pytest.fixture(autouse=True)
def asked(monkeypatch):
    """The model that each image was given to."""
    models = []

    def encode(model, images, progress):
        models.extend([model] * len(images))
        waves = np.sin([pixels.mean(axis=(0, 1)) @ WAVES[model] for pixels in images])
        return waves / np.linalg.norm(waves, axis=1, keepdims=True)

    monkeypatch.setattr(extractor, "encode_images", encode)
    monkeypatch.setattr(pipeline, "is_ready", lambda model: True)
    monkeypatch.setattr(pipeline, "WORTH_A_PREVIEW", 10)
    for module in (caching, estimates):
        monkeypatch.setattr(module, "COMPUTED_AT_ONCE", 12)
    return models


def analyses(folder, sources=("subject",), cache=None):
    cache = cache or Cache()
    return analyse(open_collection(folder, cache, Progress()), cache, Progress(), sources)


def test_concept_is_predicted_from_a_spread_until_it_is_finished(folder, asked):
    steps = [(one, asked.count("concept")) for one in analyses(folder, ("hsv", "subject", "concept"))]
    assert [(len(one.sources), one.estimated, one.complete, done) for one, done in steps] == [
        (1, (), False, 0),
        (2, (), False, 0),
        (3, ("concept",), False, 12),
        (3, ("concept",), False, 36),
        (3, (), True, 60),
    ]
    early, final = steps[2][0], steps[-1][0]
    assert (early.view("concept").rows * final.view("concept").rows).sum(axis=1).min() > 0.9
    assert (early.neighbours("concept")[:, :10] // 20 == np.arange(60)[:, None] // 20).all()
    assert early.store.key("concept") != final.store.key("concept")


def test_a_spread_reaches_a_small_group_among_large_ones():
    rows = np.eye(3, dtype="f4")[[0, 1, 2] + [0, 1] * 50]
    assert set(rows[estimates.spread(rows, 5)].argmax(axis=1)) == {0, 1, 2}


def test_an_unchanged_folder_is_read_from_mapped_files(folder, monkeypatch):
    *_, first = analyses(folder, ("hsv", "subject"))
    monkeypatch.setattr(store, "nearest", None)
    monkeypatch.setattr(extractor.ItemExtractor, "stored", None)
    (again,) = analyses(folder, ("hsv", "subject"))
    for name in again.sources:
        vectors = again.view(name).vectors
        assert vectors.dtype == np.float16 and isinstance(vectors.base, np.memmap)
        assert (vectors == first.view(name).vectors).all() and (again.neighbours(name) == first.neighbours(name)).all()


def test_a_changed_folder_updates_the_last_tables_and_gets_what_a_fresh_start_would(
    folder, asked, monkeypatch, tmp_path
):
    calls = []
    monkeypatch.setattr(store, "updated", lambda *inputs: calls.append(inputs[2]) or search.updated(*inputs))
    shutil.copy(folder / "a00.png", folder / "copy.png")
    list(analyses(folder))
    size = Cache()._arrays.size_bytes()
    (folder / "f03.png").unlink()
    (folder / "o05.png").rename(folder / "0.png")
    shutil.copy(folder / "a00.png", folder / "second copy.png")
    Image.new("RGB", (64, 48), "pink").save(folder / "new.png")
    asked.clear()
    (changed,) = analyses(folder)
    (rows,) = calls
    assert len(asked) == 1 and (rows < 0).sum() == 2 and len(set(rows[rows >= 0])) == 60
    assert Cache()._arrays.size_bytes() < 1.1 * size
    *_, fresh = analyses(folder, cache=Cache(tmp_path / "another"))
    assert (changed.view("subject").vectors == fresh.view("subject").vectors).all()
    assert (changed.neighbours("subject") == fresh.neighbours("subject")).all()


def test_a_damaged_table_is_made_again(folder):
    expected = list(analyses(folder))[-1].view("subject").vectors.copy()
    for path in Cache().folder.rglob("*.npy"):
        content = path.read_bytes()
        path.unlink()
        path.write_bytes(content[:200] + bytes(40) + content[240:])
    assert (list(analyses(folder))[-1].view("subject").vectors == expected).all()


def test_a_full_cache_spares_the_models_vectors_while_they_are_in_use(folder, asked, monkeypatch):
    *_, analysis = analyses(folder, cache=(cache := Cache(limit_bytes=1000)))
    Cache(limit_bytes=1000).put("thumbnail", "of another folder", bytes(5000))
    list(analyses(folder, cache=cache))
    later = time.time() + 10 * caching.DAY_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    cache.put("thumbnail", "of another folder", bytes(5000))
    list(analyses(folder, cache=cache))
    assert len(asked) == 60
    del analysis, _
    monkeypatch.setattr(time, "time", lambda: later + 10 * caching.DAY_SECONDS)
    cache.put("thumbnail", "of another folder", bytes(5000))
    assert not list(cache.folder.rglob("*.npy"))


def test_without_the_multilingual_model_the_english_one_does_what_it_can(folder, monkeypatch):
    def encode(model, texts, progress):
        if model == "multilingual":
            raise Unavailable("there is no network")
        return np.array([[len(text), 1.0] for text in texts])

    monkeypatch.setattr(extractor, "encode_texts", encode)
    for path in folder.glob("*.txt"):
        path.write_text(f"Ein Bild mit {path.stem}")
    *_, analysis = analyses(folder, ["meaning"])
    assert (analysis.sources, analysis.missing_models) == (("meaning",), ("multilingual",))
    assert analysis.notes == ("Meaning is less exact: there is no network.",)
