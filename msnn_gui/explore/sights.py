"""What the typical members of clusters show: their colours, and what an ImageNet classifier sees in them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from heapq import nlargest
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.explore.colours import COLOURS, colour_shares
from msnn_gui.explore.everyday import BROAD, EVERYDAY, PRIMATES
from msnn_gui.progress import Progress, parallel_map

if TYPE_CHECKING:
    from msnn_gui.models.imagenet import Classifier

STAGE = "Naming clusters"
COLOUR_SAMPLE = 8
OBJECT_SAMPLE = 4
SECOND_SAMPLE = 12  # for clusters whose first few members leave doubt
GUESSES = 8  # kept for each image
FAINTEST = 0.01  # fainter guesses change no name, and tallying them would slow the sliders
CONFIDENT = 0.4  # mean probability over the members that were looked at
LIKELY = 0.33  # the same for a broad word, which is less often wrong
SURE = 0.6  # for two words together
BEYOND_DOUBT = 0.85  # below this, more members are looked at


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
        everyday, broad, exact = self._tally(members)
        (first, lead), (second, share) = nlargest(2, [*everyday.items(), ("", 0.0), ("", 0.0)], itemgetter(1))
        if share >= max(CONFIDENT / 2, lead / 2) and lead + share >= SURE:
            names = [f"{first} and {second}"]
        elif lead >= CONFIDENT:
            names = [first]
        elif broad and max(broad.values()) >= LIKELY:
            names = [max(broad, key=broad.__getitem__)]
        else:
            return []
        details = [(first, lead), (second, share), *nlargest(1, exact.items(), itemgetter(1))]
        names += [word for word, probability in details if probability >= CONFIDENT / 2 and word not in names[0]]
        return list(dict.fromkeys(names))

    def _tally(self, members: Indices) -> tuple[dict[str, float], dict[str, float], dict[str, float]]:
        """The mean probability of each everyday word, each broad word and each class."""
        known = members[self._guessed[members]]
        known = known[:: len(known) // (2 * SECOND_SAMPLE) + 1].tolist()
        weight = 1 / max(len(known), min(len(members), OBJECT_SAMPLE), 1)
        everyday, broad, exact = (defaultdict[str, float](float) for _ in range(3))
        guesses = [guess for image in known for guess in self._guesses[image]]
        # With no class for people, the classifier can take them for apes. Such a name needs near certainty.
        if weight * sum(probability for number, _, probability in guesses if number in PRIMATES) < BEYOND_DOUBT:
            guesses = [guess for guess in guesses if guess[0] not in PRIMATES]
        # A class that fits two words, as "passenger car" does, comes last and joins the likelier.
        for number, label, probability in sorted(guesses, key=lambda guess: len(EVERYDAY.get(guess[0], ())) > 1):
            exact[label] += weight * probability
            everyday[max(EVERYDAY.get(number, [label]), key=everyday.__getitem__)] += weight * probability
            for word in BROAD.get(number, ()):
                broad[word] += weight * probability
        return everyday, broad, exact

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
        kind = f"objects-1 {model}"
        self._classify(_unseen(sets, self._guessed, OBJECT_SAMPLE), load, kind, progress)
        doubtful = [members for members in sets if max(self._tally(members)[0].values(), default=0) < BEYOND_DOUBT]
        self._classify(_unseen(doubtful, self._guessed, SECOND_SAMPLE), load, kind, progress)

    def _classify(
        self, images: list[int], load: Callable[[Progress], "Classifier"], kind: str, progress: Progress
    ) -> None:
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
        guesses = ((int(number), label, float(probability)) for number, label, probability in lines)
        self._guesses[image] = [guess for guess in guesses if guess[2] >= FAINTEST]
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
    """Members spread over each set, but for its least typical fifth. A set with enough seen already needs none."""
    images: list[int] = []
    for members in sets:
        if seen[members].sum() < min(wanted, len(members)):
            last = max(0.8 * len(members), min(wanted, len(members)))
            chosen = members[(np.arange(wanted) * last / wanted).astype(int)]
            images += chosen[~seen[chosen]].tolist()
    return list(dict.fromkeys(images))
