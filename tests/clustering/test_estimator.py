import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

from msnn_gui import MultiSourceSNN

POINTS, LABELS = make_blobs(150, 12, centers=5, random_state=0)
LISTS = NearestNeighbors(n_neighbors=50).fit(POINTS).kneighbors(POINTS)[1]
METHODS = ["refined", "paper"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("metric", "given"),
    [
        ("cosine", POINTS),
        ("cosine", POINTS.tolist()),
        ("cosine", [POINTS[:, :6], sparse.csc_matrix(POINTS[:, 6:])]),
        ("euclidean", POINTS * 1e3 + 1e12),
        ("manhattan", (POINTS * 10).astype(int)),
        ("precomputed_neighbors", LISTS),
        (["l1", "precomputed_neighbors"], (POINTS, LISTS)),
    ],
)
def test_every_form_of_input(method, metric, given):
    assert adjusted_rand_score(LABELS, MultiSourceSNN(method, metric, k_max=35).fit_predict(given)) > 0.95


@pytest.mark.parametrize("method", METHODS)
def test_it_clones_and_pickles(method):
    model = MultiSourceSNN(method, theta=0.05, k_min=4, k_max=40).fit(POINTS)
    assert (clone(model).fit(POINTS).labels_ == model.labels_).all()
    assert (pickle.loads(pickle.dumps(model)).select(0.05, 4, 40).labels == model.labels_).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("items", [1, 2, 3, 5, 12])
@pytest.mark.parametrize("fill", [None, 0, 1])
def test_tiny_and_blank_inputs(method, items, fill):
    view = POINTS[:items] if fill is None else np.full((items, 3), fill)
    model = MultiSourceSNN(method).fit([view, view[:, :2]])
    assert model.labels_.shape == (items,)
    assert fill is None or not model.clusters_


@pytest.mark.parametrize(
    ("parameters", "given", "cause"),
    [
        ({"method": "best"}, POINTS, "method"),
        ({"metric": "hamming"}, POINTS, "metric"),
        ({"theta": float("nan")}, POINTS, "theta"),
        ({"k_min": 9, "k_max": 3}, POINTS, "above k_max"),
        ({"source_weights": [1, 2]}, POINTS, "source_weights"),
        ({}, [], "views"),
        ({}, [POINTS, POINTS[:9]], "one row for each"),
        ({}, np.where(POINTS > 9, np.nan, POINTS), "NaN"),
        ({}, POINTS + np.inf, "infinity"),
        ({"metric": "precomputed_neighbors"}, POINTS, "whole numbers"),
        ({"metric": "precomputed_neighbors"}, LISTS + 1, "between -1 and 149"),
        ({"metric": "precomputed_neighbors"}, LISTS[:, 1:], "its own item"),
    ],
)
def test_bad_input_names_its_cause(parameters, given, cause):
    with pytest.raises(ValueError, match=cause):
        MultiSourceSNN(**parameters).fit(given)


def test_a_k_range_too_wide_for_memory_is_refused_before_any_work():
    with pytest.raises(ValueError, match="allows k up to 2,500"):
        MultiSourceSNN("paper", k_max=50_000).fit(np.zeros((100_000, 1)))


def test_importing_it_loads_neither_qt_nor_the_model_runtime():
    code = "import sys; from msnn_gui import MultiSourceSNN; print({'PySide6', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("method", METHODS)
def test_an_answer_depends_on_no_earlier_one_nor_on_what_became_of_it(method):
    def described(found):
        return found.labels.tolist(), [(one.members.tolist(), one.sources, one.score) for one in found.clusters]

    model = MultiSourceSNN(method).fit(POINTS)
    for controls in [(0.5, 3, 40), (0.5, 12, 40), (0.02, 5, 12), (0.02, 5, 40), (0.5, 3, 40)]:
        found = model.select(*controls)
        assert described(found) == described(MultiSourceSNN(method, "cosine", *controls).fit(POINTS).select(*controls))
        for cluster in found.clusters:
            cluster.members[:] = 0
