"""Odd captions: python -m benchmarks.odd_captions DATA

Some of the captions of DATA/pascal_sentences change places. All that are listed besides those count as false alarms.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from msnn_gui.explore.odd_captions import odd_captions
from msnn_gui.pipeline import analyse
from msnn_gui.progress import Progress
from msnn_gui.workspace.api import Workspace

SWAPPED = 50
CASES = (("words", "meaning", "subject"), ("words", "meaning", "subject", "concept"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--captions", default="captions_first.csv")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    folder = arguments.data / "pascal_sentences"
    result = Workspace(folder / "images", captions=folder / arguments.captions, edits=False).result("collection")
    pictures = list(result.collection.pictures)
    swapped = np.random.default_rng(arguments.seed).choice(len(pictures), SWAPPED, replace=False)
    for image, donor in zip(swapped, np.roll(swapped, 1), strict=True):
        pictures[image] = replace(pictures[image], caption=result.collection.pictures[donor].caption)
    collection = replace(result.collection, pictures=tuple(pictures))
    print(f"| Sources | Listed | Of {SWAPPED} swapped: listed | Among the first {SWAPPED} |\n| --- | --- | --- | --- |")
    for sources in CASES:
        *_, analysis = analyse(collection, result.cache, Progress(), sources)
        caught = np.isin([images[0] for images in odd_captions(analysis, Progress(), result.cache)], swapped)
        print(f"| {', '.join(sources)} | {len(caught)} | {caught.sum()} | {caught[:SWAPPED].sum()} |")


if __name__ == "__main__":
    main()
