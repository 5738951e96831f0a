"""Cluster names and search: python -m benchmarks.names DATA [--list]

DATA has pascal_sentences and corel5k, each with images/, labels.csv and captions.csv. Search and
find similar are scored by the share of the first 20 results that are of the class asked for.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import numpy as np

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.collection.opening import open_collection
from msnn_gui.collection.tables.labels import read_labels
from msnn_gui.explore.names import Namer
from msnn_gui.explore.search import Searcher
from msnn_gui.pipeline import analyse, score
from msnn_gui.progress import Progress

PURE = 0.8

# Model-labelled: the words that a person would use for each class. A Pascal class that is not here has its own name.
# Corel CDs that are about a country or a region, and so have no one subject, are left out.
WORDS = {
    "aeroplane": "plane airplane jet aircraft",
    "bicycle": "bicycle bike cyclist",
    "motorbike": "motorcycle motorbike scooter",
    "diningtable": "table",
    "pottedplant": "plant flower",
    "tvmonitor": "tv television monitor computer",
    "sofa": "sofa couch",
    "boat": "boat ship sailboat",
    "cow": "cow cattle",
    "person": "person people man woman",
    "cd001": "sun sunset",
    "cd010": "plane jet",
    "cd012": "coral reef fish ocean",
    "cd013": "flower",
    "cd021": "car",
    "cd022": "bridge",
    "cd033": "ruin",
    "cd034": "plane jet",
    "cd100": "bear",
    "cd104": "deer elk moose caribou",
    "cd108": "tiger",
    "cd109": "fox coyote",
    "cd113": "horse",
    "cd131": "garden",
    "cd143": "desert valley",
    "cd144": "coast",
    "cd152": "plant leaf",
    "cd153": "swimmer pool",
    "cd161": "stone pillar sculpture",
    "cd163": "bird",
    "cd171": "frost ice",
    "cd182": "train locomotive",
    "cd183": "bear",
    "cd189": "people",
    "cd276": "mountain",
    "cd384": "beach",
}
CASES = (
    ("pascal_sentences", "captions.csv"),
    ("pascal_sentences", "captions_first.csv"),
    ("corel5k", "captions.csv"),
    ("pascal_sentences", None),
)
QUIET = Progress()
CACHE = Cache()


def analysed(folder: Path, captions: str | None):
    choice = CaptionChoice(folder / captions if captions else None)
    collection = open_collection(folder / "images", CACHE, QUIET, choice)
    *_, analysis = analyse(collection, CACHE, QUIET)
    return analysis, np.array(read_labels(folder / "labels.csv", collection))


def words_for(label: str) -> list[str]:
    return WORDS.get(label, "" if label.startswith("cd") else label).split()


def judge_names(analysis, labels, sets) -> list[tuple[str, str, bool]]:
    """The class, the name and whether it is right, for each pure set of a class that has words."""
    namer = Namer(analysis, CACHE)
    namer.study(sets, QUIET)
    judged = []
    for members, name in zip(sets, namer(sets), strict=True):
        label, count = Counter(labels[members]).most_common(1)[0]
        if count >= PURE * len(members) and (wanted := words_for(label)):
            judged.append((label, name, bool(re.search(rf"\b({'|'.join(wanted)})(s|es)?\b", name.lower()))))
    return judged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--list", action="store_true", help="print the names that miss")
    arguments = parser.parse_args()
    print("| Collection | Captions | Pure clusters named right | True classes named right | Search | Find similar |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, captions in CASES:
        analysis, labels = analysed(arguments.data / name, captions)
        scores, searcher = score(analysis, CACHE, QUIET), Searcher(analysis)
        clusters = [cluster.members for cluster in scores.select(scores.defaults).clusters]
        classes = [np.flatnonzero(labels == label).astype(np.int32) for label in sorted(set(labels))]
        judged = [judge_names(analysis, labels, sets) for sets in (clusters, classes)]
        named = " | ".join(f"{sum(ok for *_, ok in each)} of {len(each)}" for each in judged)
        found = {label: searcher.text(words_for(label)[0], QUIET) for label in set(labels) if words_for(label)}
        by_text = np.mean([(labels[each.images[:20]] == label).sum() / 20 for label, each in found.items()])
        asked = range(0, len(labels), 5)
        by_likeness = np.mean([(labels[searcher.similar([i]).images[1:21]] == labels[i]).mean() for i in asked])
        print(
            f"| {name} | {captions or 'none'} | {named} | {f'{by_text:.2f}' if captions else ''} | {by_likeness:.2f} |"
        )
        if arguments.list:
            print("; ".join(f"{label}: {name}" for each in judged for label, name, ok in each if not ok))


if __name__ == "__main__":
    main()
