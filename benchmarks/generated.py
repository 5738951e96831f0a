"""Large inputs made from corel5k: python -m benchmarks.generated DATA OUT COUNT

Writes OUT/images (crops, mirror images and changes of tone), captions.csv, and generated stand-ins for the two learned
sources' vectors, which would take long to compute for 100,000 images.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from benchmarks.suite import photos
from msnn_gui.clustering.view import View
from msnn_gui.progress import parallel_map


def parents(case, count, random):
    """For each new item: an image, and two of its neighbours by subject that it takes a little after."""
    originals = random.permutation(np.arange(count) % len(case.labels))
    neighbours = case.analysis().neighbours("subject")
    return np.array([originals, *neighbours[originals, random.integers(1, 30, (2, count))]])


def blended(view, family, random):
    if view.is_sparse:
        return View(view.vectors[family[0]] + 0.4 * view.vectors[family[1]], view.metric)
    shares = random.dirichlet([4, 2, 2], family.shape[1]).T.astype(np.float32)
    vectors = sum(view.vectors[items] * share[:, None] for items, share in zip(family, shares, strict=True))
    vectors += random.standard_normal(vectors.shape, np.float32) * (0.35 * view.vectors.std(axis=0))
    return View(vectors, view.metric)


def generated_views(data, count, seed=0):
    """All eight sources for `count` items, and their labels."""
    case, random = photos(data, "corel5k", "captions.csv"), np.random.default_rng(seed)
    family = parents(case, count, random)
    return {name: blended(view, family, random) for name, view in case.views().items()}, case.labels[family[0]]


def altered(path, seed):
    random = np.random.default_rng(seed)
    with Image.open(path) as image:
        left, top, right, bottom = random.uniform(0, 0.2, 4) * [*image.size, *image.size]
        image = image.convert("RGB").crop((left, top, image.width - right, image.height - bottom))
    for enhance in (ImageEnhance.Brightness, ImageEnhance.Color):
        image = enhance(image).enhance(random.uniform(0.8, 1.2))
    return ImageOps.mirror(image) if random.random() < 0.5 else image


def write_folder(data, out, count):
    if (out / "captions.csv").exists():
        return
    case, random = photos(data, "corel5k", "captions.csv"), np.random.default_rng(0)
    family, views = parents(case, count, random), case.views()
    pictures = [case.collection.pictures[original] for original in family[0]]
    files = [f"{number // 1000:03}/{number:06}.jpg" for number in range(count)]

    def write(number):
        (out / "images" / files[number]).parent.mkdir(parents=True, exist_ok=True)
        altered(case.collection.folder / pictures[number].file, number).save(out / "images" / files[number])

    list(parallel_map(write, range(count)))
    for name in ("subject", "meaning"):
        np.save(out / f"generated-{name}.npy", blended(views[name], family, random).vectors.astype(np.float16))
    borrowed = [(case.collection.pictures[other].caption.split() or [""])[-1] for other in family[1]]
    rows = [(file, f"{one.caption} {word}") for file, one, word in zip(files, pictures, borrowed, strict=True)]
    with (out / "captions.csv").open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([("file", "caption"), *rows])


if __name__ == "__main__":
    write_folder(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
