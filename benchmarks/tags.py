"""Teaching by example: accuracy, the worth of the app's questions, images that fit no tag, and speed.

python benchmarks/tags.py DATA [--parts accuracy,untaught,questions] [--sets NAME,...] [--seeds N]
python benchmarks/tags.py --speed 10000,100000
"""

import argparse
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from suite import QUIET, photos, table

from msnn_gui.clustering.classifier.learning import SURE, Examples
from msnn_gui.clustering.view import View
from msnn_gui.collection.tables.labels import read_labels
from msnn_gui.project.edits import Edits
from msnn_gui.project.tags import operations
from msnn_gui.project.tags.suggestions import Suggester

SETS = "caltech_a,corel1000,grocery,trash,coffee_leaves,sketches,textures,pascal_sentences"
MOST_ANSWERS, QUESTIONS = 400, 4  # in all, and between fits


class Case:
    def __init__(self, data, name):
        captions = "captions.csv" if (data / name / "captions.csv").exists() else None
        folder = photos(data, name, captions)
        self.name, self.truth, self.analysis = name, folder.labels, folder.analysis()
        self.names = np.unique(read_labels(data / name / "labels.csv", folder.collection)).tolist()
        self.suggester, self.classes = Suggester(self.analysis, QUIET), np.arange(len(self.names))

    def examples(self, seed, count, classes=None):
        random = np.random.default_rng(seed)
        chosen = self.classes if classes is None else classes
        return [random.permutation(np.flatnonzero(self.truth == each))[:count].astype(np.int32) for each in chosen]

    def learn(self, examples, classes=None, named=True):
        """Without `named`, the tags are called by letters and numbers that say nothing."""
        chosen = self.classes if classes is None else classes
        names = [self.names[each] if named else f"tag {each}" for each in chosen]
        return self.suggester.learn(names, [Examples(np.int32(each)) for each in examples], QUIET)

    def others(self, examples):
        return ~np.isin(np.arange(len(self.truth)), np.concatenate(examples))

    def joined(self):
        """The embeddings and the words, each centred if dense and of unit length, side by side."""
        views = [view for view in map(self.analysis.view, self.analysis.sources) if view.metric == "cosine"]
        dense = [view.rows.toarray() if view.is_sparse else view.rows - view.rows.mean(axis=0) for view in views]
        return np.hstack([normalize(each) for each in dense])


def accuracy(case, seeds):
    joined, scores = case.joined(), []
    for seed in seeds:
        examples = case.examples(seed, 5)
        taught, rest = np.concatenate(examples), case.others(examples)
        baseline = LogisticRegression(C=10, max_iter=300).fit(joined[taught], case.truth[taught]).predict(joined)
        guesses = [case.learn(examples).best()[0], case.learn(examples, named=False).best()[0], baseline]
        scores.append([(guess == case.truth)[rest].mean() for guess in guesses])
    return [*np.mean(scores, axis=0), (case.learn(case.examples(0, 0)).best()[0] == case.truth).mean()]


def untaught(case, seeds):
    shares = []
    for seed in seeds:
        classes = np.random.default_rng(seed).permutation(case.classes)[: (len(case.classes) + 1) // 2]
        examples, is_taught = case.examples(seed, 5, classes), np.isin(case.truth, classes)
        best, confidence = case.learn(examples, classes).best()
        tagged, rest = confidence >= SURE, is_taught & case.others(examples)
        right = (classes[best] == case.truth)[rest & tagged].mean()
        shares.append([1 - tagged[~is_taught].mean(), tagged[rest].mean(), right])
    return np.mean(shares, axis=0).tolist()


def answers_needed(case, seed, asking):
    """From one example a class, until 90% of the images that were not answered are right."""
    examples, order = [each.tolist() for each in case.examples(seed, 1)], None
    for answers in range(0, MOST_ANSWERS + 1, QUESTIONS):
        classifier, rest = case.learn(examples, named=False), case.others(examples)
        if (classifier.best()[0] == case.truth)[rest].mean() >= 0.9:
            return answers
        order = np.random.default_rng([seed, 1]).permutation(len(rest)) if order is None else order
        for image in classifier.questions(QUESTIONS) if asking else order[rest[order]][:QUESTIONS]:
            examples[case.truth[image]].append(image)
    return MOST_ANSWERS


def questions(case, seeds):
    needed = np.array([[answers_needed(case, seed, asking) for seed in seeds] for asking in (True, False)])
    return [f"{'over ' * bool(each.max() == MOST_ANSWERS)}{each.mean():.0f}" for each in needed]


def speed(count, tags=20):
    """Generated vectors of the default sources' sizes, in 60 kinds."""
    random = np.random.default_rng(0)
    kinds = random.integers(60, size=count)

    def vectors(width):
        return random.standard_normal((60, width), np.float32)[kinds] + 2 * random.standard_normal((count, width), "f4")

    views = {f"embedding {width}": View(vectors(width), "cosine") for width in (384, 385, 768)}
    views |= {f"histogram {width}": View(np.abs(vectors(width)), "l1") for width in (108, 64, 65, 36, 48)}
    views["terms"] = View(sparse.random_array((count, 3000), density=0.003, format="csr", rng=random), "cosine")
    start = time.perf_counter()
    suggester = Suggester(SimpleNamespace(sources=tuple(views), view=views.get), QUIET)
    row = [f"{count:,}", f"{time.perf_counter() - start:.1f} s"]
    for each in (5, 100):
        edits = operations.add(Edits(), {f"tag {k}": np.flatnonzero(kinds == k)[:each] for k in range(tags)})
        times = []
        for turn in range(8):
            start = time.perf_counter()
            suggested = suggester.suggest(edits, QUIET)["tag 0"].images
            times.append(time.perf_counter() - start)
            edits = (
                operations.reject(edits, "tag 0", [turn])
                if turn % 2
                else operations.add(edits, {"tag 0": suggested[:1]})
            )
        row.append(f"{1000 * np.median(times[1:]):.0f} ms")
    return row


PARTS = {
    "accuracy": (accuracy, ["five examples", "with meaningless names", "logistic regression", "names alone"]),
    "untaught": (untaught, ["untaught: no tag", "taught: a tag", "of those, the right one"]),
    "questions": (questions, ["answers to questions", "answers in random order"]),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--parts", default=",".join(PARTS))
    parser.add_argument("--sets", default=SETS)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--speed", help="numbers of images")
    arguments = parser.parse_args()
    if arguments.speed:
        header = ["images", "preparing, once", "after an answer: 20 tags × 5 examples", "20 × 100"]
        table(header, (speed(int(count)) for count in arguments.speed.split(",")))
    if arguments.data:
        cases = [Case(arguments.data, name) for name in arguments.sets.split(",")]
        for measure, header in map(PARTS.get, arguments.parts.split(",")):
            rows = [[case.name, *measure(case, range(100, 100 + arguments.seeds))] for case in cases]
            if measure is not questions:
                rows.append(["mean", *np.mean([row[1:] for row in rows], axis=0)])
            table(["", *header], ([f"{c:.3f}" if isinstance(c, float) else c for c in row] for row in rows))


if __name__ == "__main__":
    main()
