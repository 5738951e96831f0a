"""Any number of vectors and photos that take after those of corel5k. benchmarks.large makes folders of them."""

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from benchmarks.suite import photos
from msnn_gui.clustering.view import View


def parents(case, count, random, first=0):
    """For each new item: an image, and two of its neighbours by subject that it takes a little after."""
    originals = random.permutation(np.arange(first, count) % len(case.labels))
    neighbours = case.analysis().neighbours("subject")
    return np.array([originals, *neighbours[originals, random.integers(1, 30, (2, len(originals)))]])


def blended(view, family, random):
    if view.is_sparse:
        return View(view.vectors[family[0]] + 0.4 * view.vectors[family[1]], view.metric)
    shares = random.dirichlet([4, 2, 2], family.shape[1]).T.astype(np.float32)
    vectors = sum(view.vectors[items] * share[:, None] for items, share in zip(family, shares, strict=True))
    vectors += random.standard_normal(vectors.shape, np.float32) * (0.35 * view.vectors.std(axis=0))
    return View(vectors, view.metric)


def generated_views(data, count, seed=0):
    """Every source for `count` items, and their labels."""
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
