import shutil

import numpy as np
import pytest
from PIL import Image

from msnn_gui import pipeline
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.errors import Cancelled, UserError
from msnn_gui.models.weights import Unavailable
from msnn_gui.pipeline import analyse, score
from msnn_gui.progress import Progress
from msnn_gui.sources import extractor

SOURCES = ("hsv", "words", "subject")


@pytest.fixture
def folder(themed, tmp_path):
    return shutil.copytree(themed.collection.folder, tmp_path / "photos")


@pytest.fixture
def encoded(monkeypatch):
    """The images that a stand-in for the slow source has been asked about."""
    seen = []

    def encode(model, images, progress):
        seen.extend(images)
        return np.array([pixels[::16, ::16].mean(axis=0).ravel() - 100 for pixels in images])

    monkeypatch.setattr(extractor, "encode_images", encode)
    monkeypatch.setattr(extractor, "BATCH", 8)
    monkeypatch.setattr(pipeline, "is_ready", lambda model: True)
    monkeypatch.setattr(pipeline, "WORTH_A_PREVIEW", 10)
    return seen


def analyses(folder, sources=SOURCES, progress=None, **options):
    cache = Cache()
    return list(analyse(open_collection(folder, cache, Progress()), cache, progress or Progress(), sources, **options))


def groups(analysis, **options):
    scores = score(analysis, Cache(), Progress(), **options)
    pictures = analysis.collection.pictures
    return [[pictures[image].digest for image in one.members] for one in scores.select(scores.defaults).clusters]


def test_quick_sources_come_first_and_nothing_is_computed_twice(folder, encoded):
    first = analyses(folder)
    assert [(one.sources, one.complete) for one in first] == [(SOURCES[:2], False), (SOURCES, True)]
    (again,) = analyses(folder)
    assert groups(again) == groups(first[-1]) == groups(again)
    assert [len(group) for group in groups(again)] == [20, 20, 20]
    Image.new("RGB", (64, 48), "pink").save(folder / "new.png")
    assert len(analyses(folder)) == 1
    assert len(encoded) == 61


def test_an_edited_caption_gets_no_stale_neighbours(folder):
    assert analyses(folder, ["words"])[-1].neighbours("words")[0, 1] < 20
    (folder / "a00.txt").write_text("The ocean at dawn")
    assert analyses(folder, ["words"])[-1].neighbours("words")[0, 1] >= 40


def test_renaming_the_files_changes_nothing(folder, encoded, monkeypatch, tmp_path):
    before = groups(analyses(folder)[-1])
    for number, path in zip(np.random.default_rng(0).permutation(60), sorted(folder.glob("*.png")), strict=True):
        for suffix in (".png", ".txt"):
            path.with_suffix(suffix).rename(folder / f"{number}{suffix}")
    monkeypatch.setenv("MSNN_CACHE_DIR", str(tmp_path / "another"))
    assert groups(analyses(folder)[-1]) == before


def test_cancel_keeps_what_was_done(folder, encoded):
    progress = Progress(lambda stage, done, total: len(encoded) > 30 and progress.cancel())
    with pytest.raises(Cancelled):
        analyses(folder, progress=progress)
    encoded.clear()
    analyses(folder)
    assert 0 < len(encoded) < 60


def test_without_a_model_the_other_sources_go_on(folder, monkeypatch):
    def offline(*_):
        raise Unavailable("there is no network")

    monkeypatch.setattr(extractor, "encode_images", offline)
    analysis = analyses(folder)[-1]
    assert (analysis.sources, analysis.missing_models) == (SOURCES[:2], ("subject",))
    assert "there is no network" in analysis.notes[0]
    with pytest.raises(UserError, match="there is no network"):
        analyses(folder, ["subject"])


@pytest.mark.parametrize("method", ["refined", "paper"])
def test_clustering_some_images_keeps_their_numbers(themed, method):
    scores = score(themed.analysis, themed.cache, Progress(), method, within=np.arange(20, 60))
    clustering = scores.select(scores.defaults)
    assert (clustering.labels[:20] == -1).all()
    assert {tuple(set(cluster.members // 20)) for cluster in clustering.clusters} == {(1,), (2,)}


def test_a_source_of_ones_own_can_be_selected(folder, tmp_path):
    np.save(tmp_path / "site.npy", np.random.default_rng(0).normal(size=(60, 2)) + 50 * (np.arange(60) % 3)[:, None])
    scores = score(analyses(folder, [], vector_files=[tmp_path / "site.npy"])[-1], Cache(), Progress())
    assert scores.sources == ("site",)
    assert all(len(set(cluster.members % 3)) == 1 for cluster in scores.select(scores.defaults).clusters)
    assert (scores.select(scores.defaults).labels >= 0).mean() > 0.9


def test_captions_that_belong_to_other_images_are_left_out_with_a_note(folder, encoded):
    assert not score(analyses(folder)[-1], Cache(), Progress()).note
    before = groups(analyses(folder, ["hsv", "subject"])[-1])
    for number, path in enumerate(sorted(folder.glob("*.txt"))):
        path.write_text(["A train", "A horse", "A piano", "A cloud"][number % 4])
    analysis = analyses(folder)[-1]
    assert "captions" in score(analysis, Cache(), Progress()).note
    assert groups(analysis) == before
