"""The quick part of classifying, done after each answer.

Ridge regression on the examples says whether an item is like a class at all. A second regression, on the first's
guesses for a sample of all items, says which class it is most like (self-training).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.classifier.features import Features
from msnn_gui.clustering.result import Indices, flatten
from msnn_gui.clustering.view import Floats
from msnn_gui.progress import spans

Doubles = NDArray[np.float64]

FOR_WEIGHTS, FOR_RIDGE, FOR_SELF_TRAINING = 160, 500, 5000  # the most answers that each step uses
RIDGE = 0.4
PRIOR_PULL = 2.0  # how firmly the sources keep their prior weights
ROUNDS, SHARPNESS, SELF_RIDGE = 4, 15.0, 1.5  # of self-training
SAMPLE_WORTH, ANSWER_WORTH = 1000, 5.0  # the weight there of the whole sample, and of one answer
SELF_SHARE = 0.85  # of self-training in the choice between classes
SPREADS, OF_TYPICAL, LOWEST_BAR, FIRST_BAR = 0.55, 0.72, 0.15, 0.3  # see `_bar`
HINT_WEIGHT = 0.5  # before examples say otherwise
SEEDS, HINTED_BAR = 10, 0.4  # for a class that has only a hint
SURE = 0.5  # the confidence below which an item may well have none of the classes
CHUNK = 8192
MOST_DOUBTFUL = 300  # the items that questions are chosen from


@dataclass(frozen=True, eq=False)
class Examples:
    """What is known of one class, oldest first."""

    members: Indices
    rejected: Indices = field(default_factory=lambda: np.zeros(0, np.int32))
    hint: Floats | None = None  # for each item, the chance that it is a member, from elsewhere: the class's name, say


class Classifier:
    """Learns when made. Classes are positions in `classes`; an item may be an example of several."""

    def __init__(self, features: Features, classes: Sequence[Examples]) -> None:
        self._features, self._classes = features, classes
        seeded = [each.members if len(each.members) else _seeds(each) for each in classes]
        self._answered = _in_turns([*seeded, *(each.rejected for each in classes)])[:FOR_SELF_TRAINING]
        targets = _targets(self._answered, seeded, classes, len(features))

        self.weights = _source_weights(features, self._answered[:FOR_WEIGHTS], targets[:FOR_WEIGHTS])
        self._scale = features.scale(self.weights)
        rows = features.rows[self._answered] * self._scale
        first, hints = rows[:FOR_RIDGE], self._hints(self._answered[:FOR_RIDGE])
        inverse = np.asarray(np.linalg.inv(first @ first.T + RIDGE * np.eye(len(first))), np.float64)
        few, self._is_real = targets[:FOR_RIDGE], np.array([len(each.members) > 0 for each in classes])
        earned = _hint_weight(inverse, np.nan_to_num(few[:, self._is_real]), hints[:, self._is_real])
        self._hint_weight = np.where(self._is_real, earned, HINT_WEIGHT).astype(np.float32)
        dual, errors = _solve(inverse, few)
        self._likeness = first.T @ dual.astype(np.float32)
        is_member = (few == 1) & self._is_real
        self._bar = _bar((1 - errors)[is_member & (is_member.sum(axis=0) > 1)])
        # Hints help to choose between classes, but know too little of what lies outside them to help the likeness.
        self._beside_hints = first.T @ _solve(inverse, few - self._hint_weight * hints)[0].astype(np.float32)
        self._choice = self._self_trained(rows, targets) if len(classes) > 1 else self._likeness

    def scores(self, items: Indices | slice = slice(None)) -> tuple[Floats, Floats]:
        """Items × classes, twice: how like the class's examples each is, and the score to choose a class by."""
        columns = np.hstack([self._likeness, SELF_SHARE * self._choice + (1 - SELF_SHARE) * self._beside_hints])
        likeness, choice = np.hsplit(self._features.rows[items] @ (columns * self._scale[:, None]), 2)
        hints = self._hints(items)
        hinted = (1 - HINT_WEIGHT) * likeness + HINT_WEIGHT * hints + np.float32(self._bar - HINTED_BAR)
        likeness = np.where(self._is_real, likeness, hinted)
        return likeness, choice + (1 - SELF_SHARE) * self._hint_weight * hints

    def best(self) -> tuple[Indices, Floats]:
        """Each item's class if it can have but one, and the confidence."""
        best, confidence = np.zeros(len(self._features), np.int32), np.zeros(len(self._features), np.float32)
        for start, stop in spans(len(best), CHUNK):
            likeness, choice = self._allowed(start, stop)
            best[start:stop] = choice.argmax(axis=1)
            share = _softmax(SHARPNESS * choice).max(axis=1)
            confidence[start:stop] = np.minimum(self._chance(likeness.max(axis=1)), share)
        for position, each in enumerate(self._classes):
            best[each.members], confidence[each.members] = position, 1
        return best, confidence

    def proposals(self, exclusive: bool) -> list[tuple[Indices, Floats]]:
        """For each class, the items that are surely in it and are not yet examples, surest first, and how sure.

        Unless classes are `exclusive`, an item also gets any class that it is nearly as like as its best.
        """
        if exclusive:
            classes, confidence = self.best()
            confidence[np.concatenate([each.members for each in self._classes])] = 0
            items = np.flatnonzero(confidence >= SURE)
            classes, confidence = classes[items], confidence[items]
        else:
            found = [self._several(start, stop) for start, stop in spans(len(self._features), CHUNK)]
            items, classes, confidence = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((-confidence, classes))
        parts = np.split(order, np.searchsorted(classes[order], np.arange(1, len(self._classes))))
        return [(items[part].astype(np.int32), confidence[part]) for part in parts]

    def questions(self, count: int, among: Indices | None = None) -> Indices:
        """The items whose answers would teach the most: those that most reduce the variance at doubtful items."""
        features = self._features
        items = (
            features.sample if among is None else np.random.default_rng(0).permutation(among)[: len(features.sample)]
        )
        items = items[~np.isin(items, np.concatenate([self._answered, *(each.members for each in self._classes)]))]
        likeness, choice = self.scores(items)
        # Doubt is between two classes, or between a class and none. Far below the bar there is neither.
        over = likeness.max(axis=1) - self._bar
        ordered = np.sort(choice, axis=1)
        margins = ordered[:, -1] - ordered[:, -2] if len(self._classes) > 1 else np.inf
        margins = np.minimum(margins, 0.2 + 2 * np.abs(over)) + 2 * np.maximum(-over - 0.1, 0)
        doubtful = np.argsort(margins, kind="stable")[: max(MOST_DOUBTFUL, 4 * count)]
        items, doubt = items[doubtful], np.exp(-5 * margins[doubtful])
        rows, known = features.rows[items] * self._scale, features.rows[self._answered[:FOR_RIDGE]] * self._scale
        cross = known @ rows.T
        covariance = rows @ rows.T - cross.T @ np.linalg.solve(
            known @ known.T + RIDGE * np.eye(len(known), dtype=np.float32), cross
        )
        chosen: list[int] = []
        for _ in range(min(count, len(items))):
            gain = doubt * (np.square(covariance) @ doubt) / (covariance.diagonal() + RIDGE)
            gain[chosen] = -1
            chosen.append(pick := int(gain.argmax()))
            covariance -= np.outer(covariance[pick], covariance[pick] / (covariance[pick, pick] + RIDGE))
        return items[chosen]

    def _allowed(self, start: int, stop: int) -> tuple[Floats, Floats]:
        likeness, choice = self.scores(slice(start, stop))
        for position, each in enumerate(self._classes):
            rejected = each.rejected[(each.rejected >= start) & (each.rejected < stop)] - start
            likeness[rejected, position] = choice[rejected, position] = -1
        return likeness, choice

    def _several(self, start: int, stop: int) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        likeness, choice = self._allowed(start, stop)
        is_best = choice == choice.max(axis=1, keepdims=True)
        lead = SHARPNESS * (likeness - likeness.max(axis=1, keepdims=True) / 2)
        for position, each in enumerate(self._classes):
            likeness[each.members[(each.members >= start) & (each.members < stop)] - start, position] = -1
        items, classes = np.nonzero((likeness >= self._bar) & (is_best | (lead >= 2)))
        share = np.where(is_best[items, classes], 1, _sigmoid(lead[items, classes] - 2))
        return items + start, classes, np.minimum(self._chance(likeness[items, classes]), share)

    def _chance(self, likeness: Floats) -> Floats:
        return _sigmoid((likeness - np.float32(self._bar)) * np.float32(8))

    def _hints(self, items: Indices | slice) -> Floats:
        hints = np.zeros((len(self._features.rows[items, :0]), len(self._classes)), np.float32)
        for position, each in enumerate(self._classes):
            if each.hint is not None:
                hints[:, position] = each.hint[items]
        return hints

    def _self_trained(self, rows: Floats, targets: Doubles) -> Floats:
        features = self._features
        sample, worth = features.sample_rows * self._scale, min(SAMPLE_WORTH / len(features.sample), 1)
        scatter = worth * features.sample_scatter * np.outer(self._scale, self._scale) + ANSWER_WORTH * rows.T @ rows
        inverse = np.linalg.inv(scatter + SELF_RIDGE * np.eye(len(scatter), dtype=np.float32))
        hints = self._hint_weight * self._hints(features.sample)
        guessed = np.clip(rows @ self._beside_hints + self._hint_weight * self._hints(self._answered), 0, 1)
        known = ANSWER_WORTH * rows.T @ np.where(np.isnan(targets), guessed, targets).astype(np.float32)
        scores, choice = sample @ self._beside_hints + hints, self._likeness
        for _ in range(ROUNDS):
            choice = inverse @ (known + worth * (sample.T @ _softmax(SHARPNESS * scores)))
            scores = sample @ choice
        return choice


def classify(features: Features, labels: Indices) -> tuple[Indices, Floats]:
    """The best class of every item, and the confidence, from `labels` that are -1 where unknown."""
    classes = np.unique(labels[labels >= 0])
    examples = [Examples(np.flatnonzero(labels == each).astype(np.int32)) for each in classes]
    best, confidence = Classifier(features, examples).best()
    return classes[best].astype(np.int32), confidence


def _seeds(examples: Examples) -> Indices:
    """For a class without examples, the items that its hint is surest of."""
    if examples.hint is None:
        return examples.members
    hint = examples.hint.copy()
    hint[examples.rejected] = 0
    surest = np.argpartition(-hint, min(SEEDS, len(hint) - 1))[:SEEDS]
    return surest[hint[surest] > 0.5].astype(np.int32)


def _in_turns(lists: Sequence[Indices]) -> Indices:
    """One item of each list in turn, so that a limit falls on the long lists. The latest few come first."""
    random = np.random.default_rng(0)
    items, _ = flatten([np.concatenate([each[:-9:-1], random.permutation(each[:-8])]) for each in lists])
    items = items[np.argsort(np.concatenate([np.arange(len(each)) for each in lists]), kind="stable")]
    return items[np.sort(np.unique(items, return_index=True)[1])]


def _targets(items: Indices, members: Sequence[Indices], classes: Sequence[Examples], count: int) -> Doubles:
    """Items × classes: 1, 0, or NaN for unknown. Classes that never share an example count against each other."""
    position = np.full(count, len(items))
    position[items] = np.arange(len(items))
    has, lacks = np.zeros((2, len(items) + 1, len(classes)), np.float32)
    for column, (each, examples) in enumerate(zip(members, classes, strict=True)):
        has[position[each], column] = lacks[position[examples.rejected], column] = 1
    has, lacks = has[:-1], lacks[:-1]
    against = has @ (has.T @ has == 0) + lacks > 0
    return np.where(has > 0, 1.0, np.where(against, 0.0, np.nan))


def _solve(inverse: Doubles, targets: Doubles) -> tuple[Doubles, Doubles]:
    """Each class's dual coefficients and leave-one-out errors, as if its unknown targets' rows were not there."""
    dual = inverse @ np.nan_to_num(targets)
    diagonal = np.repeat(inverse.diagonal()[:, None], targets.shape[1], axis=1)
    for column in np.flatnonzero(np.isnan(targets).any(axis=0)):
        unknown = np.isnan(targets[:, column])
        correction = np.linalg.solve(inverse[np.ix_(unknown, unknown)], inverse[unknown])
        dual[:, column] -= dual[unknown, column] @ correction
        diagonal[:, column] -= (inverse[unknown] * correction).sum(axis=0)
    return dual, dual / np.maximum(diagonal, 1e-9)


def _source_weights(features: Features, items: Indices, targets: Doubles) -> Doubles:
    """The weights that make the targets likeliest in a Gaussian process, held to the priors while examples are few."""
    if len(features.columns) == 1 or len(items) < 2:
        return features.priors
    rows, targets = features.rows[items].astype(np.float64), np.nan_to_num(targets)
    targets = targets[:, targets.any(axis=0)]
    if not targets.size:
        return features.priors
    kernels = np.stack([*(rows[:, each] @ rows[:, each].T for each in features.columns), np.eye(len(items))])
    kernels, classes = kernels.reshape(len(kernels), -1), targets.shape[1]
    weights = priors = np.append(features.priors, RIDGE)
    for _ in range(10):
        inverse = np.linalg.inv((weights @ kernels).reshape(len(items), -1))
        dual = inverse @ targets
        explained = weights * (kernels @ (dual @ dual.T).ravel()) * targets.size / (dual * targets).sum()
        expected = weights * (kernels @ inverse.ravel()) * classes
        pull = PRIOR_PULL * np.sqrt(classes)
        weights = np.sqrt(weights * (weights * explained + pull * priors) / (expected + pull))
        weights = np.maximum(weights / weights[:-1].sum(), 1e-4)
    return weights[:-1]


def _hint_weight(inverse: Doubles, targets: Doubles, hints: Floats) -> float:
    """By generalised least squares, less two standard errors: hints count only as far as the examples agree."""
    weighted, variance = inverse @ hints, ((inverse @ targets) * targets).sum() / max(len(targets), 1)
    agreement, size = (weighted * targets).sum(), (weighted * hints).sum()
    return float(np.clip((agreement + HINT_WEIGHT - 2 * np.sqrt(max(size * variance, 0))) / (size + 1), 0, 1))


def _bar(held_out: Doubles) -> float:
    """The likeness that a member should reach: a little under what the examples reach when each is left out."""
    if len(held_out) < 2:
        return FIRST_BAR
    return float(max(min(held_out.mean() - SPREADS * held_out.std(), OF_TYPICAL * held_out.mean()), LOWEST_BAR))


def _softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def _sigmoid(values: Floats) -> Floats:
    return (1 + np.tanh(values / 2)) / 2
