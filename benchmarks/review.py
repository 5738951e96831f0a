"""Duplicates and odd captions, on faults that are planted: python -m benchmarks.review DATA

DATA has pascal_sentences, with images/ and captions.csv.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.collection.opening import open_collection
from msnn_gui.explore.duplicates import find_duplicates
from msnn_gui.explore.odd_captions import odd_captions
from msnn_gui.pipeline import analyse
from msnn_gui.progress import Progress

EACH = 60
SWAPPED = 40
QUIET = Progress()


def shrunk(image, factor):
    return image.resize((round(image.width * factor), round(image.height * factor)), Image.Resampling.BICUBIC)


def reframed(image, share):
    return image.crop((share * image.width, share * image.height, image.width, image.height)).resize(image.size)


def with_moved_part(image):
    """As when one person in a group has moved."""
    left, top, side = image.width // 3, image.height // 3, image.width // 6
    changed = image.copy()
    changed.paste(image.crop((left + side, top + side // 2, left + 2 * side, top + side + side // 2)), (left, top))
    return changed


ALTERATIONS = {  # the change, and the JPEG quality that it is saved with
    "Copy: quality 60": (lambda image: image, 60),
    "Copy: quality 20": (lambda image: image, 20),
    "Copy: half size": (lambda image: shrunk(image, 0.5), 80),
    "Copy: quarter size": (lambda image: shrunk(image, 0.25), 80),
    "Other shot: reframed by 2%": (lambda image: reframed(image, 0.02), 90),
    "Other shot: reframed by 6%": (lambda image: reframed(image, 0.06), 90),
    "Other shot: one part moved": (with_moved_part, 90),
    "Other shot: 10% brighter": (lambda image: ImageEnhance.Brightness(image).enhance(1.1), 90),
}


def duplicates(originals: list[Path], folder: Path) -> None:
    (images := folder / "images").mkdir()
    for path in originals:
        (images / path.name).write_bytes(path.read_bytes())
    planted = {title: originals[EACH * n : EACH * (n + 1)] for n, title in enumerate(ALTERATIONS)}
    for title, (alter, quality) in ALTERATIONS.items():
        for path in planted[title]:
            alter(Image.open(path).convert("RGB")).save(images / f"{path.name}+.jpg", quality=quality)
    cache = Cache(folder / "cache")
    collection = open_collection(images, cache, QUIET)
    found = find_duplicates(collection, cache, QUIET)
    cache.close()
    near, similar = (
        [{collection.pictures[image].file.removesuffix("+.jpg") for image in each} for each in sets]
        for sets in (found.near, found.similar)
    )
    print("| Planted | Listed as near copies | Listed as similar shots |\n| --- | --- | --- |")
    for title, paths in planted.items():
        shares = (np.mean([{path.name} in sets for path in paths]) for sets in (near, similar))
        print(f"| {title} | " + " | ".join(f"{share:.0%}" for share in shares) + " |")
    mixed = (sum(len(names) > 1 for names in sets) for sets in (near, similar))
    print(f"| Sets that join two of the {len(originals):,} originals | {next(mixed)} | {next(mixed)} |\n")


def captions(folder: Path) -> None:
    cache = Cache()
    print(
        f"| Captions | Listed | Of {SWAPPED} swapped: listed | Among the first {SWAPPED} |\n| --- | --- | --- | --- |"
    )
    for table in ("captions.csv", "captions_first.csv"):
        collection = open_collection(folder / "images", cache, QUIET, CaptionChoice(folder / table))
        pictures = list(collection.pictures)
        swapped = np.random.default_rng(0).choice(len(pictures), SWAPPED, replace=False)
        for image, donor in zip(swapped, np.roll(swapped, 1), strict=True):
            pictures[image] = replace(pictures[image], caption=collection.pictures[donor].caption)
        *_, analysis = analyse(replace(collection, pictures=tuple(pictures)), cache, QUIET, ("meaning", "subject"))
        caught = np.isin([images[0] for images in odd_captions(analysis, QUIET)], swapped)
        print(f"| {table} | {len(caught)} | {caught.sum()} | {caught[:SWAPPED].sum()} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "pascal_sentences"
    with tempfile.TemporaryDirectory() as scratch:
        duplicates(sorted((folder / "images").iterdir()), Path(scratch))
    captions(folder)


if __name__ == "__main__":
    main()
