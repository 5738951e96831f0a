"""A copy of a collection in which some images have been given a piece of an image of another class."""

import shutil
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from msnn_gui.collection.model import Collection
from msnn_gui.contexts.regions import Regions

SHARE = 0.05
AREA = 0.12  # of the host image, for the piece, unless that would not fit
THINGS = (4, 6, 9, 12, 13, 14, 15, 16, 17, 18, 20, 21, 23)  # msrc_v2's classes, less the backdrops and people's pieces


class Piece(NamedTuple):
    image: int
    inside: np.ndarray
    homes: set[str]  # the classes of image in which it would not be foreign


def whole_things(masks: list[np.ndarray], labels: list[str]) -> list[Piece]:
    """Objects as msrc_v2's makers outlined them. One is foreign to the themes that never show its class."""
    pieces = []
    for thing in THINGS:
        showing = [image for image, mask in enumerate(masks) if (mask == thing).any()]
        for image in showing:
            _, blobs, sizes, _ = cv2.connectedComponentsWithStats((masks[image] == thing).view(np.uint8))
            inside = blobs == 1 + sizes[1:, cv2.CC_STAT_AREA].argmax()
            if inside.mean() > 0.08:
                pieces.append(Piece(image, inside, {labels[each] for each in showing}))
    return pieces


def fragments(regions: Regions, labels: list[str]) -> list[Piece]:
    """Any large region away from the rim, recognisable or not. One is foreign to every class but its own."""
    chosen = np.flatnonzero((regions.areas > 0.08) & (regions.rims < 0.05))
    return [
        Piece(
            image,
            regions.store.mask(regions.collection.pictures[image]) == region - regions.starts[image],
            {labels[image]},
        )
        for region, image in zip(chosen, regions.images[chosen], strict=True)
    ]


def paste(collection: Collection, labels: list[str], pieces: list[Piece], folder: Path, seed: int) -> np.ndarray:
    """Write the copy in `folder`, and return which images were altered."""
    random = np.random.default_rng(seed)
    paths = [collection.folder / picture.file for picture in collection.pictures]
    altered = random.permutation(len(paths)) < SHARE * len(paths)
    for image, path in enumerate(paths):
        if not altered[image]:
            shutil.copy(path, folder)
            continue
        foreign = [piece for piece in pieces if labels[image] not in piece.homes]
        donor, inside, _ = foreign[random.integers(len(foreign))]
        host, piece = (Image.open(paths[each]).convert("RGB") for each in (image, donor))
        piece.putalpha(Image.fromarray(inside * np.uint8(255)).resize(piece.size))
        area, room = inside.mean() * piece.width * piece.height, np.array(host.size)
        piece = piece.crop(piece.getbbox())
        scale = min((AREA * room.prod() / area) ** 0.5, *(0.7 * room / piece.size))
        piece = piece.resize(np.maximum(scale * np.array(piece.size), 1).astype(int).tolist())
        host.paste(piece, random.integers(room - piece.size).tolist(), piece)
        host.save(folder / path.name, quality=92)
    return altered
