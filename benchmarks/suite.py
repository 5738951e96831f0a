"""The labelled collections that quality is measured on, as the product's own vectors.

DATA holds a folder for each photo collection (images/, labels.csv, captions.csv if any), and multiview/*.npz.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.preprocessing import normalize, scale

from msnn_gui import MultiSourceSNN
from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.collection.opening import open_collection
from msnn_gui.collection.tables.labels import read_labels
from msnn_gui.pipeline import analyse, score
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import DEFAULT_SOURCES

HISTOGRAMS = ("hsv", "rgb", "hough", "edges", "fourier")
CLASSIC = (*HISTOGRAMS, "words")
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

    def take(self, images):
        pictures = tuple(self.collection.pictures[image] for image in images)
        return replace(self, collection=replace(self.collection, pictures=pictures), labels=self.labels[images])

    def captioned(self, captions):
        pictures = (replace(one, caption=text) for one, text in zip(self.collection.pictures, captions, strict=True))
        return replace(self, collection=replace(self.collection, pictures=tuple(pictures)))


@dataclass(frozen=True)
class Arrays:
    arrays: list
    labels: np.ndarray

    def views(self):
        return {number: View(array, "cosine") for number, array in enumerate(self.arrays)}

    def cluster(self, method="refined"):
        return MultiSourceSNN(method).fit(self.arrays).select()

    def take(self, items):
        return Arrays([array[items] for array in self.arrays], self.labels[items])


def photos(data, name, captions=None, sources=DEFAULT_SOURCES):
    choice = CaptionChoice(data / name / captions if captions else None)
    collection = open_collection(data / name / "images", shared_cache(), QUIET, choice)
    labels = np.unique(read_labels(data / name / "labels.csv", collection), return_inverse=True)[1]
    return Photos(collection, labels, sources)


def multiview(data, name):
    """Arrays with over 80% zeros are weighted by IDF, the others standardised."""
    file = np.load(data / "multiview" / f"{name}.npz")
    arrays = [file[key].astype(float) for key in sorted(file.files) if key != "labels"]
    arrays = [a * np.log(len(a) / (1 + (a != 0).sum(axis=0))) if (a == 0).mean() > 0.8 else scale(a) for a in arrays]
    return Arrays([normalize(array) for array in arrays], np.unique(file["labels"], return_inverse=True)[1])


def thirteen_cases(data):
    cases = {
        "pascal_sentences": photos(data, "pascal_sentences", "captions.csv"),
        "pascal_sentences, one caption": photos(data, "pascal_sentences", "captions_first.csv"),
        "corel1000": photos(data, "corel1000"),
        "corel5k": photos(data, "corel5k", "captions.csv"),
        "caltech_a": photos(data, "caltech_a"),
    }
    for name in ("pascal_sentences", "corel5k", "corel1000"):
        cases[f"{name}, classic"] = replace(cases[name], sources=CLASSIC)
    for name in ("handwritten", "100leaves", "bbcsport", "msrc_v5", "wikipedia"):
        cases[name] = multiview(data, name)
    return cases


def _alone(labels):
    """Each unclustered item becomes a cluster of its own."""
    return np.where(labels < 0, labels.max() + 1 + np.arange(len(labels)), labels)


def ari(truth, labels):
    return adjusted_rand_score(_alone(truth), _alone(labels))


def ami(truth, labels):
    return adjusted_mutual_info_score(truth, _alone(labels))


def table(header, rows):
    """Print Markdown, a row at a time."""
    print(f"\n| {' | '.join(header)} |\n| --- |{' ---: |' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(f'{cell:.2f}' if isinstance(cell, float) else str(cell) for cell in row)} |", flush=True)
