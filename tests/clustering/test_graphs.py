import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from msnn_gui.clustering.neighbours.search import nearest
from msnn_gui.clustering.refined import fusion
from msnn_gui.clustering.refined.communities import communities, contracted, likeness
from msnn_gui.clustering.view import View
from msnn_gui.progress import Progress


@pytest.fixture
def graph():
    directed = sparse.random_array((80, 80), density=0.08, rng=0, dtype=np.float32, format="csr")
    return directed + directed.T.tocsr()


def test_contraction_sums_the_links_between_groups(graph):
    labels = (np.arange(80) % 7).astype(np.int32)
    membership = np.eye(7)[labels]
    np.testing.assert_allclose(contracted(graph, labels).toarray(), membership.T @ graph @ membership, rtol=1e-5)


@pytest.mark.parametrize("resolution", [0.5, 1, 4])
def test_no_single_move_raises_modularity_much(graph, resolution):
    degrees = graph.sum(axis=1)
    gains = graph.toarray() - resolution * np.outer(degrees, degrees) / degrees.sum()
    np.fill_diagonal(gains, 0)
    labels = communities(graph, resolution / degrees.sum())
    pulls = gains @ np.eye(labels.max() + 1)[labels]
    own = pulls[np.arange(80), labels]
    assert (pulls.max(axis=1) - own).sum() < 0.01 * own.sum()


def test_likeness_is_the_adjusted_rand_index():
    random = np.random.default_rng(0)
    first = random.integers(0, 5, 3000)
    second, weights = np.where(random.random(3000) < 0.3, 5, first), random.integers(1, 4, 3000)
    expected = adjusted_rand_score(np.repeat(first, weights), np.repeat(second, weights))
    assert likeness(first, second, weights.astype(float)) == pytest.approx(expected, abs=0.002)


def test_fusion_is_the_weighted_vote_of_both_ends():
    random, items, depth = np.random.default_rng(0), 100, 12
    lists = [nearest(View(random.random((items, 3)), "l2"), depth) for _ in range(3)]
    weights = random.random((3, items)).astype(np.float32)
    votes = np.zeros((items, items))
    for one, weight in zip(lists, weights, strict=True):
        for rank in range(1, depth):
            votes[np.arange(items), one[:, rank]] += weight * np.log((depth + 1) / (rank + 1)) ** fusion.RANK_POWER
    votes *= votes >= np.sort(votes)[:, [-depth]]
    expected = (votes + votes.T) ** fusion.CONSENSUS_POWER
    links, strengths = fusion.fuse(lists, weights, np.zeros((3, items), dtype=bool), Progress())
    np.testing.assert_allclose(strengths, -np.sort(-expected)[:, :depth], rtol=1e-4)
    np.testing.assert_allclose(np.take_along_axis(expected, links, axis=1) * (links >= 0), strengths, rtol=1e-4)
