"""Search: python -m benchmarks.search DATA [--sets NAME,...] [--time COUNT]

Each class's name is searched for. "Right" is the share of the first 20 results that are of the class, or of as many as
it has. F1 judges where the results end. With --time, DATA/pascal_sentences is repeated to COUNT images, and timed.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.class_words import CLASSES, LANGUAGES
from msnn_gui.clustering.view import View
from msnn_gui.collection.model import Collection
from msnn_gui.collection.tables.labels import read_labels
from msnn_gui.explore.names import Namer
from msnn_gui.explore.search import Searcher
from msnn_gui.progress import Progress
from msnn_gui.workspace.api import Workspace

TARGET_SETS = ("caltech_a", "corel1000", "pascal_sentences", "sketches", "textures", "trash")
# Model-labelled as being in none of the collections.
ABSENT = (
    "a submarine",
    "a kangaroo",
    "a harp",
    "a volcano erupting",
    "sushi",
    "a wedding cake",
    "a walrus",
    "an igloo",
)
ABSENT += ("a chess board", "a fire extinguisher")
QUIET = Progress()


def opened(folder: Path, captions: str | None = None):
    workspace = Workspace(folder / "images", captions=folder / captions if captions else None, edits=False)
    return workspace, np.array(read_labels(folder / "labels.csv", workspace.result("collection").collection))


def right(found, wanted, skip=0):
    count = min(20, wanted.sum() - skip)
    return wanted[found.best(count + skip)[skip:]].mean()


def f1(found, wanted):
    return 2 * wanted[found.images].sum() / (len(found.images) + wanted.sum())


def figures(folder: Path, captions: str | None) -> list[float]:
    workspace, labels = opened(folder, captions)
    searcher, rows = Searcher(workspace.result("analysis").analysis), []
    for label, words in CLASSES[folder.name].items():
        wanted, found = labels == label, [searcher.text(query, QUIET) for query in words.queries]
        seen = found[0].best(40)
        refined = searcher.text(words.queries[0], QUIET, seen[wanted[seen]][-2:], seen[~wanted[seen]][:2])
        similar = [searcher.similar([image]) for image in np.flatnonzero(wanted)[:3]]
        by_likeness = np.mean([(right(each, wanted, 1), f1(each, wanted)) for each in similar], axis=0)
        rows.append([*(right(each, wanted) for each in found), f1(found[0], wanted), f1(refined, wanted), *by_likeness])
    return [*np.mean(rows, axis=0), np.mean([not len(searcher.text(query, QUIET).images) for query in ABSENT])]


def quality(data: Path, sets: list[str]) -> None:
    columns = [*LANGUAGES, "F1", "F1 after marking four", "Find similar", "Its F1", "Absent: nothing found"]
    print("| Collection | " + " | ".join(columns) + " |\n" + "| --- " * (len(columns) + 1) + "|")

    def show(title, row):
        print(f"| {title} | " + " | ".join(f"{value:.2f}" for value in row) + " |", flush=True)
        return row

    if rows := [show(name, figures(data / name, None)) for name in sets if name in TARGET_SETS]:
        show("Mean", np.mean(rows, axis=0))
    for name in sets:
        if name not in TARGET_SETS:
            show(name, figures(data / name, None))
    if "pascal_sentences" in sets:
        show("pascal_sentences, with one caption each", figures(data / "pascal_sentences", "captions_first.csv"))


class Repeated:
    """An analysis whose images are another's over and over, under new names."""

    complete, estimated = True, ()

    def __init__(self, analysis, count):
        self.originals = originals = np.arange(count) % len(analysis.collection.pictures)
        pictures = [analysis.collection.pictures[image] for image in originals]
        renamed = (replace(one, file=f"{n // 1000}/IMG_{n:06}.jpg") for n, one in enumerate(pictures))
        self.collection = Collection(Path(), tuple(renamed))
        self.sources, self.store, self.query = analysis.sources, analysis.store, analysis.query
        views = {name: analysis.view(name) for name in self.sources}
        self.view = {name: View(view.rows[originals], view.metric) for name, view in views.items()}.get


def timing(data: Path, count: int) -> None:
    workspace, labels = opened(data / "pascal_sentences", "captions_first.csv")
    result = workspace.result("analysis")
    analysis = Repeated(result.analysis, count)

    def timed(title, work, inputs=(None,)):
        times = []
        for each in inputs:
            start = time.perf_counter()
            work(each)
            times.append(1000 * (time.perf_counter() - start))
        print(f"| {title} | {np.median(times):.0f} | {max(times):.0f} |", flush=True)

    print(f"| At {count:,} images | Median, ms | Longest |\n| --- | --- | --- |")
    searcher, queries = Searcher(analysis), [words.queries[0] for words in CLASSES["pascal_sentences"].values()]
    timed("Loading, before the first search", lambda _: searcher.warm_up())
    timed("A new query", lambda query: searcher.text(query, QUIET).images, queries)
    timed("More and less like this", lambda query: searcher.text(query, QUIET, [1], [2]).images, queries[:5])
    searcher.similar([0])
    timed("Find similar", lambda image: searcher.similar([image]).images, range(5))
    namer, by_class = Namer(analysis, result.cache), np.argsort(labels[analysis.originals], kind="stable")
    cuts = [np.array_split(by_class.astype(np.int32), count // size) for size in (47, 49, 51)]
    timed(f"Naming {len(cuts[1]):,} new clusters", namer, cuts)
    timed("Naming them again", namer, cuts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", type=lambda names: names.split(","), default=list(CLASSES))
    parser.add_argument("--time", type=int, metavar="COUNT")
    arguments = parser.parse_args()
    timing(arguments.data, arguments.time) if arguments.time else quality(arguments.data, arguments.sets)


if __name__ == "__main__":
    main()
