"""What the typical members of clusters show: their colours, and what an ImageNet classifier sees in them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from heapq import nlargest
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.collection.thumbnails import Thumbnails
from msnn_gui.errors import UserError
from msnn_gui.explore.colours import COLOURS, colour_shares
from msnn_gui.explore.everyday import EVERYDAY
from msnn_gui.progress import Progress, parallel_map

if TYPE_CHECKING:
    from msnn_gui.models.imagenet import Classifier

STAGE = "Naming clusters"
COLOUR_SAMPLE = 8
OBJECT_SAMPLE = 4
GUESSES = 8  # kept for each image
CONFIDENT = 0.4  # mean probability over the members that were looked at


class Sights:
    """The `look_at_` methods are for a worker. The others only read what those found, and are quick."""

    def __init__(self, collection: Collection, cache: Cache) -> None:
        count = len(collection.pictures)
        self._pictures, self._cache = collection.pictures, cache
        self._thumbnails = Thumbnails(collection.folder, cache)
        self._colours = np.zeros((count, len(COLOURS)), np.float32)
        self._coloured = np.zeros(count, bool)
        self._usual = np.zeros(len(COLOURS), np.float32)
        self._guesses: dict[int, list[tuple[int, str, float]]] = {}
        self._guessed = np.zeros(count, bool)
        self.version = 0  # rises with every finding

    def colours(self, members: Indices) -> list[str]:
        """The members' colours, those that most set them apart first."""
        known = members[self._coloured[members]][: 4 * COLOUR_SAMPLE]
        if not len(known):
            return []
        shares = self._colours[known].mean(axis=0)
        order = np.argsort(-shares / np.sqrt(self._usual + 0.05))[:3]
        return [COLOURS[colour] for colour in order if shares[colour] >= 0.1 or colour == order[0]]

    def objects(self, members: Indices) -> list[str]:
        """What the members show, likeliest first, or nothing if the classifier is unsure or they differ."""
        known = members[self._guessed[members]][: 3 * OBJECT_SAMPLE].tolist()
        weight = 1 / max(len(known), min(len(members), OBJECT_SAMPLE), 1)
        everyday: dict[str, float] = defaultdict(float)
        exact: dict[str, float] = defaultdict(float)
        for image in known:
            for number, label, probability in self._guesses[image]:
                everyday[EVERYDAY.get(number, label)] += weight * probability
                exact[label] += weight * probability
        if not everyday or max(everyday.values()) < CONFIDENT:
            return []
        guesses = nlargest(2, everyday.items(), itemgetter(1)) + nlargest(1, exact.items(), itemgetter(1))
        return list(dict.fromkeys(label for label, probability in guesses if probability >= CONFIDENT / 2))

    def look_at_colours(self, sets: Sequence[Indices], progress: Progress) -> None:
        images = _unseen(sets, self._coloured, COLOUR_SAMPLE)
        for image in images:
            progress.check()
            if (pixels := self._pixels(image)) is not None:
                self._colours[image], self._coloured[image] = colour_shares(pixels), True
                self.version += 1
        if images and self._coloured.any():
            self._usual = self._colours[self._coloured].mean(axis=0)
            self.version += 1

    def look_at_objects(
        self, sets: Sequence[Indices], load: Callable[[Progress], "Classifier"], model: str, progress: Progress
    ) -> None:
        """`model` names the classifier in the cache. It is loaded only if some image is new to it."""
        images = _unseen(sets, self._guessed, OBJECT_SAMPLE)
        kind = f"objects-1 {model}"
        for image, stored in zip(images, self._cache.get_many(kind, [self._digest(i) for i in images]), strict=True):
            if stored:
                self._note(image, stored)
        images = [image for image in images if not self._guessed[image]]
        if not images:
            return
        classifier = load(progress)

        def guess(image: int) -> bytes:
            if (pixels := self._pixels(image)) is None:
                return b""
            probabilities = classifier.probabilities(pixels)
            best = np.argsort(-probabilities)[:GUESSES]
            return "\n".join(f"{i}\t{classifier.labels[i]}\t{probabilities[i]:.3f}" for i in best).encode()

        for image, found in zip(images, parallel_map(guess, images, progress, STAGE), strict=True):
            if found:
                self._cache.put(kind, self._digest(image), found)
                self._note(image, found)

    def _note(self, image: int, found: bytes) -> None:
        lines = (line.split("\t") for line in found.decode().split("\n"))
        self._guesses[image] = [(int(number), label, float(probability)) for number, label, probability in lines]
        self._guessed[image] = True
        self.version += 1

    def _digest(self, image: int) -> str:
        return self._pictures[image].digest

    def _pixels(self, image: int) -> np.ndarray | None:
        try:
            return self._thumbnails.pixels(self._pictures[image])
        except UserError:  # the file has gone, and the other members will do
            return None


def _unseen(sets: Sequence[Indices], seen: np.ndarray, wanted: int) -> list[int]:
    """Members spread over each set's more typical half. A set with enough seen already needs none."""
    images: list[int] = []
    for members in sets:
        if seen[members].sum() < min(wanted, len(members)):
            chosen = members[:: max(len(members) // (2 * wanted), 1)][:wanted]
            images += chosen[~seen[chosen]].tolist()
    return list(dict.fromkeys(images))
