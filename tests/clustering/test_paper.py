"""The compiled method against the paper's equations, written out with sets."""

from itertools import combinations
from math import sqrt

import numpy as np
import pytest

from msnn_gui.clustering.measures import average_purity, f1
from msnn_gui.clustering.paper.candidates import ball_significances, score_candidates
from msnn_gui.clustering.paper.scores import PaperScores
from msnn_gui.clustering.result import Controls
from msnn_gui.clustering.set_scores import SetScorer
from msnn_gui.clustering.significance import list_lengths, selection, set_correlation
from msnn_gui.clustering.synthetic import categories, normal_source, perfect_source, random_source
from msnn_gui.errors import Cancelled
from msnn_gui.progress import Progress


def correlation(a, b, items):
    """Equation 3.1."""
    return (len(a & b) - len(a) * len(b) / items) / sqrt(len(a) * len(b) * (1 - len(a) / items) * (1 - len(b) / items))


def intra_significance(lists, members, judges):
    """Equations 3.2 and 3.3, with each item left out of its own list."""
    others = len(lists) - 1
    sr = np.mean([correlation(set(members) - {v}, set(lists[v, 1 : len(members)]), others) for v in judges])
    return sqrt((others - 1) * len(judges)) * sr


def best_subset(significances):
    sources = range(len(significances))
    subsets = [subset for size in sources for subset in combinations(sources, size + 1)]
    return max((sum(significances[f] for f in subset) / sqrt(len(subset)), subset) for subset in subsets)


def direct_significances(lists, centre, maker, size):
    members = list(lists[maker, centre, :size])
    return [intra_significance(one, members, members[source == maker :]) for source, one in enumerate(lists)]


@pytest.fixture(scope="module")
def lists():
    random = np.random.default_rng(0)
    labels = categories(random, 90, 5, 10, 25)
    return np.stack([normal_source(random, labels, 0.8, 0.9, 24)[0] for _ in range(3)])


def test_scores_are_the_equations(lists):
    scores = score_candidates(lists, Progress()).scores
    for centre in range(0, 90, 9):
        for size in range(2, 25):
            options = [best_subset(direct_significances(lists, centre, maker, size))[0] for maker in range(3)]
            if max(options) > 12:
                assert scores[centre, size - 1] == pytest.approx(max(options), rel=1e-5)
            else:  # the floor against chance may have removed some
                assert np.isclose(scores[centre, size - 1], [0, *options], rtol=1e-5).any()
    assert (scores > 12).mean() > 0.3


def test_short_and_silent_lists_count_only_what_they_hold(lists):
    lists, random = lists.copy(), np.random.default_rng(1)
    lists[1][np.arange(24) > random.integers(0, 30, (90, 1))] = -1
    for centre in range(10):
        quick = ball_significances(lists, list_lengths(lists), centre, 0)
        for size in (3, 10, 24):
            members = lists[0, centre, :size]
            heard, population = [v for v in members if lists[1, v, 1] >= 0], np.sum(lists[1, :, 1] >= 0)
            drawn = [u for v in heard for u in lists[1, v, 1:size] if u >= 0]
            chance = (len(heard) - 1) / (population - 1)
            variance = (
                len(drawn) * chance * (1 - chance) * (population - 1 - len(drawn) / len(heard)) / (population - 2)
            )
            excess = np.isin(drawn, members).sum() - len(drawn) * chance
            assert quick[size - 1, 1] == pytest.approx(excess / sqrt(variance))


def test_any_set_is_judged_by_the_equations(lists):
    members = np.random.default_rng(0).permutation(90)[:15]
    expected = [intra_significance(one, list(members), members) for one in lists]
    np.testing.assert_allclose(SetScorer(lists)([members]).significances[0], expected)


def test_source_selection_beats_every_subset():
    random = np.random.default_rng(0)
    for _ in range(200):
        significances = random.normal(3, 4, random.integers(1, 8))
        (score, sources), (best, subset) = selection(significances), best_subset(significances)
        assert score == pytest.approx(best)
        assert set(sources) == set(subset)


@pytest.mark.parametrize("controls", [Controls(0.02, 2, 24), Controls(0.3, 5, 12), Controls(0.8, 15, 99)])
def test_elimination_is_greedy_by_score(lists, controls):
    candidates = score_candidates(lists, Progress())
    window = candidates.scores[:, controls.k_min - 1 : controls.k_max]
    kept = []
    for centre in sorted(np.flatnonzero(window.max(axis=1)), key=lambda centre: -window[centre].max()):
        size = controls.k_min + window[centre].argmax()
        ball = set(lists[candidates.makers[centre, size - 1], centre, :size])
        if all(correlation(ball, other, 90) <= controls.theta for other in kept):
            kept.append(ball)
    scores = PaperScores(list(lists), Progress())
    clusters = scores.select(controls).clusters
    assert [set(cluster.members) for cluster in clusters] == kept != []
    assert scores.evidence(clusters[0].members).score == pytest.approx(clusters[0].score)


def test_set_correlation_by_hand():
    assert set_correlation(5, 5, 5, 20) == pytest.approx(1)
    assert set_correlation(0, 10, 10, 20) == pytest.approx(-1)
    assert set_correlation(2, 4, 10, 20) == pytest.approx(0)


def test_a_perfect_source_is_found_among_random_ones_and_noise_gives_nothing():
    random = np.random.default_rng(0)
    labels = categories(random, 600, 12, 20, 60)
    noise = [random_source(random, labels, 64) for _ in range(5)]
    scores = PaperScores([*noise, perfect_source(random, labels, 64)], Progress())
    clusters = scores.select(scores.defaults).clusters
    members = [cluster.members for cluster in clusters]
    assert (f1(members, labels), average_purity(members, labels)) == (1, 1)
    assert {cluster.sources for cluster in clusters} == {(5,)}
    assert not PaperScores(noise, Progress()).select(Controls(0.5, 2, 64)).clusters


def test_f1_and_purity_by_hand():
    labels = np.array([0, 0, 0, 1, 1, 2])
    clusters = [np.array([0, 1]), np.array([1, 2, 3]), np.array([3, 4]), np.array([4])]
    assert f1(clusters, labels) == pytest.approx(2 * (2 / 4) * (2 / 3) / (2 / 4 + 2 / 3))
    assert average_purity(clusters, labels) == pytest.approx((1 + 2 / 3 + 1 + 1) / 4)


def test_scoring_can_be_cancelled(lists):
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        score_candidates(lists, progress)
