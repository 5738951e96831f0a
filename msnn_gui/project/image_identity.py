"""Which image is which, across copies, renames, retouching and restarts."""

import heapq
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from json.encoder import encode_basestring_ascii as quoted
from pathlib import Path
from typing import Protocol

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Picture
from msnn_gui.progress import spans

LANDMARKS = 32
MOST_COMPARED = 2500  # pairs of names, among files of one content
MOST_STRANGERS = 100  # other photos under old names, before the rest of a changed folder are taken for others too

Entry = tuple[str, str]  # a file, and the digest of its bytes


class Scanned(Protocol):
    @property
    def folder(self) -> Path: ...
    @property
    def pictures(self) -> Sequence[Picture]: ...


@dataclass(frozen=True, eq=False)
class Listing:
    """All the images that a folder had at some time, then those that had been there before."""

    folder: Path
    entries: Sequence[Entry]
    present: int


def landmarks_of(digests: Iterable[str]) -> list[str]:
    """The lowest digests are a random sample that hardly changes when files come and go."""
    return heapq.nsmallest(LANDMARKS, set(digests))


def as_json(entries: Sequence[Entry]) -> bytes:
    """A list with a line for each. It is made in pieces, so that the window's thread gets its turns."""
    pieces = (
        ",\n".join([f"[{quoted(file)}, {quoted(digest)}]" for file, digest in entries[start:stop]]).encode()
        for start, stop in spans(len(entries), 10_000)
    )
    return b"".join([b"[\n", b",\n".join(pieces), b"]"])


class Roster:
    """Numbers every image that a project knows: the collection's own first, then files that are missing for now."""

    def __init__(self, collection: Scanned, cache: Cache | None = None) -> None:
        self.folder = collection.folder.resolve()
        self.present = len(collection.pictures)
        self.entries: list[Entry] = [(picture.file, picture.digest) for picture in collection.pictures]
        self._pictures, self._cache = collection.pictures, cache

    # An unchanged folder needs none of these three.
    @cached_property
    def _numbers(self) -> dict[Entry, int]:
        return {entry: index for index, entry in enumerate(self.entries)}

    @cached_property
    def _by_file(self) -> dict[str, int]:
        return {picture.file: index for index, picture in enumerate(self._pictures)}

    @cached_property
    def by_digest(self) -> dict[str, list[int]]:
        twins: dict[str, list[int]] = {}
        for index, picture in enumerate(self._pictures):
            twins.setdefault(picture.digest, []).append(index)
        return twins

    @cached_property
    def _digests(self) -> set[str]:
        return {picture.digest for picture in self._pictures}

    @cached_property
    def landmarks(self) -> list[str]:
        return landmarks_of(self._digests)

    @property
    def listing(self) -> Listing:
        return Listing(self.folder, self.entries[:], self.present)

    def share_present(self, digests: Sequence[str]) -> float:
        return sum(digest in self._digests for digest in digests) / max(len(digests), 1)

    @cached_property
    def present_as_json(self) -> bytes:
        """Encoded once for all saves."""
        return as_json(self.entries[: self.present])

    def match(self, earlier: Listing, unwanted: Collection[int] = ()) -> Indices:
        """For each earlier entry, the image that it is now, or -1.

        A file is found by name and content, else by content (renamed), else by name and look (retouched). Among
        identical files that nothing else tells apart, those that are `unwanted` are taken to be the ones deleted.
        """
        entries = self._as_seen_from_here(earlier)
        if len(entries) == self.present and all(old == new for old, new in zip(entries, self.entries, strict=False)):
            return np.arange(self.present, dtype=np.int32)
        table = np.full(len(entries), -1, np.int32)
        taken = np.zeros(self.present, bool)
        waiting: dict[str, list[int]] = {}
        for position, entry in enumerate(entries):
            index = self._numbers.get(entry, self.present)
            if index < self.present and not taken[index]:
                table[position], taken[index] = index, True
            else:
                waiting.setdefault(entry[1], []).append(position)
        for digest, positions in waiting.items():
            twins = self.by_digest.get(digest, [])
            free = [index for index in twins if not taken[index]]
            recent = [position for position in positions if position < earlier.present]
            # A new file beside its twin is a copy of that, and not the return of a file that went long ago.
            positions = recent if recent or len(free) < len(twins) else positions
            for position, index in self._paired(entries, positions, free, unwanted):
                table[position], taken[index] = index, True
        mostly_same = 2 * int(taken.sum()) >= max(earlier.present, 1)
        namesakes = [(at, self._by_file.get(entries[at][0], -1)) for at in np.flatnonzero(table < 0).tolist()]
        namesakes = [(at, index) for at, index in namesakes if index >= 0 and not taken[index]]
        hopeful = mostly_same
        for count, (position, index) in enumerate(sorted(namesakes, key=lambda pair: self.entries[pair[1]][1])):
            if not hopeful and count == MOST_STRANGERS:
                break
            if not taken[index] and self._is_retouched(entries[position][1], self._pictures[index], mostly_same):
                table[position], taken[index], hopeful = index, True, True
        return table

    def with_missing(self, earlier: Listing, table: Indices) -> Indices:
        """The table from `match`, with numbers for the entries that it did not find."""
        entries, table = self._as_seen_from_here(earlier), table.copy()
        for position in np.flatnonzero(table < 0).tolist():
            table[position] = self._numbers.setdefault(entries[position], len(self.entries))
            if table[position] == len(self.entries):
                self.entries.append(entries[position])
        return table

    def _as_seen_from_here(self, earlier: Listing) -> Sequence[Entry]:
        if earlier.folder != self.folder and earlier.folder.is_relative_to(self.folder):
            prefix = earlier.folder.relative_to(self.folder).as_posix()
            return [(f"{prefix}/{file}", digest) for file, digest in earlier.entries]
        if earlier.folder != self.folder and self.folder.is_relative_to(earlier.folder):
            prefix = f"{self.folder.relative_to(earlier.folder).as_posix()}/"
            return [(f[len(prefix) :] if f.startswith(prefix) else f"../{f}", d) for f, d in earlier.entries]
        return earlier.entries

    def _paired(
        self, entries: Sequence[Entry], positions: list[int], free: list[int], unwanted: Collection[int]
    ) -> Iterable[tuple[int, int]]:
        """Old and new files of one content, those whose paths end alike first."""
        positions = sorted(positions, key=lambda position: position in unwanted)
        if not 1 < len(positions) * len(free) <= MOST_COMPARED:
            return zip(positions, free, strict=False)

        def shared_parts(pair: tuple[int, int]) -> int:
            paths = entries[pair[0]][0], self.entries[pair[1]][0]
            return len(os.path.commonprefix([path.split("/")[::-1] for path in paths]))

        pairs: dict[int, int] = {}
        for position, index in sorted(((p, i) for p in positions for i in free), key=shared_parts, reverse=True):
            if position not in pairs and index not in pairs.values():
                pairs[position] = index
        return pairs.items()

    def _is_retouched(self, digest: str, now: Picture, if_unknown: bool) -> bool:
        """Whether the file shows the same photo as before. Cameras reuse names, so the name alone is not enough."""
        from msnn_gui.collection.images.thumbnails import KIND
        from msnn_gui.project.retouching import same_photo

        self._cache = self._cache or Cache()
        before, after = self._cache.get_many(KIND, [digest, now.digest])
        return same_photo(before, after) if before and after else if_unknown


def renumbering(old: Scanned, new: Scanned, cache: Cache | None = None) -> Indices:
    """For each image of `old`, its index in `new`, or -1."""
    entries = [(picture.file, picture.digest) for picture in old.pictures]
    return Roster(new, cache).match(Listing(old.folder.resolve(), entries, len(entries)))
