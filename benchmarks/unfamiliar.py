"""Collections that the method was not designed on, and that its weights were not fitted to.

Fashion-MNIST (Zalando Research) is read from Debian's `dataset-fashion-mnist` package.
"""

import csv
import gzip
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.suite import QUIET, Photos, arrays, shared_cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.resources import sample_folder

FASHION = Path("/usr/share/datasets/fashion-mnist")


def fashion(count):
    """The first `count` of 60,000 garments, as 28 × 28 greys, and their ten classes."""
    pixels, labels = (
        np.frombuffer(gzip.decompress((FASHION / f"train-{name}-ubyte.gz").read_bytes()), np.uint8, offset=header)
        for name, header in (("images-idx3", 16), ("labels-idx1", 8))
    )
    return pixels.reshape(-1, 28, 28)[:count], labels[:count].astype(int)


def fashion_pixels(count):
    pixels, labels = fashion(count)
    rows = pixels.reshape(count, -1).astype(np.float32)
    return arrays([rows - rows.mean(axis=0)], labels)


def fashion_images(count, folder):
    pixels, labels = fashion(count)
    for number, image in enumerate(pixels):
        Image.fromarray(image).resize((112, 112), Image.Resampling.BICUBIC).save(folder / f"{number}.png")
    collection = open_collection(folder, shared_cache(), QUIET)
    return Photos(collection, labels[[int(Path(picture.file).stem) for picture in collection.pictures]])


def sample():
    """A drawing's class is the Open Clip Art Library folder that it was filed in."""
    with (sample_folder() / "captions.csv").open(encoding="utf-8", newline="") as table:
        themes = {row["file"]: "/".join(row["source"].split("/")[1:3]) for row in csv.DictReader(table)}
    collection = open_collection(sample_folder(), shared_cache(), QUIET)
    labels = np.unique([themes[picture.file] for picture in collection.pictures], return_inverse=True)[1]
    return Photos(collection, labels)


def unfamiliar_cases(folder):
    drawings, garments = sample(), fashion_images(1500, folder)
    return {
        "The sample": drawings,
        "The sample, no captions": drawings.captioned([""] * len(drawings.labels)),
        "Fashion-MNIST, 500 images": garments.take(np.arange(500)),
        "Fashion-MNIST, 1,500 images": garments,
        "Fashion-MNIST, 2,000 rows of pixels": fashion_pixels(2000),
        "Fashion-MNIST, 20,000 rows of pixels": fashion_pixels(20_000),
    }
