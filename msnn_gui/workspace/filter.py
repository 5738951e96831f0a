"""The one filter: terms that each keep some of the images, and what they keep together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress

if TYPE_CHECKING:
    from msnn_gui.project.arrangement import Group
    from msnn_gui.workspace.result import Result

Kind = TypeVar("Kind", bound="Term")


@dataclass(frozen=True, eq=False)
class Ranking:
    """Images in an order of their own, which the window lists instead of the clusters."""

    images: Indices  # best first
    detail: Any = None  # for whoever presents them


class Term:
    """Subclasses are frozen dataclasses; those that hold arrays have `eq=False`."""

    @property
    def title(self) -> str:
        """As on its pill."""
        raise NotImplementedError

    @property
    def slot(self) -> object:
        """A new term replaces the one in the same slot. Terms that rank share the slot "ranking"."""
        return type(self)

    def inputs(self, result: "Result") -> tuple[Any, ...] | None:
        """All that `select` depends on, or None while that is not ready."""
        return (result.collection,)

    def select(self, result: "Result", progress: Progress) -> Indices | Ranking:
        """Runs in a worker."""
        raise NotImplementedError

    def keeps(self, group: "Group") -> bool:
        """Whether a cluster is listed at all."""
        return True

    def renumbered(self, table: Indices) -> Self:
        """After the folder was read again: `table` has each image's new index, or -1."""
        return self


def carried(images: Indices, table: Indices) -> Indices:
    """The images that are still there, under their new indices."""
    moved = table[images]
    return moved[moved >= 0]


@dataclass(frozen=True)
class Filter:
    terms: tuple[Term, ...] = ()

    def __iter__(self) -> Iterator[Term]:
        return iter(self.terms)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def find(self, kind: type[Kind]) -> Kind | None:
        return next((term for term in self.terms if isinstance(term, kind)), None)

    def with_term(self, term: Term) -> "Filter":
        if any(other.slot == term.slot for other in self.terms):
            return Filter(tuple(term if other.slot == term.slot else other for other in self.terms))
        return Filter((*self.terms, term))

    def without(self, *slots: object) -> "Filter":
        return Filter(tuple(term for term in self.terms if term.slot not in slots))


@dataclass(frozen=True, eq=False)
class Matches:
    """The images that pass a filter."""

    filter: Filter
    count: int  # of all the images
    selected: Mapping[Term, Indices | Ranking]
    mask: NDArray[np.bool_]
    images: Indices  # in the order of the term that ranks, if there is one
    ranked_by: Term | None

    @classmethod
    def of(cls, selected: Mapping[Term, Indices | Ranking], count: int) -> "Matches":
        mask = np.ones(count, bool)
        order, ranked_by = np.arange(count, dtype=np.int32), None
        for term, found in selected.items():
            if isinstance(found, Ranking):
                order, ranked_by, found = found.images, term, found.images
            kept = np.zeros(count, bool)
            kept[found] = True
            mask &= kept
        return cls(Filter(tuple(selected)), count, selected, mask, order[mask[order]], ranked_by)

    @property
    def ranking(self) -> Ranking | None:
        found = self.selected[self.ranked_by] if self.ranked_by else None
        return found if isinstance(found, Ranking) else None

    def among(self, images: Indices) -> Indices:
        """Those that pass, in their order."""
        return images[self.mask[images]]

    def without(self, *slots: object) -> "Matches":
        """What would pass without some terms, such as for the counts beside a field's other values."""
        return Matches.of({term: self.selected[term] for term in self.filter.without(*slots)}, self.count)
