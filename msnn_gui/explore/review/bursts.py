"""Frames that were taken moments apart, and the best of them."""

from contextlib import suppress

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.decode import decode
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.errors import UserError
from msnn_gui.explore.review.candidates import Pairs, distinct
from msnn_gui.explore.review.sketches import tile_energies

LONGEST_PAUSE = 5  # seconds between two frames
REACH = 3  # later frames that each is compared with, so that a spoilt one does not break the burst
MOST_AT_ONCE = 40  # frames; a time that more share was stamped on them afterwards
LEAST_FIT = 0.7  # of two sketches
LEAST_COSINES = 0.75, 0.9  # or of two embeddings, after a second and after the longest pause
JUDGED_SIDE = 1024  # shake that spoils a frame does not show in its thumbnail
MERITS = "frame-merit-1"


def capture_times(collection: Collection) -> NDArray[np.float64]:
    """In seconds; NaN where the moment is unknown."""
    if "taken" not in collection.fields:
        return np.full(len(collection.pictures), np.nan)
    taken = collection.fields["taken"]
    exact = (np.diff(taken.bounds)[:, 0] < 1) & (taken.counts() <= MOST_AT_ONCE)
    return np.where(np.append(exact, False)[taken.ranks], taken.numbers, np.nan)


def successive(collection: Collection, times: NDArray[np.float64], images: Indices) -> Pairs:
    """Pairs of about one size that were taken moments apart."""
    images = images[~np.isnan(times[images])]
    images = images[np.argsort(times[images], kind="stable")]
    pictures = [collection.pictures[image] for image in images]
    sizes = np.log([(picture.width, picture.height) for picture in pictures]).reshape(-1, 2)
    pairs = []
    for step in range(1, REACH + 1):
        soon = times[images[step:]] - times[images[:-step]] <= LONGEST_PAUSE
        alike = np.abs(sizes[step:] - sizes[:-step]).max(axis=1) < 0.08
        pairs.append(np.stack([images[:-step], images[step:]], axis=1)[soon & alike])
    return distinct(np.concatenate(pairs))


def best_first(collection: Collection, frames: list[int], cache: Cache) -> list[int]:
    return sorted(frames, key=lambda image: -_merit(collection, collection.pictures[image], cache))


def _merit(collection: Collection, picture: Picture, cache: Cache) -> float:
    """Sharpness, discounted for poor exposure. It compares only frames of one scene."""
    if stored := cache.get(MERITS, picture.digest):
        return float(stored)
    merit = 0.0
    with suppress(UserError):  # a file that has gone is not the one to keep
        grey = cv2.cvtColor(decode(collection.folder / picture.file, JUDGED_SIDE), cv2.COLOR_RGB2GRAY)
        slopes, bends = tile_energies(cv2.GaussianBlur(grey, (3, 3), 0.6)).reshape(2, 4, -1)  # noise is not detail
        sharpness = np.sqrt(bends.sum(axis=1) / (slopes.sum(axis=1) + 1))
        lost = np.mean((grey >= 250) | (grey <= 8))
        brightness = min(float(grey.mean()) / 90, 1) ** 0.5
        merit = float(np.exp(np.log(sharpness + 1e-6).mean()) * (1 - lost) * brightness)
        cache.put(MERITS, picture.digest, str(merit).encode())
    return merit
