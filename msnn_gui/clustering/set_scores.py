"""How well any sets of items hold together under each source."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.significance import Doubles, significance
from msnn_gui.compiled import kernel
from msnn_gui.progress import parallel_map

MOST_LISTS_READ = 256  # of one set under one source; a larger set is judged from a sample of about this many
WORTH_THREADS = 5000  # members in all


@dataclass(frozen=True, eq=False)
class SetScores:
    """Sets × sources."""

    significances: Doubles  # SI
    hits: Doubles
    draws: Doubles
    expected: Doubles  # hits by chance

    @property
    def cohesions(self) -> Doubles:
        """SR."""
        return (self.hits - self.expected) / np.maximum(self.draws - self.expected, 1e-9)


class SetScorer:
    """Reads each member's list as deep as the set is large, or as deep as the list goes."""

    def __init__(self, lists: Sequence[Indices]) -> None:
        self._lists = lists
        self._present = [one[:, 1] >= 0 for one in lists]

    def __call__(self, sets: Sequence[Indices]) -> SetScores:
        starts = np.cumsum([0, *map(len, sets)])
        members = np.concatenate([np.zeros(0, np.int32), *sets], dtype=np.int32)
        counts = np.zeros((len(self._lists), 4, len(sets)))

        def count(source: int) -> None:
            _count(self._lists[source], self._present[source], starts, members, counts[source])

        list((parallel_map if len(members) > WORTH_THREADS else map)(count, range(len(counts))))
        return SetScores(*np.ascontiguousarray(counts.transpose(1, 2, 0)))


@kernel
def _count(
    lists: Indices, present: NDArray[np.bool_], starts: NDArray[np.int64], members: Indices, result: Doubles
) -> None:
    inside = np.zeros(len(lists) + 1, dtype=np.uint8)  # offset by one, for the padding
    population = float(present.sum())
    for number in range(len(starts) - 1):
        chosen = members[starts[number] : starts[number + 1]]
        heard = read = hits = draws = 0
        for member in chosen:
            inside[member + 1] = 1
            heard += present[member]
        for member in chosen:
            scattered = (np.int64(member) * 0x9E3779B1) & 0xFFFFFFFF
            if present[member] and scattered * heard < MOST_LISTS_READ << 32:
                read += 1
                neighbours = lists[member]
                for rank in range(np.uint64(1), np.uint64(min(heard, len(neighbours)))):
                    draws += neighbours[rank] >= 0
                    hits += inside[np.uint64(neighbours[rank] + 1)]
        for member in chosen:
            inside[member + 1] = 0
        if read:
            all_hits, all_draws = hits * heard / read, draws * heard / read
            result[0, number] = significance(all_hits, all_draws, float(heard), float(heard), population)
            result[1, number], result[2, number] = all_hits, all_draws
            result[3, number] = all_draws * (heard - 1) / max(population - 1, 1)
