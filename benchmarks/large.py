"""A large folder made from corel5k, without the hours that its vectors would take.

    python -m benchmarks.large DATA OUT COUNT [--links]

OUT/images gets small copies of the photos, each with bytes of its own, and a table with a caption and fields for each.
OUT/cache gets a generated vector for each under every source that reads pixels, so the default pipeline runs on them.
With --links the images are hard links, which reuse 5,000 thumbnails, and OUT/vectors.npy is the one source.
"""

import argparse
import csv
import io
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.generated import blended, parents
from benchmarks.suite import photos
from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import digest_of
from msnn_gui.progress import spans
from msnn_gui.sources.extractor import STORED, extractor_of

SOURCES = ("hsv", "rgb", "hough", "edges", "fourier", "subject", "concept")
SIDE = 96
AT_ONCE = 20_000
OWN_DIMENSIONS = 128


def stored(vectors, family, random):
    return blended(View(vectors, "cosine"), family, random).vectors.astype(STORED)


def small(path):
    with Image.open(path) as image:
        image.thumbnail((SIDE, SIDE))
        image.save(encoded := io.BytesIO(), "JPEG")
    return encoded.getvalue()


def write(data, out, count, links=False, first=0):
    """Items from `first` on are added to a folder that has the earlier ones."""
    case = photos(data, "corel5k", "captions.csv", ("subject",) if links else SOURCES)
    analysis, pictures, random = case.analysis(), case.collection.pictures, np.random.default_rng(first)
    family = parents(case, count, random, first)
    originals = family[0]
    vectors = {name: np.asarray(analysis.view(name).vectors, np.float32) for name in analysis.sources}
    files = [f"{number // 1000:04}/{number:07}.jpg" for number in range(first, count)]
    contents = [small(case.collection.folder / picture.file) for picture in pictures]
    for folder in {file.partition("/")[0] for file in files}:
        (out / "images" / folder).mkdir(parents=True, exist_ok=True)
    if links:
        (out / "originals").mkdir()
        for number, content in enumerate(contents):
            (out / "originals" / str(number)).write_bytes(content)
        for file, original in zip(files, originals.tolist(), strict=True):
            (out / "images" / file).hardlink_to(out / "originals" / str(original))
        centred = vectors["subject"] - vectors["subject"].mean(axis=0)
        reduced = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -OWN_DIMENSIONS:]
        parts = [stored(reduced, family[:, start:stop], random) for start, stop in spans(len(files), AT_ONCE)]
        np.save(out / "vectors.npy", np.concatenate(parts))
    cache = Cache(out / "cache")
    for start, stop in spans(0 if links else len(files), AT_ONCE):
        digests = []
        for file, original in zip(files[start:stop], originals[start:stop].tolist(), strict=True):
            (out / "images" / file).write_bytes(content := contents[original] + file.encode() + b"\xff\xd9")
            digests.append(digest_of(content))
        for name, known in vectors.items():
            rows = stored(known, family[:, start:stop], random)
            cache.put_many(extractor_of(name).kind, zip(digests, map(np.ndarray.tobytes, rows), strict=True))
    cache.close()
    with (out / "images" / "captions.csv").open("a", newline="", encoding="utf-8") as table:
        rows = csv.writer(table)
        rows.writerows([("file", "caption", "creator", "year")] * (not first))
        for number, (file, original) in enumerate(zip(files, originals.tolist(), strict=True), first):
            rows.writerow((file, pictures[original].caption, f"Creator {number % 37}", 1900 + number % 120))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("--links", action="store_true")
    parser.add_argument("--first", type=int, default=0, help="the number that OUT already has; not with --links")
    write(**vars(parser.parse_args()))
