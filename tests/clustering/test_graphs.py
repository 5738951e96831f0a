import numpy as np
import pytest
from scipy import sparse

from msnn_gui.clustering.fusion import votes
from msnn_gui.clustering.refined.candidates import FINER
from msnn_gui.clustering.refined.communities import communities, contracted
from msnn_gui.clustering.refined.constants import FITTED
from msnn_gui.clustering.refined.dendrogram import dendrogram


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


def test_votes_are_the_weighted_sum_of_reciprocal_ranks():
    rankings = [np.array([[2, 0, -1], [-1, 1, 2]]), np.array([[0, 1, 2], [0, 1, 2]])]
    found = votes(rankings, [1, [3, 0]], 4, offset=1).toarray()
    np.testing.assert_allclose(found, [[1 / 2 + 3, 3 / 2, 1 + 1, 0], [0, 1, 1 / 2, 0]])


def test_the_dendrogram_sums_its_members_links(graph):
    tree = dendrogram(graph, 1.5)
    for node in range(len(tree.sizes)):
        members = tree.members(node)
        assert tree.volumes[node] == pytest.approx(graph[members].sum(), rel=1e-4)
        assert tree.inside[node] == pytest.approx(graph[members][:, members].sum(), rel=1e-4)
    assert sorted(tree.members(len(tree.sizes) - 1)) == list(range(80))


def test_a_higher_cost_of_size_cuts_nowhere_coarser(graph):
    splits = dendrogram(graph, 1.5).splits(FITTED, FINER)
    assert (splits[:, 1:] >= splits[:, :-1]).all()
    assert splits[:, 0].sum() < splits[:, -1].sum()
