import numpy as np
import pytest

from msnn_gui.contexts import scenes
from msnn_gui.contexts.scenes import parser, pyramid
from msnn_gui.progress import Progress


def test_the_pyramid_kernel_is_weighted_histogram_intersection():
    maps = np.random.default_rng(0).integers(0, 40, (3, pyramid.GRID, pyramid.GRID), np.uint8)

    def match(first, second):
        total = 0
        for side, weight in ((1, 0.25), (2, 0.25), (4, 0.5)):
            for rows in np.split(np.arange(pyramid.GRID), side):
                for columns in np.split(np.arange(pyramid.GRID), side):
                    counts = [
                        np.bincount(each[np.ix_(rows, columns)].ravel(), minlength=40) for each in (first, second)
                    ]
                    total += weight * np.minimum(*counts).sum()
        return total / first.size

    flat = maps.reshape(3, -1)
    np.testing.assert_allclose(pyramid.pyramid_kernel(flat, flat), [[match(a, b) for b in maps] for a in maps], 1e-6)


def test_descriptors_tell_orientations_apart():
    stripes = np.dstack([128 + 100 * np.sin(np.indices((100, 100))[0] / 1.5)] * 3).astype(np.uint8)
    across, down = pyramid.dense_descriptors(stripes), pyramid.dense_descriptors(stripes.swapaxes(0, 1).copy())
    assert (across @ across.T).mean() > (across @ down.T).mean() + 0.4


def test_a_limit_on_examples_spares_the_small_categories(monkeypatch):
    monkeypatch.setattr(parser, "MOST_EXAMPLES", 6)
    truth = np.repeat([0, 1, 2], [200, 2, 2])
    embeddings = np.eye(5)[truth] + np.random.default_rng(0).normal(0, 0.05, (204, 5))
    trained = parser.SceneParser.train(lambda rows, others: rows @ others.T, embeddings, truth, Progress())
    assert len(trained.examples) == 6 and np.array_equal(trained.parse(embeddings, Progress()), truth)


@pytest.mark.parametrize(("limit", "expected"), [(3, [1, -1, 0, 1, 2, 2]), (2, [0, -1, -1, 0, 1, 1])])
def test_labels_past_the_limit_are_left_to_the_parser(monkeypatch, limit, expected):
    monkeypatch.setattr(scenes, "MOST_CATEGORIES", limit)
    assert scenes.number_labels(["b", "", "a", "b", "c", "c"])[1].tolist() == expected
