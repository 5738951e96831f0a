"""The labelled collections that quality is measured on, as the product's own vectors.

DATA holds a folder for each photo collection (images/, labels.csv, captions.csv if any), and multiview/*.npz.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.preprocessing import normalize, scale

from msnn_gui import MultiSourceSNN
from msnn_gui.clustering.methods import SEARCH_DEPTH
from msnn_gui.clustering.neighbours.search import nearest
from msnn_gui.clustering.refined.constants import FITTED
from msnn_gui.clustering.refined.scores import RefinedScores
from msnn_gui.clustering.refined.source import Source
from msnn_gui.clustering.refined.structure import find_structure
from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.collection.opening import open_collection
from msnn_gui.collection.tables.labels import read_labels
from msnn_gui.pipeline import analyse, score
from msnn_gui.pipeline.scoring import hints_for
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import DEFAULT_SOURCES

HISTOGRAMS = ("hsv", "rgb", "hough", "edges", "fourier")
CLASSIC = (*HISTOGRAMS, "words")
SIX = ("grocery", "trash", "coffee_leaves", "sketches", "textures", "fruit_watercolours")
QUIET = Progress()
shared_cache = cache(Cache)


@dataclass(frozen=True)
class Photos:
    collection: object
    labels: np.ndarray
    sources: tuple = DEFAULT_SOURCES
    vector_files: tuple = ()

    def analysis(self):
        return list(analyse(self.collection, shared_cache(), QUIET, self.sources, self.vector_files))[-1]

    def views(self):
        analysis = self.analysis()
        return {name: analysis.view(name) for name in analysis.sources}

    def cluster(self, method="refined"):
        scores = score(self.analysis(), shared_cache(), QUIET, method)
        return scores.select(scores.defaults)

    def vectors(self):
        return Vectors(self.views(), self.labels)

    def take(self, images):
        pictures = tuple(self.collection.pictures[image] for image in images)
        return replace(self, collection=replace(self.collection, pictures=pictures), labels=self.labels[images])

    def captioned(self, captions):
        pictures = (replace(one, caption=text) for one, text in zip(self.collection.pictures, captions, strict=True))
        return replace(self, collection=replace(self.collection, pictures=tuple(pictures)))


@dataclass(frozen=True)
class Vectors:
    """Views by name. Those named after the product's sources get its hints, and the others none."""

    named: dict
    labels: np.ndarray

    def views(self):
        return self.named

    @cached_property
    def lists(self):
        return [nearest(view, SEARCH_DEPTH) for view in self.named.values()]

    def vectors(self):
        return self

    def sources(self, constants=FITTED):
        hints = [hints_for(name, view, constants) for name, view in self.named.items()]
        return list(map(Source, self.lists, self.named.values(), hints))

    def cluster(self, method="refined", constants=FITTED):
        if method == "paper":
            metrics = [view.metric for view in self.named.values()]
            return MultiSourceSNN(method, metrics).fit([view.vectors for view in self.named.values()]).select()
        scores = RefinedScores(self.lists, find_structure(self.sources(constants), QUIET, constants))
        return scores.select(scores.defaults)

    def take(self, items):
        return Vectors({name: view.take(items) for name, view in self.named.items()}, self.labels[items])

    def only(self, names):
        return Vectors({name: view for name, view in self.named.items() if name in names}, self.labels)


def arrays(matrices, labels, metric="cosine"):
    return Vectors({f"view{number}": View(one, metric) for number, one in enumerate(matrices)}, labels)


def photos(data, name, captions=None, sources=DEFAULT_SOURCES):
    choice = CaptionChoice(data / name / captions if captions else None)
    collection = open_collection(data / name / "images", shared_cache(), QUIET, choice)
    labels = np.unique(read_labels(data / name / "labels.csv", collection), return_inverse=True)[1]
    return Photos(collection, labels, sources)


def multiview(data, name):
    """Arrays with over 80% zeros are weighted by IDF, the others standardised."""
    file = np.load(data / "multiview" / f"{name}.npz")
    views = [file[key].astype(float) for key in sorted(file.files) if key != "labels"]
    views = [a * np.log(len(a) / (1 + (a != 0).sum(axis=0))) if (a == 0).mean() > 0.8 else scale(a) for a in views]
    return arrays([normalize(view) for view in views], np.unique(file["labels"], return_inverse=True)[1])


@cache
def photo_collections(data):
    names = ("pascal_sentences", "corel1000", "corel5k", "caltech_a", "msrc_v2", *SIX)
    return {name: photos(data, name, "captions.csv" * (data / name / "captions.csv").exists()) for name in names}


@cache
def thirteen_cases(data):
    cases = dict(list(photo_collections(data).items())[:4])
    cases["pascal_sentences, one caption"] = photos(data, "pascal_sentences", "captions_first.csv")
    for name in ("pascal_sentences", "corel5k", "corel1000"):
        cases[f"{name}, classic"] = replace(cases[name], sources=CLASSIC)
    for name in ("handwritten", "100leaves", "bbcsport", "msrc_v5", "wikipedia"):
        cases[name] = multiview(data, name)
    return cases


def _alone(labels):
    """Each unclustered item becomes a cluster of its own."""
    return np.where(labels < 0, labels.max() + 1 + np.arange(len(labels)), labels)


def ari(truth, labels):
    """The adjusted Rand index, from counts of pairs: fitting asks for it too often for scikit-learn's checks."""
    truth, labels = _alone(truth).astype(np.int64), _alone(labels)
    both = np.unique(truth * (labels.max() + 1) + labels, return_counts=True)[1]
    shared, first, second = (float(n @ (n - 1)) for n in (both, np.bincount(truth), np.bincount(labels)))
    chance = first * second / (len(truth) * (len(truth) - 1))
    return (shared - chance) / ((first + second) / 2 - chance) if first + second > 2 * chance else 1.0


def ami(truth, labels):
    return adjusted_mutual_info_score(truth, _alone(labels))


def best_node_f1(truth, tree):
    """For each class the F1 of its best node, averaged over the items."""
    counts = np.zeros((len(tree.parents) + 1, truth.max() + 1))
    np.add.at(counts, (tree.leaves + 1, truth), 1)
    counts, sizes = counts.cumsum(axis=0), np.bincount(truth)
    f1 = 2 * (counts[tree.ends] - counts[:-1]) / (tree.sizes[:, None] + sizes + 1e-9)
    return float(f1.max(axis=0, initial=0) @ sizes / len(truth))


def table(header, rows):
    """Print Markdown, a row at a time."""
    print(f"\n| {' | '.join(header)} |\n| --- |{' ---: |' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(f'{cell:.2f}' if isinstance(cell, float) else str(cell) for cell in row)} |", flush=True)
