"""Terms that rank the images by words, or by likeness to others."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress
from msnn_gui.project.edits import united
from msnn_gui.workspace.filter import Ranking, Term, carried

if TYPE_CHECKING:
    from msnn_gui.explore.search import Searcher
    from msnn_gui.pipeline import Analysis
    from msnn_gui.workspace.result import Result


@lru_cache(maxsize=1)
def searcher_of(analysis: "Analysis") -> "Searcher":
    from msnn_gui.explore.search import Searcher

    return Searcher(analysis)


class _Finding(Term):
    @property
    def slot(self) -> object:
        return "ranking"

    def inputs(self, result: "Result") -> tuple[Any, ...] | None:
        return (result.analysis,) if result.analysis else None


@dataclass(frozen=True)
class Search(_Finding):
    query: str

    @property
    def title(self) -> str:
        return f"“{self.query}”"

    def select(self, result: "Result", progress: Progress) -> Ranking:
        from msnn_gui.explore.search import is_named

        assert result.analysis
        progress.report("Searching")
        groups = result.arrangement.groups if result.arrangement else ()
        named = (group.members for group in groups if group.edited and is_named(group.name, self.query))
        return Ranking(united(*named, searcher_of(result.analysis).text(self.query, progress).images))


@dataclass(frozen=True, eq=False)
class Similar(_Finding):
    images: Indices
    sources: tuple[str, ...] | None = None

    @property
    def title(self) -> str:
        return "Like the selected image" if len(self.images) == 1 else f"Like {len(self.images):,} selected images"

    def select(self, result: "Result", progress: Progress) -> Ranking:
        assert result.analysis
        return Ranking(searcher_of(result.analysis).similar(self.images, self.sources).images)

    def renumbered(self, table: Indices) -> Self:
        return replace(self, images=carried(self.images, table))


@dataclass(frozen=True)
class LikeFile(_Finding):
    path: Path
    sources: tuple[str, ...] | None = None

    @property
    def title(self) -> str:
        return f"Like {self.path.name}"

    def select(self, result: "Result", progress: Progress) -> Ranking:
        assert result.analysis
        return Ranking(searcher_of(result.analysis).like_file(self.path, progress, self.sources).images)
