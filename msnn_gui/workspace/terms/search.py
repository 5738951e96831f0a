"""Terms that rank the images by a description, or by likeness to others."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress
from msnn_gui.project.edits import NO_IMAGES, united
from msnn_gui.workspace.filter import Ranking, Term, carried

if TYPE_CHECKING:
    from msnn_gui.explore.search import Found, Searcher
    from msnn_gui.pipeline import Analysis
    from msnn_gui.workspace.result import Result

FIRST_EXTRA = 40


@lru_cache(maxsize=1)
def searcher_of(analysis: "Analysis") -> "Searcher":
    from msnn_gui.explore.search import Searcher

    return Searcher(analysis)


@dataclass(frozen=True, eq=False)
class Finding(Term):
    """Its ranking has the relevant images and `extra` more. The ranking's detail is the `Found`."""

    more: tuple[int, ...] = field(default=(), kw_only=True)  # images that were meant
    less: tuple[int, ...] = field(default=(), kw_only=True)
    extra: int = field(default=0, kw_only=True)

    @property
    def slot(self) -> object:
        return "ranking"

    def inputs(self, result: "Result") -> tuple[Any, ...] | None:
        return (result.analysis,) if result.analysis else None

    def find(self, searcher: "Searcher", result: "Result", progress: Progress) -> "Found":
        raise NotImplementedError

    def select(self, result: "Result", progress: Progress) -> Ranking:
        assert result.analysis
        progress.report("Searching")
        found = self.find(searcher_of(result.analysis), result, progress)
        return Ranking(found.best(len(found.images) + self.extra), found)

    def extended(self) -> Self:
        return replace(self, extra=2 * self.extra + FIRST_EXTRA)

    def refined(self, images: Indices, wanted: bool) -> Self:
        marked = images.tolist()
        more, less = ([image for image in each if image not in set(marked)] for each in (self.more, self.less))
        (more if wanted else less).extend(marked)
        return replace(self, more=tuple(more), less=tuple(less))

    def renumbered(self, table: Indices) -> Self:
        more, less = (tuple(carried(np.array(each, np.int32), table).tolist()) for each in (self.more, self.less))
        return replace(self, more=more, less=less)


@dataclass(frozen=True)
class Search(Finding):
    query: str

    @property
    def title(self) -> str:
        return f"“{self.query}”"

    def inputs(self, result: "Result") -> tuple[Any, ...] | None:
        return (result.analysis, self._named(result).tobytes()) if result.analysis else None

    def find(self, searcher: "Searcher", result: "Result", progress: Progress) -> "Found":
        found = searcher.text(self.query, progress, self.more, self.less)
        named = self._named(result)
        return found.led_by(named[np.isfinite(found.scores[named])])

    def _named(self, result: "Result") -> Indices:
        """The images of the clusters and tags that the person has named with these words."""
        from msnn_gui.explore.search import is_named

        groups = result.arrangement.groups if result.arrangement else ()
        typed = {kept.name for kept in result.edits.kept}
        named = [(group.name, group.members) for group in groups if group.name in typed]
        named += [(path, tag.images) for path, tag in result.edits.tags.items()]
        return united(NO_IMAGES, *(images for name, images in named if is_named(name, self.query)))


@dataclass(frozen=True, eq=False)
class Similar(Finding):
    images: Indices
    sources: tuple[str, ...] | None = None

    @property
    def title(self) -> str:
        return "Like the selected image" if len(self.images) == 1 else f"Like {len(self.images):,} selected images"

    def find(self, searcher: "Searcher", result: "Result", progress: Progress) -> "Found":
        examples = united(self.images, np.array(self.more, np.int32))
        return searcher.similar(examples[~np.isin(examples, self.less)], self.sources, self.less)

    def renumbered(self, table: Indices) -> Self:
        return replace(super().renumbered(table), images=carried(self.images, table))


@dataclass(frozen=True)
class LikeFile(Finding):
    path: Path
    sources: tuple[str, ...] | None = None

    @property
    def title(self) -> str:
        return f"Like {self.path.name}"

    def find(self, searcher: "Searcher", result: "Result", progress: Progress) -> "Found":
        return searcher.like_file(self.path, progress, self.sources, self.more, self.less)


def search(result: "Result", query: str, limit: int | None, progress: Progress) -> list[tuple[str, float]]:
    """The files that pass the filter and their scores, best first: the relevant ones, or else the best `limit`."""
    found = Search(query).select(result, progress).detail
    found = found.among(result.matches.images) if result.matches else found
    images = found.images if limit is None else found.best(limit)
    return [(result.collection.pictures[image].file, round(float(found.scores[image]), 4)) for image in images]
