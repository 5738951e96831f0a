import numpy as np
import pytest
from scipy import sparse

from msnn_gui.clustering.classifier.features import Features
from msnn_gui.clustering.classifier.learning import Classifier, Examples, _solve, classify
from msnn_gui.clustering.view import View

RANDOM = np.random.default_rng(0)
KIND, COLOUR = np.arange(360) // 60, np.arange(360) % 3


def blobs(labels, noise=0.7):
    return View(RANDOM.normal(size=(labels.max() + 1, 24))[labels] + RANDOM.normal(0, noise, (360, 24)), "cosine")


@pytest.fixture(scope="module")
def features():
    histograms = RANDOM.dirichlet(np.ones(12), 360) + np.eye(12)[COLOUR]
    return Features([blobs(KIND), View(histograms, "l1")])


def some(labels, label, count=5):
    return np.random.default_rng(label).permutation(np.flatnonzero(labels == label))[:count].astype(np.int32)


@pytest.mark.parametrize(("labels", "source"), [(KIND, 0), (COLOUR, 1)])
def test_it_learns_from_the_source_that_separates_the_examples(features, labels, source):
    classifier = Classifier(features, [Examples(some(labels, each)) for each in np.unique(labels)])
    assert (classifier.best()[0] == labels).mean() > 0.97
    assert classifier.weights.argmax() == source


@pytest.mark.parametrize(("taught", "count"), [(1, 1), (1, 5), (3, 5)])
def test_items_of_other_classes_get_none(features, taught, count):
    _, confidence = Classifier(features, [Examples(some(KIND, each, count)) for each in range(taught)]).best()
    assert (confidence[taught > KIND] >= 0.5).mean() > 0.8 and (confidence[taught <= KIND] < 0.5).mean() > 0.95


def test_a_rejection_holds_and_teaches(features):
    members = np.concatenate([some(KIND, 0), some(KIND, 1, 1)])
    rejected = some(KIND, 1, 6)[1:]
    before, after = (
        Classifier(features, [each]).best()[1] for each in (Examples(members), Examples(members, rejected))
    )
    assert after[rejected].max() < 0.01
    assert np.median(after[KIND == 1]) < np.median(before[KIND == 1]) / 2 and np.median(after[KIND == 0]) > 0.5


def test_an_item_may_have_several_classes(features):
    wide = np.concatenate([some(KIND, 0), some(KIND, 1)])
    classes = [Examples(wide), Examples(some(KIND, 0)), Examples(some(KIND, 2))]
    proposals = Classifier(features, classes).proposals(exclusive=False)
    assert [np.flatnonzero(np.bincount(KIND[items]) > 30).tolist() for items, _ in proposals] == [[0, 1], [0], [2]]
    for (items, confidence), each in zip(proposals, classes, strict=True):
        assert not np.isin(items, each.members).any() and (np.diff(confidence) <= 0).all() and confidence[-1] >= 0.5


def test_nothing_is_proposed_from_nothing(features):
    for count in (1, 2):
        classifier = Classifier(features, [Examples(some(KIND, 0, 0))] * count)
        assert not any(len(items) for exclusive in (True, False) for items, _ in classifier.proposals(exclusive))
        assert len(classifier.questions(3)) == 3


def test_hints_stand_in_for_examples_and_give_way_to_them(features):
    hints = [np.where(each == KIND, 0.9, 0.02).astype(np.float32) for each in range(6)]
    named = Classifier(features, [Examples(some(KIND, 0, 0), hint=hint) for hint in hints])
    misnamed = Classifier(features, [Examples(some(KIND, each), hint=hints[each - 1]) for each in range(6)])
    assert (named.best()[0] == KIND).mean() > 0.97 and (misnamed.best()[0] == KIND).mean() > 0.97


def test_questions_are_about_what_lies_between_the_classes_and_not_far_from_all():
    random, centres = np.random.default_rng(0), np.eye(24)[[0, 0, 1, 2, 3, 4]]
    centres[1, 1] = 1
    features = Features([View(centres[KIND] + random.normal(0, 0.1, (360, 24)), "cosine")])
    assert KIND[Classifier(features, [Examples(some(KIND, 0)), Examples(some(KIND, 2))]).questions(2)].tolist() == [
        1,
        1,
    ]


def test_leaving_out_and_unknown_targets_equal_fitting_again():
    rows, targets = RANDOM.normal(size=(9, 4)), RANDOM.integers(0, 2, (9, 2)).astype(float)
    targets[[2, 5], 1] = np.nan
    kernel = rows @ rows.T + np.eye(9)
    _, errors = _solve(np.linalg.inv(kernel), targets)
    for row, column in np.argwhere(~np.isnan(targets)):
        rest = ~np.isnan(targets[:, column]) & (np.arange(9) != row)
        guess = kernel[row, rest] @ np.linalg.solve(kernel[np.ix_(rest, rest)], targets[rest, column])
        assert errors[row, column] == pytest.approx(targets[row, column] - guess)


@pytest.mark.parametrize(
    "view",
    [
        View(sparse.csr_array(np.eye(6)[KIND]), "cosine"),
        View(KIND[:, None] * 10.0 + RANDOM.normal(size=(360, 1)), "l2"),
        View(np.eye(6)[KIND[::40]], "cosine"),
    ],
)
def test_any_kind_of_view_serves_beside_a_silent_one(view):
    truth = KIND if len(view) == 360 else KIND[::40]
    labels = np.where(np.diff(truth, prepend=-1) > 0, truth + 10, -1).astype(np.int32)
    best, _ = classify(Features([view, View(np.zeros((len(view), 3)), "cosine")]), labels)
    assert (best == truth + 10).mean() > 0.97
