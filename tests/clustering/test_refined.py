import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from msnn_gui import MultiSourceSNN
from msnn_gui.clustering.measures import average_purity, dominant_category, f1
from msnn_gui.clustering.neighbours.search import nearest
from msnn_gui.clustering.refined.events import events
from msnn_gui.clustering.refined.scores import RefinedScores
from msnn_gui.clustering.refined.source import Hints, Source
from msnn_gui.clustering.refined.structure import find_structure
from msnn_gui.clustering.synthetic import categories, normal_source, random_source
from msnn_gui.clustering.view import View
from msnn_gui.progress import Progress


def blobs(random, labels, features=24, spread=1.5):
    return random.normal(size=(labels.max() + 1, features))[labels] * spread + random.normal(
        size=(len(labels), features)
    )


@pytest.fixture(scope="module")
def nested():
    """Two views of 4 families of 5 classes of 30, and the model fitted to them."""
    random, labels = np.random.default_rng(0), np.arange(600) // 30
    views = [blobs(random, labels // 5, spread=0.7) + blobs(random, labels, spread=1.2) for _ in range(2)]
    return views, labels, MultiSourceSNN().fit(views)


@pytest.mark.parametrize(("t", "r"), [(1, 1), (0.6, 0.6), (0.4, 0.3)])
def test_synthetic_categories_are_found_with_true_tags(t, r):
    random = np.random.default_rng(0)
    labels = categories(random, 1500, 15, 20, 120)
    lists, works = zip(*(normal_source(random, labels, t, r) for _ in range(3)), strict=True)
    clusters = MultiSourceSNN(metric="precomputed_neighbors").fit(lists).clusters_
    members, found = [cluster.members for cluster in clusters], np.any(works, axis=0).mean()
    assert f1(members, labels) > 2 * found / (1 + found) - 0.05
    assert average_purity(members, labels) > 0.95
    for cluster in clusters:
        assert set(cluster.sources) == set(
            np.flatnonzero(np.array(works)[:, dominant_category(cluster.members, labels)])
        )


@pytest.mark.parametrize("count", [1, 4])
def test_noise_gives_no_cluster(count):
    random = np.random.default_rng(0)
    lists = [random_source(random, np.zeros(800, dtype=int), 100) for _ in range(count)]
    assert not MultiSourceSNN(metric="precomputed_neighbors").fit(lists).clusters_
    assert (MultiSourceSNN().fit_predict([random.normal(size=(800, 32)) for _ in range(count)]) == -1).all()


def test_each_cluster_is_found_under_the_one_view_that_shows_it():
    random, labels = np.random.default_rng(0), np.arange(480) // 80
    centres = 2.5 * random.normal(size=(6, 16))
    views = [random.normal(size=(480, 16)) + centres[labels] * (labels % 3 == view)[:, None] for view in range(3)]
    model = MultiSourceSNN().fit(views)
    assert adjusted_rand_score(labels, model.labels_) > 0.9
    assert all(cluster.sources == (dominant_category(cluster.members, labels) % 3,) for cluster in model.clusters_)


def test_classes_of_very_different_sizes():
    labels = np.repeat(np.arange(7), [2000, 600, 100, 30, 12, 10, 10])
    model = MultiSourceSNN().fit(blobs(np.random.default_rng(0), labels))
    assert f1([cluster.members for cluster in model.clusters_], labels) > 0.9
    assert adjusted_rand_score(labels, model.labels_) > 0.98


def test_useless_sources_change_nothing(nested):
    views, labels, model = nested
    random = np.random.default_rng(1)
    assert adjusted_rand_score(labels, model.labels_) > 0.9
    for extra in ([random.normal(size=(600, 8)) for _ in range(5)], [views[0]], [random.permutation(views[0])]):
        assert adjusted_rand_score(model.labels_, MultiSourceSNN().fit_predict([*views, *extra])) == 1


def test_a_view_that_lacks_half_the_items_does_not_split_them(nested):
    views, labels, _ = nested
    half = np.where(np.arange(600)[:, None] % 2, views[1], np.nan)
    alone, helped = (MultiSourceSNN().fit_predict(given) for given in (views[:1], [views[0], half]))
    assert adjusted_rand_score(labels, helped) > adjusted_rand_score(labels, alone) - 0.02


def test_the_order_of_the_items_does_not_matter(nested):
    views, _, model = nested
    order = np.random.default_rng(0).permutation(600)
    assert adjusted_rand_score(model.labels_[order], MultiSourceSNN().fit_predict([v[order] for v in views])) > 0.95


def test_theta_runs_from_coarse_to_fine(nested):
    counts = [len(nested[2].select(theta).clusters) for theta in (0.01, 0.03, 0.1, 0.3, 1)]
    assert counts == sorted(set(counts))


def test_every_setting_gives_a_consistent_result(nested):
    random = np.random.default_rng(0)
    for _ in range(40):
        k_min, k_max = np.sort(np.exp(random.uniform(np.log(2), np.log(700), 2)).astype(int))
        result = nested[2].select(10 ** random.uniform(-2, 0), k_min, k_max)
        homes = np.zeros(600, dtype=bool)
        for position, cluster in enumerate(result.clusters):
            assert k_min <= len(set(cluster.members)) == len(cluster.members) <= k_max
            assert set(np.flatnonzero(result.labels == position)) <= set(cluster.members)
            homes[cluster.members] = True
        assert (homes == (result.labels >= 0)).all()
        assert sorted((c.score for c in result.clusters), reverse=True) == [c.score for c in result.clusters]


def test_the_k_range_joins_and_splits_rather_than_hides(nested):
    for k_min, k_max in ((100, 600), (3, 15)):
        assert (nested[2].select(None, k_min, k_max).labels >= 0).mean() > 0.5


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("features", [2, 3, 8, 32])
def test_what_is_one_thing_stays_whole(metric, features):
    def sizes(points):
        return sorted(len(cluster.members) for cluster in MultiSourceSNN(metric=metric).fit(points).clusters_)

    random = np.random.default_rng(0)
    blob, places = random.normal(size=(600, features)), np.zeros((3, features))
    places[:, :2] = [(12, 0), (-12, 0), (0, 12)]
    assert len(sizes(blob)) <= 1
    assert len(sizes(random.random((600, features)))) <= 1
    assert sizes(blob + places[np.arange(600) % 2]) == [300, 300]
    assert sizes(blob + np.repeat(places, [570, 15, 15], axis=0)) == [15, 15, 570]


def test_the_tree_holds_the_clusters_and_their_families(nested):
    _, labels, model = nested
    tree = model.tree_
    nodes = [set(tree.members(node).tolist()) for node in range(len(tree.parents))]
    assert len(nodes) <= 200
    assert 2 <= len(tree.children(-1)) <= 12
    assert all(parent < 0 or nodes[node] < nodes[parent] for node, parent in enumerate(tree.parents))
    assert all(set(cluster.members.tolist()) == nodes[cluster.node] for cluster in model.clusters_)
    assert all(set(np.flatnonzero(labels == label).tolist()) in nodes for label in range(20))
    assert model.select(1).tree is tree


def test_one_branch_becomes_finer_or_coarser_alone(nested):
    model = nested[2]
    before, tree = {cluster.node for cluster in model.clusters_}, model.tree_
    node = model.clusters_[0].node
    finer = {cluster.node for cluster in model.select(branches={node: 1}).clusters}
    assert before - finer == {node}
    assert len(finer - before) > 1 and all(node < one < tree.ends[node] for one in finer - before)
    coarser = {cluster.node for cluster in model.select(branches={node: -1}).clusters}
    parent = tree.parents[node]
    assert coarser - before == {parent}
    assert all(parent < one < tree.ends[parent] for one in before - coarser)


def test_it_says_when_k_max_cuts_clusters_apart(nested):
    assert [nested[2].select(k_max=k_max).capped for k_max in (20, 40)] == [True, False]


def test_a_few_more_items_change_little(nested):
    views, _, model = nested
    assert adjusted_rand_score(model.labels_[6:], MultiSourceSNN().fit_predict([view[6:] for view in views])) > 0.9


def clustered(*given):
    """From (vectors, hints) pairs."""
    views = [View(vectors, "cosine") for vectors, _ in given]
    sources = [Source(nearest(view, 64), view, hints) for view, (_, hints) in zip(views, given, strict=True)]
    scores = RefinedScores([source.lists for source in sources], find_structure(sources, Progress()))
    return scores.select(scores.defaults)


def test_each_modality_makes_its_own_groups_and_one_offs_stay_out():
    random, labels = np.random.default_rng(0), np.minimum(np.arange(300) // 25, 9)
    views = [
        random.normal(size=(300, 64)) + 1.5 * random.normal(size=(10, 64))[labels] * (labels // 3 == kind)[:, None]
        for kind in range(3)
    ]
    hints = [Hints(1, "a", "content", 0.4), Hints(5, "b", "description"), Hints(0.06, "c", "appearance")]
    found = clustered(*zip(views, hints, strict=True))
    assert adjusted_rand_score(labels[:225], found.labels[:225]) > 0.9
    assert (found.labels[labels == 9] < 0).mean() > 0.8
    assert all(one.sources == (dominant_category(one.members, labels) // 3,) for one in found.clusters)


def test_a_template_in_the_descriptions_does_not_break_the_classes():
    random, labels = np.random.default_rng(0), np.arange(400) // 100
    texts = blobs(random, labels, 48, 3) + blobs(random, np.arange(400) % 3, 48, 6)
    found = clustered((blobs(random, labels, 48), Hints(role="content")), (texts, Hints(5, role="description")))
    assert adjusted_rand_score(labels, found.labels) > 0.98


def test_events_end_at_a_long_gap_or_a_journey_but_not_at_night():
    trip = (24 * np.arange(3)[:, None] + np.linspace(9, 20, 10)).ravel()
    evenings = 1000 + (24 * np.arange(2)[:, None] + np.linspace(0, 2, 10)).ravel()
    hours = np.concatenate([trip, evenings, 2000 + np.linspace(0, 6, 20), [np.nan]])[:, None]
    places = np.zeros((71, 3))
    places[60:, 0], places[::3] = 400, np.nan
    expected = np.repeat([0, 1, 2, 3, 4, -1], [30, 10, 10, 11, 9, 1])
    assert np.count_nonzero(events(hours, places) != expected) <= 1
    assert events(hours, None).tolist() == np.where(expected == 4, 3, expected).tolist()
