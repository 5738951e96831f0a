"""Files that hold the same picture, and which of them to keep."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.decode import contents, decode_contents
from msnn_gui.collection.images.formats import CAMERA_EXTENSIONS, PILLOW_FORMATS, RAW_EXTENSIONS, extension
from msnn_gui.collection.images.repairs import repaired
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.errors import UserError
from msnn_gui.explore.review.candidates import Pairs, around_leaders, components, partners
from msnn_gui.explore.review.sketches import Sketches, decoded
from msnn_gui.progress import Progress, parallel_map, spans

Pixels = NDArray[np.uint8]

COMPARED_SIDE = 2560  # where one changed letter of a screenshot or a scanned page still shows
SKETCH_DIFFERENCE = 9  # root mean square, out of 255, for two files to be worth opening
UNKNOWN_STEP = 14  # stands in for the quantiser of a lossy format other than JPEG
VERDICTS = "copies-4"
CALLED_A_COPY = re.compile(r"\b(copy|copies|copie|copia|kopie|backups?|duplicates?)\b|\(\d\)\.\w+$", re.IGNORECASE)
EDITORS = re.compile(r"photoshop|lightroom|gimp|darktable|therapee|affinity|snapseed|picasa|capture one", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class _File:
    pixels: Pixels
    step: float  # how coarsely its tones were rounded when it was saved; 0 if they were not
    taken: tuple[str, str]  # the second, and its fraction
    from_camera: bool
    whole: bool  # false if it has further frames or pages, which are not compared
    size: int


def identical_files(collection: Collection) -> list[list[int]]:
    """The images with each digest, the likeliest original first. Needs no picture to be read."""
    pictures = collection.pictures
    copies: dict[str, list[int]] = {}
    for image, picture in enumerate(pictures):
        copies.setdefault(picture.digest, []).append(image)
    return [
        sorted(same, key=lambda image: _copy_likeness(pictures[image].file)) if len(same) > 1 else same
        for same in copies.values()
    ]


def near_copies(
    collection: Collection, sketches: Sketches, pairs: Pairs, cache: Cache, progress: Progress
) -> list[list[int]]:
    """Sets among `pairs` in which every file was compared with the first, the one to keep."""
    pictures, greys = collection.pictures, sketches["grey"]
    close = [
        pair
        for start, stop in spans(len(pairs), 2048)
        for pair in pairs[start:stop][_sketch_differences(greys, pairs[start:stop]) <= SKETCH_DIFFERENCE].tolist()
        if _same_shape(*(pictures[image] for image in pair))
    ]
    thumbnails = Thumbnails(collection.folder, cache)
    thumbnail = lru_cache(256)(lambda image: decoded(thumbnails.encoded(pictures[image])))

    def may_match(pair: list[int]) -> bool:
        with suppress(UserError):  # a file has gone
            return _agree(thumbnail(pair[0]), thumbnail(pair[1]), 30, resized=True)
        return False

    verdicts = parallel_map(may_match, close, progress, "Comparing look-alikes")
    close = [pair for pair, kept in zip(close, verdicts, strict=True) if kept]
    near = partners(close)
    groups = components(close, len(pictures))
    confirmed = parallel_map(
        lambda images: _confirmed(collection, images, near, cache, progress), groups, progress, "Confirming copies"
    )
    return [members for sets in confirmed for members in sets]


def _confirmed(
    collection: Collection, images: Indices, near: dict[int, list[int]], cache: Cache, progress: Progress
) -> list[list[int]]:
    pictures = collection.pictures
    ranked = sorted(images.tolist(), key=lambda image: (_copy_likeness(pictures[image].file), pictures[image].digest))
    key = " ".join(pictures[image].digest + extension(pictures[image].file) for image in ranked)
    if stored := cache.get(VERDICTS, key):
        return [[ranked[int(place)] for place in line.split()] for line in stored.splitlines()[1:]]
    unread = []

    @lru_cache(8)
    def read(image: int) -> _File | None:
        progress.check()
        with suppress(UserError):
            return _read(collection, pictures[image])
        unread.append(image)
        return None

    def is_copy(keeper: int, other: int) -> bool:
        one, two = read(keeper), read(other)
        if not (one and two and one.whole and two.whole and _same_shape(pictures[keeper], pictures[other])):
            return False
        if any(a and b and a != b for a, b in zip(one.taken, two.taken, strict=True)):  # two frames from a tripod
            return False
        resized = pictures[keeper].width != pictures[other].width
        step = one.step if one.step == two.step else one.step + two.step  # rounding twice alike loses no more
        return _agree(one.pixels, two.pixels, min(step, 1.5 * max(one.step, two.step)), resized)

    def merit(image: int) -> tuple[int, int]:
        return pictures[image].width * pictures[image].height, file.size if (file := read(image)) else 0

    def original(members: list[int]) -> int:
        best = members[0]
        for other in members[1:]:
            one, two = read(best), read(other)
            if one and two and _is_source(two, one, merit(other)[0] / merit(best)[0]):
                best = other
        return best

    sets = []
    order = {image: place for place, image in enumerate(sorted(ranked, key=merit, reverse=True))}
    for members in around_leaders(order, near, is_copy):
        members.sort(key=order.__getitem__)
        if (keeper := original(members)) != members[0]:
            members = [keeper, *(other for other in members if other != keeper and is_copy(keeper, other))]
        sets += [members] * (len(members) > 1)
    if not unread:
        places = {image: str(place) for place, image in enumerate(ranked)}
        cache.put(VERDICTS, key, "\n".join(["sets", *(" ".join(map(places.__getitem__, s)) for s in sets)]).encode())
    return sets


def _read(collection: Collection, picture: Picture) -> _File:
    path, suffix = collection.folder / picture.file, extension(picture.file)
    step, whole, tags, names = float(UNKNOWN_STEP), True, {}, ExifTags.Base
    with contents(path) as data:
        pixels = np.asarray(decode_contents(data, path, COMPARED_SIDE).image)
        # Decoders raise nearly every type on damaged metadata, and Pillow opens few RAW files.
        with suppress(Exception), Image.open(io.BytesIO(repaired(data)), formats=PILLOW_FORMATS) as image:
            step = _rounding(image, data)
            whole = image.format == "MPO" or suffix in RAW_EXTENSIONS or not getattr(image, "is_animated", False)
            exif = image.getexif() if image.format != "PNG" or "exif" in image.info else Image.Exif()
            tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    from_camera = suffix in RAW_EXTENSIONS or (
        suffix in CAMERA_EXTENSIONS
        and (names.Make in tags or names.Model in tags)
        and tags.get(names.ExifImageWidth, picture.width) in (picture.width, picture.height)
        and not EDITORS.search(str(tags.get(names.Software, "")))
    )
    taken = str(tags.get(names.DateTimeOriginal, "")), str(tags.get(names.SubsecTimeOriginal, ""))
    return _File(pixels, step, taken, from_camera, whole, len(data))


def _rounding(image: Image.Image, data: bytes) -> float:
    """The quantiser's step for the coarsest terms of a JPEG, or something like it."""
    if tables := getattr(image, "quantization", None):
        return float(np.mean([tables[0][at] for at in (0, 1, 2, 8, 9, 16)]))
    lossy = image.format in ("AVIF", "HEIF", "JPEG2000", "GIF") or (image.format == "WEBP" and b"VP8L" not in data)
    return UNKNOWN_STEP if lossy or image.info.get("compression") == "jpeg" else 0


def _agree(one: Pixels, other: Pixels, step: float, resized: bool) -> bool:
    """Whether they differ, anywhere, by no more than saving and resizing explain.

    Saving changes a little everywhere and averages out. Another word, star or blink changes much in one place,
    and a fade changes the average.
    """
    first, second = (cv2.cvtColor(each, cv2.COLOR_RGB2YCrCb) for each in _at_one_size(one, other))
    grey, width = cv2.extractChannel(first, 0), 1.6 if resized else 1.1
    change = cv2.subtract(grey, cv2.extractChannel(second, 0), dtype=cv2.CV_32F)
    allowed: float | np.ndarray = 3 + 0.75 * step
    if resized:  # each way of resizing puts edges a little differently
        contrast = cv2.morphologyEx(cv2.GaussianBlur(grey, (0, 0), 0.8), cv2.MORPH_GRADIENT, np.ones((5, 5)))
        allowed = allowed + np.float32(0.15) * contrast
    if (np.abs(cv2.GaussianBlur(change, (0, 0), width)) > allowed).any():
        return False
    size = min(8, *grey.shape)
    down, across = (side // size for side in grey.shape)
    blocks = cv2.subtract(first, second, dtype=cv2.CV_32F)[: down * size, : across * size]
    blocks = cv2.resize(blocks, (across, down), interpolation=cv2.INTER_AREA)
    drift = np.abs((cv2.blur(blocks, (4, 4)) if resized else blocks)[..., 0]).mean()
    tint = np.abs(cv2.blur(blocks, (2, 2))[..., 1:]).max()
    return bool(drift <= 0.25 + step / 15 + 0.5 * resized and tint <= 6 + 0.7 * step + 4 * resized)


def _is_source(lesser: _File, better: _File, share: float) -> bool:
    """Whether the file with more pixels or bytes was made from the other. `share` is the ratio of their pixels."""
    if lesser.from_camera != better.from_camera and share >= 0.2:
        return lesser.from_camera
    if share < 1 and not (lesser.from_camera and lesser.pixels.shape != better.pixels.shape):
        return False
    if share == 1 and lesser.step <= better.step:
        return False
    # It adds far less to the lesser file than the lesser file would lose by the same treatment again.
    small, large = (Image.fromarray(each.pixels).convert("L") for each in (lesser, better))
    if share < 1:
        shrunk = small.resize((small.width**2 // large.width + 1, small.height**2 // large.height + 1))
        return _distance(large, small) < 0.25 * _distance(small, shrunk)
    moved = small.crop((min(3, small.width - 1), min(3, small.height - 1), *small.size))  # off the grid of its blocks
    moved.save(again := io.BytesIO(), "JPEG", quality=int(np.clip(100 - lesser.step * 4, 10, 100)))
    return _distance(large, small) < 0.45 * _distance(moved, Image.open(again))


def _distance(one: Image.Image, other: Image.Image) -> float:
    return float(cv2.absdiff(np.asarray(one), np.asarray(other.resize(one.size, Image.Resampling.LANCZOS))).mean())


def _at_one_size(one: Pixels, other: Pixels) -> list[Pixels]:
    size = min(one.shape, other.shape)[1::-1]
    return [np.asarray(Image.fromarray(each).resize(size, Image.Resampling.BICUBIC)) for each in (one, other)]


def _sketch_differences(greys: Pixels, pairs: Pairs) -> np.ndarray:
    return np.sqrt(np.square(greys[pairs[:, 0]].astype(np.float32) - greys[pairs[:, 1]]).mean(axis=(1, 2)))


def _same_shape(one: Picture, other: Picture) -> bool:
    slack = 0.01 + 1 / min(one.width, one.height, other.width, other.height)  # sizes are rounded to whole pixels
    return abs(one.width * other.height / (one.height * other.width) - 1) <= slack


def _copy_likeness(file: str) -> tuple[int, int, int]:
    """Copying adds to a name, and copies are kept in folders that say so."""
    return len(CALLED_A_COPY.findall(file)), len(file.rpartition("/")[2]), len(file)
