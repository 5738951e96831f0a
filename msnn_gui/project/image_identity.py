"""Which image is which, across renames, retouching and restarts."""

import heapq
import json
from collections.abc import Sequence

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.model import Collection
from msnn_gui.project.edits import united

LANDMARKS = 32


class Roster:
    """Numbers every image that edits mention: the collection's own first, then files that are missing for now."""

    def __init__(self, collection: Collection) -> None:
        self.folder = collection.folder.resolve()
        self.present = len(collection.pictures)
        self._pictures = collection.pictures
        self._by_file = {picture.file: index for index, picture in enumerate(self._pictures)}
        self._by_digest: dict[str, list[int]] = {}
        for index, picture in enumerate(self._pictures):
            self._by_digest.setdefault(picture.digest, []).append(index)
        self._missing: dict[tuple[str, str], int] = {}
        self._json = np.array([json.dumps([picture.file, picture.digest]) for picture in self._pictures], object)
        # The lowest digests are a random sample that hardly changes when files come and go.
        self.landmarks = heapq.nsmallest(LANDMARKS, self._by_digest)

    def share_present(self, digests: Sequence[str]) -> float:
        return sum(digest in self._by_digest for digest in digests) / max(len(digests), 1)

    def as_json(self, images: Indices) -> str:
        """A list of `[file, digest]` pairs."""
        return "[" + ",\n  ".join(self._json[images].tolist()) + "]"

    def locate(self, lists: Sequence[Sequence[Sequence[str]]]) -> list[Indices]:
        """Find `[file, digest]` pairs by both, else by content (renamed), else by name (retouched)."""
        waiting = dict.fromkeys((file, digest) for pairs in lists for file, digest in pairs)
        located: dict[tuple[str, str], int] = {}
        taken: set[int] = set()
        for candidates in (self._unchanged, self._renamed, self._retouched):
            for pair in list(waiting):
                index = next((index for index in candidates(*pair) if index not in taken), None)
                if index is not None:
                    located[pair] = index
                    taken.add(index)
                    del waiting[pair]
        newly_missing = [pair for pair in waiting if pair not in self._missing]
        self._missing |= {pair: len(self._json) + offset for offset, pair in enumerate(newly_missing)}
        self._json = np.concatenate([self._json, np.array([json.dumps(pair) for pair in newly_missing], object)])
        located |= {pair: self._missing[pair] for pair in waiting}
        return [united(np.array([located[file, digest] for file, digest in pairs], np.int32)) for pairs in lists]

    def renumbering(self, earlier: "Roster", images: Indices) -> Indices:
        """A table from an earlier roster's numbers to this one's, filled in for `images`."""
        table, images = np.zeros(len(earlier._json), np.int32), np.unique(images)
        table[images] = self.locate([json.loads(earlier.as_json(images))])[0]
        return table

    def _unchanged(self, file: str, digest: str) -> list[int]:
        return [index for index in self._retouched(file, digest) if self._pictures[index].digest == digest]

    def _renamed(self, file: str, digest: str) -> list[int]:
        return self._by_digest.get(digest, [])

    def _retouched(self, file: str, digest: str) -> list[int]:
        return [self._by_file[file]] if file in self._by_file else []
