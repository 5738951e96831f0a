import sys

import numpy as np
import pytest

from msnn_gui import sources
from msnn_gui.pipeline import analyse, score
from msnn_gui.progress import Progress
from msnn_gui.sources import catalogue
from msnn_gui.sources.catalogue import MODALITIES, Source, add, describe, modalities_of, own_names, preset

MODULE = """
from msnn_gui.sources.extractor import PixelFunction

EXTRACTOR = PixelFunction("glow", 1, lambda pixels: pixels.mean(axis=(0, 1)), "l2")
"""


@pytest.fixture
def glow(tmp_path, monkeypatch):
    (tmp_path / "glow.py").write_text(MODULE)
    monkeypatch.setattr(sources, "__path__", [*sources.__path__, str(tmp_path)])
    add(Source("glow", "Glow", "light", "Its mean colour"), colours=("#806000", "#ffe080"))
    yield
    del catalogue.SOURCES["glow"], MODALITIES["light"]
    sys.modules.pop("msnn_gui.sources.glow", None)


def test_a_new_source_with_a_new_modality_is_one_file_and_one_line(glow, themed):
    from msnn_gui.qt.theme import modality_colour

    *_, analysis = analyse(themed.collection, themed.cache, Progress(), preset("Everything", ["glow", "regions"]))
    scores = score(analysis, themed.cache, Progress())
    clusters = scores.select(scores.defaults).clusters
    assert modalities_of(scores.sources) == ("light",)
    assert {tuple(set(cluster.members // 20)) for cluster in clusters} == {(0,), (1,), (2,)}
    red = analysis.query("glow", pixels=np.full((8, 8, 3), (205, 40, 40), np.uint8))
    assert analysis.view("glow").similarity(red).argmax() < 20
    assert analysis.query("glow", text="red") is None
    assert MODALITIES["light"].title == "Light" and modality_colour("light").name() in ("#806000", "#ffe080")


def test_a_file_of_vectors_never_takes_the_name_of_another_source():
    names = own_names(["a/hsv.npy", "a/mine.csv", "b/mine.npy", "field:price.npy"])
    assert len(set(names)) == 4 and {describe(name).modality for name in names} == {"custom"}
