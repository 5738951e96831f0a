"""Search: python -m benchmarks.search DATA [--sets NAME,...]

Each class's name is searched for. "Right" is the share of the first 20 results that are of the class, or of as many as
it has. F1 judges where the results end.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.class_words import CLASSES, LANGUAGES
from msnn_gui.collection.tables.labels import read_labels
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", type=lambda names: names.split(","), default=list(CLASSES))
    arguments = parser.parse_args()
    quality(arguments.data, arguments.sets)


if __name__ == "__main__":
    main()
