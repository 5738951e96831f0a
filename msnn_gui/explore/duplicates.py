"""Identical files, near copies (resized or recompressed), and shots that are only very similar."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import KIND, Thumbnails
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress, parallel_map, spans

SKETCH = 8  # a sketch is the image at 8 × 8 in RGB
CANDIDATES = 8  # for each image
SEARCH_RADIUS = 12.0  # root mean square difference of the 4 × 4 brightnesses, out of 255
COPY_SKETCH = 4.5  # the same measure between two sketches, for their images to be compared in detail
COPY_DETAIL = 9.0  # and in the worst patch of that comparison
SIMILAR_CORRELATION = 0.95
DETAIL = 64
CALLED_A_COPY = re.compile(r"\b(copy|copies|copie|copia|kopie|backups?|duplicates?)\b|\(\d\)\.\w+$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Duplicates:
    """Sets of images, the largest set first, and in each set the best copy first."""

    identical: list[Indices]  # the same bytes
    near: list[Indices]  # the same picture; includes any identical copies of its files
    similar: list[Indices]  # different pictures that look much alike, with one copy of each


def identical_files(collection: Collection) -> list[Indices]:
    """Needs no picture to be read."""
    return _ordered([same for same in _by_content(collection) if len(same) > 1])


def find_duplicates(collection: Collection, cache: Cache, progress: Progress) -> Duplicates:
    """Candidates come from a k-d tree of tiny sketches, and only those are compared in detail."""
    from scipy.cluster.hierarchy import DisjointSet

    pictures, files = collection.pictures, _by_content(collection)
    thumbnails = Thumbnails(collection.folder, cache)
    distinct = [pictures[same[0]] for same in files]
    sketches, readable = _sketches(distinct, thumbnails, cache, progress)
    pairs, differences, correlations = _candidates(sketches, readable, progress)

    pixels = lru_cache(maxsize=256)(lambda item: Image.fromarray(thumbnails.pixels(distinct[item])))
    same_picture = DisjointSet()
    close = pairs[differences <= COPY_SKETCH].tolist()
    for done, (one, other) in enumerate(close):
        progress.report("Comparing look-alikes", done, len(close))
        if one in same_picture and other in same_picture and same_picture.connected(one, other):
            continue
        try:
            if _same_shape(distinct[one], distinct[other]) and _worst_patch(pixels(one), pixels(other)) <= COPY_DETAIL:
                same_picture.add(one)
                same_picture.add(other)
                same_picture.merge(one, other)
        except UserError:  # a file has gone
            continue
    near = [
        sorted(items, key=lambda item: (_quality(collection, distinct[item]), -item), reverse=True)
        for items in same_picture.subsets()
    ]
    best = np.arange(len(distinct))
    for items in near:
        best[items] = items[0]
    alike = correlations >= SIMILAR_CORRELATION
    similar = _stars(best[pairs[alike][np.argsort(-correlations[alike], kind="stable")]].tolist())
    return Duplicates(
        identical_files(collection),
        _ordered([[image for item in items for image in files[item]] for items in near]),
        _ordered([[files[item][0] for item in items] for items in similar]),
    )


def _by_content(collection: Collection) -> list[list[int]]:
    """The images with each digest, the likeliest original first."""
    pictures = collection.pictures
    copies: dict[str, list[int]] = {}
    for image, picture in enumerate(pictures):
        copies.setdefault(picture.digest, []).append(image)
    for same in copies.values():
        if len(same) > 1:
            same.sort(key=lambda image: _copy_likeness(pictures[image].file))
    return sorted(copies.values(), key=lambda same: len(pictures[same[0]].file))


def _copy_likeness(file: str) -> tuple[int, int, int]:
    """Copying adds to a name, and copies are kept in folders that say so."""
    return len(CALLED_A_COPY.findall(file)), len(file.rpartition("/")[2]), len(file)


def _sketch(thumbnail: bytes) -> bytes:
    image = Image.open(io.BytesIO(thumbnail), formats=["JPEG"])
    drafted = image.draft("RGB", (2 * SKETCH, 2 * SKETCH))  # JPEG decodes faster at an eighth of its size
    box = drafted[1] if drafted else None
    return image.convert("RGB").resize((SKETCH, SKETCH), Image.Resampling.BILINEAR, box).tobytes()


def _sketches(
    pictures: Sequence[Picture], thumbnails: Thumbnails, cache: Cache, progress: Progress
) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    """Every picture's sketch, and the positions of those that could be made."""
    kind = f"sketch-2 of {KIND}"
    stored = cache.get_many(kind, [picture.digest for picture in pictures])
    missing = [item for item, sketch in enumerate(stored) if sketch is None]

    def draw(span: tuple[int, int]) -> None:
        made = []
        for item in missing[slice(*span)]:
            try:
                stored[item] = sketch = _sketch(thumbnails.encoded(pictures[item]))
            except UserError:
                continue
            made.append((pictures[item].digest, sketch))
        cache.put_many(kind, made)

    list(parallel_map(draw, spans(len(missing), 100), progress, "Looking for duplicates"))
    blank = bytes(3 * SKETCH**2)
    sketches = np.frombuffer(b"".join(sketch or blank for sketch in stored), np.uint8).reshape(-1, SKETCH**2, 3)
    return sketches, np.flatnonzero([sketch is not None for sketch in stored])


def _candidates(
    sketches: NDArray[np.uint8], readable: NDArray[np.intp], progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of near sketches, with the root mean square difference and the correlation of each."""
    from scipy.spatial import KDTree

    if len(readable) < 2:
        return np.zeros((0, 2), int), np.zeros(0), np.zeros(0)
    coarse = sketches[readable].reshape(-1, 4, 2, 4, 2, 3).mean(axis=(2, 4, 5), dtype=np.float32).reshape(-1, 16) / 4
    coarse -= coarse.mean(axis=0)
    coarse = coarse @ np.linalg.eigh(coarse.T @ coarse)[1]  # a tree prunes best along the principal axes
    tree = KDTree(coarse)

    def compare(span: tuple[int, int]) -> tuple[np.ndarray, ...]:
        nearest = tree.query(coarse[slice(*span)], CANDIDATES + 1, eps=1, distance_upper_bound=SEARCH_RADIUS)[1]
        rows, places = np.nonzero(nearest < len(coarse))
        pairs = readable[np.stack([rows + span[0], nearest[rows, places]], axis=1)]
        pairs = np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1)
        one, other = (sketches[side].astype(np.float32) for side in pairs.T)
        difference = np.sqrt(((one - other) ** 2).mean(axis=(1, 2)))
        one, other = _pattern(one), _pattern(other)
        return pairs, difference, np.where(difference <= SEARCH_RADIUS, (one * other).sum(axis=1), 0)

    found = parallel_map(compare, spans(len(coarse), 1000), progress, "Looking for duplicates")
    pairs, differences, correlations = (np.concatenate(parts) for parts in zip(*found, strict=True))
    first = np.unique(pairs[:, 0] * len(sketches) + pairs[:, 1], return_index=True)[1]
    return pairs[first], differences[first], correlations[first]


def _pattern(sketches: NDArray[np.float32]) -> NDArray[np.float32]:
    """Local contrast at unit length. Without it, any two pictures with sky above and land below would correlate."""
    grids = sketches.reshape(-1, SKETCH, SKETCH, 3)
    steps = [np.diff(grids, axis=axis).reshape(-1, 3 * SKETCH * (SKETCH - 1)) for axis in (1, 2)]
    return np.hstack([step / (np.linalg.norm(step, axis=1, keepdims=True) + 1e-3) for step in steps]) / 2**0.5


def _quality(collection: Collection, picture: Picture) -> tuple[int, int]:
    """Pixels, then bytes."""
    try:
        return picture.width * picture.height, (collection.folder / picture.file).stat().st_size
    except OSError:  # a copy that has gone is not the one to keep
        return 0, 0


def _same_shape(one: Picture, other: Picture) -> bool:
    slack = 0.01 + 1 / min(one.width, one.height, other.width, other.height)  # sizes are rounded to whole pixels
    return abs(one.width * other.height / (one.height * other.width) - 1) <= slack


def _worst_patch(one: Image.Image, other: Image.Image) -> float:
    """Recompression changes a little everywhere. A blink, a moved hand or another date changes much in one place."""
    side = max(min(DETAIL, min(*one.size, *other.size) // 2) // 4, 1)
    first, second = (
        np.asarray(image.resize((4 * side, 4 * side), Image.Resampling.BILINEAR).convert("YCbCr"), np.float32)
        for image in (one, other)
    )
    squares = (first - second) ** 2 @ (1, 0.1, 0.1)  # JPEG is careless with colour
    return float(np.sqrt(squares.reshape(side, 4, side, 4).mean(axis=(1, 3)).max()))


def _stars(pairs: list[list[int]]) -> list[list[int]]:
    """Sets whose members each resemble one of the set's first pair, as chains of likeness would drift far."""
    founders: dict[int, list[int]] = {}
    placed: set[int] = set()
    sets = []
    for one, other in pairs:
        if one != other and not placed & {one, other}:
            sets.append(founders.setdefault(one, [one, other]))
            founders[other] = sets[-1]
            placed |= {one, other}
        for founder, newcomer in ((one, other), (other, one)):
            if founder in founders and newcomer not in placed:
                founders[founder].append(newcomer)
                placed.add(newcomer)
    return sets


def _ordered(sets: list[list[int]]) -> list[Indices]:
    return [np.array(images, np.int32) for images in sorted(sets, key=lambda images: (-len(images), images[0]))]
