from itertools import combinations, permutations
from types import SimpleNamespace

import numpy as np
import pytest

from msnn_gui.contexts.kmeans import cosine_kmeans, nearest, spread_centres, unit
from msnn_gui.contexts.measures import agreement, context_accuracy, cs_index
from msnn_gui.contexts.random_indexing import RandomIndex, index_vectors
from msnn_gui.contexts.settings import Settings
from msnn_gui.errors import UserError


def occurrences(seed):
    random = np.random.default_rng(seed)
    images = np.sort(random.integers(0, 30, 150))
    return images, random.integers(0, 5 + images), images // 8  # later images bring new features and categories


def test_index_vectors_are_sparse_ternary_and_undisturbed_by_new_features():
    vectors = index_vectors(50, Settings()).toarray()
    assert vectors.shape == (50, 300) and len(np.unique(vectors, axis=0)) == 50
    assert [set((vectors == value).sum(axis=1)) for value in (-1, 0, 1)] == [{5}, {290}, {5}]
    assert np.array_equal(vectors, index_vectors(900, Settings()).toarray()[:50])
    assert not np.array_equal(vectors, index_vectors(50, Settings(seed=1)).toarray())


def test_context_vectors_match_their_definition():
    images, features, categories = occurrences(0)
    index = RandomIndex()
    index.add(images, features, categories)
    vectors = index_vectors(features.max() + 1, Settings()).toarray()
    in_images, in_categories = np.zeros(vectors.shape), np.zeros(vectors.shape)
    for one, other in permutations(range(len(images)), 2):
        if images[one] == images[other]:
            in_images[features[one]] += vectors[features[other]]
    for feature, category in zip(features, categories, strict=True):
        in_categories[feature] += unit(vectors[features[categories == category]].sum(axis=0))
    expected = unit(unit(in_images) + unit(in_categories))
    np.testing.assert_allclose(index.context_vectors()[features], expected[features], atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_batches_give_exactly_the_same_vectors(seed):
    images, features, categories = occurrences(seed)
    whole, batched = RandomIndex(), RandomIndex()
    whole.add(images, features, categories)
    for part in (images < 3 + 5 * seed, images < 0, images >= 3 + 5 * seed):
        batched.add(images[part], features[part], categories[part])
    assert np.array_equal(whole.context_vectors(), batched.context_vectors())


def test_features_that_never_meet_are_related_by_their_company():
    index = RandomIndex()
    index.add(images=[0, 0, 1, 1, 2, 2, 3], features=[0, 2, 1, 2, 3, 4, 5])
    cosines = index.context_vectors() @ index.context_vectors().T
    assert cosines[0, 1] > 0.99 and abs(cosines[0, 3]) < 0.3 and cosines[5, 5] == pytest.approx(1)


@pytest.mark.parametrize("bad", [{"dimensions": 0}, {"nonzeros": 7}, {"dimensions": 8}, {"contexts": 0}, {"seed": -1}])
def test_impossible_settings_are_refused(bad):
    with pytest.raises(UserError):
        Settings(**bad)


def test_kmeans_groups_by_direction_and_cs_matches_its_definition():
    random = np.random.default_rng(0)
    truth = np.repeat(range(4), [5, 10, 20, 40])
    vectors = unit(np.eye(8)[truth] + random.normal(0, 0.1, (75, 8)))
    centres = cosine_kmeans(vectors, spread_centres(vectors, 4, seed=0))
    assert len(set(zip(truth, nearest(vectors, centres), strict=True))) == len(centres) == 4
    groups = [vectors[truth == group] for group in range(4)]
    compactness = np.mean([group.var(axis=0).sum() for group in groups])
    separation = np.mean([((a.mean(axis=0) - b.mean(axis=0)) ** 2).sum() for a, b in combinations(groups, 2)])
    assert cs_index(vectors, centres) == pytest.approx(compactness / separation, rel=1e-4)
    assert np.isnan(cs_index(vectors, centres[:1]))


def test_precision_recall_and_accuracy_by_hand():
    # Feature 0 occurs in both classes but is put only in the first; feature 1 in the second, but is put in both.
    regions = SimpleNamespace(
        images=np.array([0, 0, 0, 1, 1, 1, 2]),
        features=np.array([0, 0, 0, 0, 1, 1, 1]),
        areas=np.array([0.5, 0.3, 0.2, 0.5, 0.1, 0.4, 1]),
    )
    contexts, truth = SimpleNamespace(of_regions=np.array([0, 0, 0, 0, 0, 1, 0])), np.array([0, 1, -1])
    assert agreement(regions, contexts, truth) == (0.75, 0.75, 0.75)
    assert context_accuracy(regions, contexts, truth, counted=np.array([False, True, True])) == pytest.approx(0.4)
