import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from msnn_gui.clustering.neighbours import search as neighbours
from msnn_gui.clustering.neighbours.partition import partition
from msnn_gui.clustering.neighbours.search import nearest, updated
from msnn_gui.clustering.view import View

SCIPY_NAMES = {"cosine": "cosine", "l1": "cityblock", "l2": "sqeuclidean"}


@pytest.mark.parametrize("metric", SCIPY_NAMES)
@pytest.mark.parametrize(("items", "features", "depth"), [(5, 3, 9), (90, 7, 20), (700, 10, 12)])
def test_lists_hold_the_smallest_distances_in_order(metric, items, features, depth):
    vectors = np.random.default_rng(items).normal(size=(items, features))
    lists, distances = nearest(View(vectors, metric), depth), cdist(vectors, vectors, SCIPY_NAMES[metric])
    assert (lists[:, 0] == np.arange(items)).all()
    assert (lists[:, items:] == -1).all()
    found = np.take_along_axis(distances, lists[:, :items], axis=1)
    np.testing.assert_allclose(found, np.sort(distances)[:, :depth], atol=1e-4)


@pytest.mark.parametrize("items", [200, 700])
def test_sparse_rows_that_share_nothing_are_not_neighbours(items):
    vectors = sparse.random_array((items, 60), density=0.03, rng=0, format="csr")
    view = View(vectors, "cosine")
    products = (view.rows @ view.rows.T).toarray() * (1 - np.eye(items))
    for item, row in enumerate(nearest(view, 12)[:, 1:]):
        np.testing.assert_allclose(np.where(row < 0, 0, products[item, row]), -np.sort(-products[item])[:11], atol=1e-6)
        assert (products[item, row[row >= 0]] > 0).all()


@pytest.mark.parametrize(("metric", "silence"), [("cosine", 0), ("cosine", np.nan), ("l1", np.nan)])
def test_a_silent_item_has_no_neighbours_and_is_none(metric, silence):
    vectors = np.random.default_rng(0).random((30, 4))
    vectors[:10] = silence
    lists = nearest(View(vectors, metric), 25)
    assert (lists[:10, 1:] == -1).all()
    assert all(sorted(row[row >= 0]) == list(range(10, 30)) for row in lists[10:])


def test_ties_favour_nobody():
    lists = nearest(View(np.ones((600, 3)), "l1"), 21)[:, 1:]
    assert np.bincount(lists.ravel()).max() < 45
    assert abs(np.abs(lists - np.arange(600)[:, None]).mean() - 200) < 10


@pytest.mark.parametrize(("metric", "features"), [("cosine", 250), ("cosine", 120), ("l1", 21), ("l2", 2)])
def test_the_index_finds_nearly_the_exact_lists(monkeypatch, metric, features):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(3000, 8)) @ random.normal(size=(8, features))
    monkeypatch.setattr(neighbours, "EXACT_PER_NEIGHBOUR", 1)
    view = View(vectors, metric)
    exact, quick = nearest(view, 16, exact=True), nearest(view, 64)
    assert recall(exact, quick) > 0.9


def recall(exact, found):
    return np.mean([np.isin(truth[truth >= 0], row).mean() for truth, row in zip(exact[:, :16], found, strict=True)])


def test_the_index_copes_with_sparse_and_with_identical_rows(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_PER_NEIGHBOUR", 1)
    topics = sparse.random_array((30, 400), density=0.02, rng=0, format="csr")
    view = View(topics[np.arange(3000) % 30] + sparse.random_array((3000, 400), density=0.005, rng=1), "cosine")
    assert recall(nearest(view, 32, exact=True), nearest(view, 32)) > 0.9
    assert (nearest(View(np.ones((1000, 3)), "l2"), 32) >= 0).all()


@pytest.mark.parametrize("metric", SCIPY_NAMES)
def test_lists_stay_right_through_many_updates(monkeypatch, metric):
    random = np.random.default_rng(0)
    vectors, items = random.normal(size=(1200, 6)), np.arange(600)
    vectors[::50] = np.nan
    lists = nearest(View(vectors[items], metric), 32)
    monkeypatch.setattr(neighbours, "EXACT_PER_NEIGHBOUR", 1)
    for start in range(600, 1200, 30):
        rows = random.permutation(np.append(random.permutation(len(items))[15:], np.full(30, -1)))
        items = items[rows]
        items[rows < 0] = np.arange(start, start + 30)
        view = View(vectors[items], metric)
        lists = updated(view, lists, rows)
    exact = nearest(view, 16, exact=True)
    assert recall(exact, lists) > 0.99
    assert (lists[:, :16] == exact).all(axis=1).mean() > 0.9
    assert (lists[view.present, 24] >= 0).all()


def test_partition_splits_at_the_place():
    random = np.random.default_rng(0)
    for _ in range(200):
        values = random.integers(0, 12, random.integers(1, 40))
        place, expected = int(random.integers(len(values))), np.sort(values)
        partition(values, place)
        assert values[: place + 1].max() == expected[place] == values[place:].min()
