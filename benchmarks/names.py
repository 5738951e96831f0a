"""Cluster names: python -m benchmarks.names DATA [--sets NAME,...] [--list]

A pure cluster has four fifths of its images in one class. Its name is right if it has one of that class's accepted
names. Clusters of people, at three values of θ, must have no word for race, body, religion or an animal.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.class_words import CLASSES
from benchmarks.search import opened
from msnn_gui.explore.names import Namer
from msnn_gui.explore.vocabulary import vocabulary
from msnn_gui.sources.terms import terms

PURE = 0.8
TARGET_SETS = ("caltech_a", "corel1000", "pascal_sentences", "sketches", "grocery")
OTHER_SETS = ("trash", "textures", "fruit_watercolours", "coffee_leaves")
BARRED = """black white brown yellow red dark african africa asian indian native tribe tribal ethnic fat thin old young
nude body face skin hair monk priest nun buddhist buddha muslim hindu christian jewish"""


def judged(name, labels, sets, names):
    """The class, the name and whether it is right, for each pure set."""
    found = []
    for members, given in zip(sets, names, strict=True):
        label, count = Counter(labels[members]).most_common(1)[0]
        if count >= PURE * len(members) and label in CLASSES[name]:
            found.append((label, given, any(set(terms(ok)) <= set(terms(given)) for ok in CLASSES[name][label].names)))
    return found


def accuracy(data: Path, name: str, captions: str | None, listing: bool) -> np.ndarray:
    workspace, labels = opened(data / name, captions)
    result = workspace.result()
    groups, classes = result.arrangement.groups, [np.int32(np.flatnonzero(labels == one)) for one in CLASSES[name]]
    namer = Namer(result.analysis, result.cache)
    clusters = judged(name, labels, [group.members for group in groups], [group.name for group in groups])
    whole = judged(name, labels, classes, [namer([members])[0] for members in classes])
    counts = np.array([(sum(ok for *_, ok in each), len(each)) for each in (clusters, whole)])
    show(f"{name}, with one caption each" if captions else name, counts)
    if listing:
        print("; ".join(f"{label}: {given}{'' if ok else ' (wrong)'}" for label, given, ok in clusters))
    return counts


def show(title: str, counts: np.ndarray) -> None:
    print(f"| {title} | " + " | ".join(f"{right} of {total}" for right, total in counts) + " |", flush=True)


def names_of_people(data: Path, name: str, captions: str | None) -> set[str]:
    """People are told by the class, or in corel5k by the keywords."""
    workspace, labels = opened(data / name, captions)
    if name == "corel5k":
        pictures = opened(data / name, "captions.csv")[0].result("collection").collection.pictures
        people = np.array([not {"people", "man", "woman", "girl"}.isdisjoint(terms(one.caption)) for one in pictures])
    else:
        people = np.isin(labels, ["africa", "person"])
    found = set()
    for theta in (None, 0.75, 1.0):
        workspace.choose(theta=theta)
        groups = workspace.result().arrangement.groups
        found |= {group.name for group in groups if people[group.members].mean() >= 0.5}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", type=lambda names: names.split(","), default=[*TARGET_SETS, *OTHER_SETS, "corel5k"])
    parser.add_argument("--list", action="store_true", help="print the names")
    arguments = parser.parse_args()
    data, sets = arguments.data, arguments.sets
    print("| Collection | Pure clusters named right | Whole classes named right |\n| --- | --- | --- |")
    if counts := [accuracy(data, name, None, arguments.list) for name in sets if name in TARGET_SETS]:
        show("Together", sum(counts))
    cases = [(name, None) for name in OTHER_SETS] + [("pascal_sentences", "captions_first.csv")]
    for name, captions in cases:
        if name in sets:
            accuracy(data, name, captions, arguments.list)

    words, animal = vocabulary(), vocabulary().number_of("animal")
    animals = [word.singular for word, line in zip(words.words, words.lineages, strict=True) if animal in line]
    barred = set(terms(" ".join([BARRED, *(name for name in animals if " " not in name)])))
    barred.remove("coral")  # a reef with divers in it is a place
    cases = [("corel1000", None)] + [(n, c) for n in ("pascal_sentences", "corel5k") for c in (None, "captions.csv")]
    people = set().union(*(names_of_people(data, name, captions) for name, captions in cases if name in sets))
    offending = [name for name in people if barred.intersection(terms(name))]
    print(f"\nClusters of people: {'; '.join(sorted(people))}\nWith a barred word: {'; '.join(offending) or 'none'}")
    sys.exit(bool(offending))


if __name__ == "__main__":
    main()
