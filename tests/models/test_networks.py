"""The real networks. Their weights are downloaded once; without a network these tests are skipped."""

import numpy as np
import pytest

from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.models.dino import load_dino
from msnn_gui.models.minilm import is_readable, load_minilm
from msnn_gui.models.weights import Unavailable
from msnn_gui.pipeline import analyse, score
from msnn_gui.progress import Progress
from msnn_gui.resources import sample_folder


def loaded(load):
    try:
        return load(Progress())
    except Unavailable as error:
        pytest.skip(str(error))


def test_sentences_are_near_by_meaning():
    model = loaded(load_minilm)
    texts = ["a puppy on the lawn", "a young dog in the grass", "a train on the bridge", "word " * 5000]
    view = View(np.array([model.encode(text) for text in texts]), "cosine")
    assert np.argsort(-view.similarity(view.take([0])))[1] == 1


def test_a_caption_that_the_model_cannot_read_is_left_out():
    assert [is_readable(text) for text in ("Café au lait", "公园里的小狗", "1234", "")] == [True, False, False, False]


def test_the_sample_clusters_by_subject_with_every_default_source():
    loaded(load_dino), loaded(load_minilm)
    cache = Cache()
    *_, analysis = analyse(open_collection(sample_folder(), cache, Progress()), cache, Progress())
    scores = score(analysis, cache, Progress())
    clustering = scores.select(scores.defaults)
    assert len(analysis.sources) == 8
    assert 9 <= len(clustering.clusters) <= 20
    neighbours, labels = analysis.neighbours("subject")[:, 1:6], clustering.labels
    assert (labels[neighbours] == labels[:, None]).mean() > 0.7
