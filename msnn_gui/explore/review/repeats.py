"""Pictures that are in a folder more than once: as copies, as edited variants, or as the frames of a burst.

Sketches and embeddings propose pairs, and the pixels confirm them.
"""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.explore.review import bursts
from msnn_gui.explore.review.candidates import (
    Pairs,
    alike_in_layout,
    around_leaders,
    components,
    cosines,
    distinct,
    pairs_of,
    partners,
)
from msnn_gui.explore.review.copies import identical_files, near_copies
from msnn_gui.explore.review.differences import REFRAMINGS, Difference, difference
from msnn_gui.explore.review.placement import Placement, place
from msnn_gui.explore.review.sketches import Sketches, decoded, sketch_all
from msnn_gui.progress import Progress, parallel_map, spans
from msnn_gui.sources.extractor import fingerprint

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

# Sources that propose pairs, each with its least cosine. The first that is ready is used.
PROPOSERS = {"subject": 0.4, "concept": 0.7, "hsv": None}
PROPOSED = 3  # for each image
KIND = "repeats-5"
PLACEMENTS, DIFFERENCES = f"placements of {KIND}", f"differences of {KIND}"
PAIRS_AT_ONCE = 20_000
LEAST_CLOSENESS = 0.91  # of two sketches, for their thumbnails to be compared


@dataclass(frozen=True, eq=False)
class Repeats:
    """Sets of images, the largest first. Variants and bursts hold only the first of any copies."""

    copies: list[Indices]  # the one to keep first
    variants: list[Indices]  # the likeliest original first
    bursts: list[Indices]  # the best frame first
    changes: dict[int, str]  # how each variant differs from the first of its set
    related: list[Indices]  # all that any chain of the above joins: what a split into train and test must not part


def find_repeats(collection: Collection, analysis: "Analysis | None", cache: Cache, progress: Progress) -> Repeats:
    """Without an analysis, crops and borders are mostly missed."""
    times, proposer = bursts.capture_times(collection), _proposer(analysis)
    facts = (part for picture in collection.pictures for part in (picture.file, picture.digest))
    key = fingerprint([*facts, times.tobytes().hex(), proposer])
    stored = cache.get_large(KIND, key)
    if stored is None:
        sketches = sketch_all(collection, cache, progress)
        stored = json.dumps(_search(collection, sketches, times, analysis, cache, progress)).encode()
        if all((collection.folder / picture.file).exists() for picture in collection.pictures):
            cache.put_large(KIND, key, stored)
    copies, variants, frames, changes, related = json.loads(stored)
    return Repeats(_ordered(copies), _ordered(variants), _ordered(frames), dict(changes), _ordered(related))


def _search(
    collection: Collection,
    sketches: Sketches,
    times: np.ndarray,
    analysis: "Analysis | None",
    cache: Cache,
    progress: Progress,
) -> list[list[Any]]:
    """The parts of `Repeats`, as JSON."""
    count = len(collection.pictures)
    files = {same[0]: same for same in identical_files(collection)}
    readable = np.array([image for image in files if sketches["readable"][image]], np.int32)
    proposed = [alike_in_layout(sketches, readable, progress) if len(readable) else np.zeros((0, 2), np.int32)]
    keepers = np.arange(count, dtype=np.int32)
    copies = dict(files)
    for members in near_copies(collection, sketches, proposed[0], cache, progress):
        copies[members[0]] = [image for member in members for image in copies.pop(member)]
    for keeper, members in copies.items():
        if len(members) > 1:
            keepers[members] = keeper

    successive = bursts.successive(collection, times, np.unique(keepers))
    proposed += [successive, _by_source(analysis, keepers)]
    pairs = distinct(keepers[np.concatenate(proposed)])
    judge = _Judge(collection, sketches, cache, progress)
    with threadpool_limits(1, user_api="blas"):
        placements = judge.placed(pairs)
        judge.compare(each for each in placements if each.closeness >= LEAST_CLOSENESS)
        frames, apart = _bursts(collection, judge, times, _alike(successive, times, placements, analysis))
        variants, changes = _variants(collection, judge, frames, apart)
    frames = list(
        parallel_map(lambda each: bursts.best_first(collection, each, cache), frames, progress, "Ranking bursts")
    )
    repeated = [members for members in copies.values() if len(members) > 1]
    links = [(first, other) for first, *others in (*repeated, *frames) for other in others]
    related = components([*links, *judge.confirmed()], count)
    return [repeated, variants, frames, [*changes.items()], [each.tolist() for each in related]]


class _Judge:
    """Compares thumbnails, and remembers how each pair differs. So does the cache, for when the folder grows."""

    def __init__(self, collection: Collection, sketches: Sketches, cache: Cache, progress: Progress) -> None:
        thumbnails = Thumbnails(collection.folder, cache)
        self._pixels = lru_cache(128)(lambda image: decoded(thumbnails.encoded(collection.pictures[image])))
        self._greys, self._progress = sketches["grey"], progress
        self._cache, self._digests = cache, [picture.digest for picture in collection.pictures]
        self._known: dict[tuple[int, int], Difference | None] = {}  # by outer and inner image

    def placed(self, pairs: Pairs) -> list[Placement]:
        placements = []
        for start, stop in spans(len(pairs), PAIRS_AT_ONCE):
            some = pairs[start:stop].tolist()
            keys = [self._digests[first] + self._digests[other] for first, other in some]
            stored = self._cache.get_many(PLACEMENTS, keys)
            new = [at for at, value in enumerate(stored) if value is None]
            found = place(self._greys, pairs[start:stop][new], self._progress) if new else []
            by_pair = {frozenset(each[:2]): each for each in found}
            fresh = {at: _packed(by_pair.get(frozenset(some[at])), some[at][0]) for at in new}
            self._cache.put_many(PLACEMENTS, [(keys[at], value) for at, value in fresh.items()])
            values = (fresh.get(at, value) for at, value in enumerate(stored))
            placements += [_unpacked(value, pair) for value, pair in zip(values, some, strict=True) if value]
        return placements

    def compare(self, placements: Iterable[Placement]) -> None:
        placements = list(placements)
        found = parallel_map(self._difference, placements, self._progress, "Comparing variants")
        self._known.update(zip((each[:2] for each in placements), found, strict=True))

    def confirmed(self) -> dict[tuple[int, int], Difference]:
        return {pair: found for pair, found in self._known.items() if found}

    def between(self, first: int, other: int) -> tuple[Difference | None, tuple[str, ...]]:
        """Also what `other` has had done to it, if `first` is the original."""
        self._progress.check()
        if (first, other) not in self._known and (other, first) not in self._known:
            for each in place(self._greys, np.array([[first, other]]), Progress()):
                self._known[each[:2]] = self._difference(each)
        if found := self._known.get((first, other)):
            return found, found.inner_changes
        found = self._known.get((other, first))
        return found, found.outer_changes if found else ()

    def _difference(self, placement: Placement) -> Difference | None:
        key = self._digests[placement.outer] + self._digests[placement.inner] + placement.warp.round(4).tobytes().hex()
        if stored := self._cache.get(DIFFERENCES, key):
            parts = json.loads(stored)
            return Difference(tuple(parts[0]), tuple(parts[1]), *parts[2:]) if parts else None
        with suppress(UserError):  # a file has gone
            found = difference(self._pixels(placement.outer), self._pixels(placement.inner), placement.warp)
            self._cache.put(DIFFERENCES, key, json.dumps(found and astuple(found), default=np.generic.item).encode())
            return found
        return None


def _packed(placement: Placement | None, first: int) -> bytes:
    if placement is None:
        return b""
    return np.array([placement.outer == first, placement.fit, placement.closeness, *placement.warp.flat]).tobytes()


def _unpacked(value: bytes, pair: list[int]) -> Placement:
    numbers = np.frombuffer(value)
    outer, inner = pair if numbers[0] else pair[::-1]
    return Placement(outer, inner, numbers[3:].reshape(3, 3), numbers[1], numbers[2])


def _proposer(analysis: "Analysis | None") -> str:
    return next((name for name in PROPOSERS if analysis and name in analysis.sources), "")


def _by_source(analysis: "Analysis | None", keepers: Indices) -> Pairs:
    if not analysis or not (name := _proposer(analysis)):
        return np.zeros((0, 2), np.int32)
    lists = analysis.neighbours(name, depth=8 * PROPOSED)
    others = (lists >= 0) & (keepers[lists] != keepers[:, None])  # its own copies would crowd the rest out
    others &= others.cumsum(axis=1) <= PROPOSED
    others[:, 0] = True
    pairs, least = pairs_of(np.where(others, lists, -1)), PROPOSERS[name]
    return pairs if least is None else pairs[cosines(analysis.view(name), pairs) >= least]


def _alike(
    successive: Pairs, times: np.ndarray, placements: list[Placement], analysis: "Analysis | None"
) -> list[tuple[int, int]]:
    """Those of the pairs taken moments apart that line up, or that show the same subject however it moved."""
    lined_up = {tuple(sorted(each[:2])) for each in placements if each.fit >= bursts.LEAST_FIT}
    same_subject = np.zeros(len(successive), bool)
    if analysis and "subject" in analysis.sources and len(successive):
        pauses = np.abs(np.diff(times[successive]))[:, 0]
        least = np.interp(pauses, (1, bursts.LONGEST_PAUSE), bursts.LEAST_COSINES)
        same_subject = cosines(analysis.view("subject"), successive) >= least
    pairs = map(tuple, successive.tolist())
    return [pair for pair, same in zip(pairs, same_subject, strict=True) if same or pair in lined_up]


def _bursts(
    collection: Collection, judge: _Judge, times: np.ndarray, alike: list[tuple[int, int]]
) -> tuple[list[list[int]], set[tuple[int, int]]]:
    """The bursts, and the confirmed pairs that are two exposures."""
    pictures, confirmed = collection.pictures, judge.confirmed()

    def could_be_frames(one: int, other: int, found: Difference | None) -> bool:
        sizes = {(pictures[image].width, pictures[image].height) for image in (one, other)}
        if found is None or len(sizes) > 1 or abs(times[one] - times[other]) > bursts.LONGEST_PAUSE:
            return False
        return found.overlap > 0.7 and not REFRAMINGS & {*found.inner_changes, *found.outer_changes}

    # An edit keeps its original's time, so only a later time or a moved camera or subject proves a second exposure.
    apart = {
        pair
        for pair, found in confirmed.items()
        if not found.same or (could_be_frames(*pair, found) and (found.shifted or abs(np.diff(times[[*pair]])) > 0))
    }
    timed, proofs = [], {image for pair in apart for image in pair}
    for pair in alike:
        found = confirmed.get(pair) or confirmed.get(pair[::-1])
        if found and found.same and REFRAMINGS & {*found.inner_changes, *found.outer_changes}:
            continue
        if times[pair[0]] != times[pair[1]] or not found:
            proofs.update(pair)
            timed.append(pair)
        elif could_be_frames(*pair, found):
            timed.append(pair)
    sets = [each.tolist() for each in components(timed, len(pictures)) if proofs.intersection(each.tolist())]

    near = partners(
        pair for pair, found in confirmed.items() if np.isnan(times[[*pair]]).all() and could_be_frames(*pair, found)
    )
    ranked = sorted(near, key=lambda image: (-len(near[image]), image))
    for members in around_leaders(ranked, near, lambda one, two: could_be_frames(one, two, judge.between(one, two)[0])):
        if any((one, other) in apart and other in members for one in members for other in near[one]):
            sets.append(members)
    return sets, apart


def _variants(
    collection: Collection, judge: _Judge, frames: list[list[int]], apart: set[tuple[int, int]]
) -> tuple[list[list[int]], dict[int, str]]:
    burst_of = {image: number for number, members in enumerate(frames) for image in members}

    def is_variant(one: int, other: int) -> bool:
        if burst_of.get(one, -1) == burst_of.get(other, -2) or {(one, other), (other, one)} & apart:
            return False
        found = judge.between(one, other)[0]
        return bool(found and found.same)

    edits = {pair: found for pair, found in judge.confirmed().items() if is_variant(*pair)}
    derived = Counter(pair[found.derived] for pair, found in edits.items() if found.derived is not None)
    near, pictures = partners(edits), collection.pictures

    def likeliest_original(image: int) -> tuple[object, ...]:
        picture = pictures[image]
        distance = np.mean([len(judge.between(image, other)[1]) for other in near[image]])  # two edits differ twice
        return derived[image] / len(near[image]), distance, -picture.width * picture.height, len(picture.file), image

    sets = list(around_leaders(sorted(near, key=likeliest_original), near, is_variant))
    changes = {
        other: ", ".join(judge.between(first, other)[1]) or "slightly changed"
        for first, *others in sets
        for other in others
    }
    return sets, changes


def _ordered(sets: list[list[int]]) -> list[Indices]:
    return [np.array(images, np.int32) for images in sorted(sets, key=lambda images: (-len(images), images[0]))]
