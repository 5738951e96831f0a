"""Terms about tags and stars, and about what is suggested."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress
from msnn_gui.project.edits import STARS, united
from msnn_gui.project.tags.paths import in_order, is_within, parent_of, title_of
from msnn_gui.project.tags.stars import MOST_STARS, stars_of
from msnn_gui.workspace.filter import Ranking, Term

if TYPE_CHECKING:
    from msnn_gui.workspace.result import Result

QUESTIONS = 8


@dataclass(frozen=True)
class Tagged(Term):
    """The images with a tag, or one below it. With `lacking`, the others. The path "" stands for any tag."""

    path: str
    lacking: bool = False

    @property
    def title(self) -> str:
        name = f" {title_of(self.path)}" if self.path else ""
        return f"Not tagged{name}" if self.lacking else f"Tagged{name}"

    @property
    def slot(self) -> object:
        return Tagged, self.path

    def inputs(self, result: "Result") -> tuple[Any, ...]:
        return result.collection, result.edits.tags

    def select(self, result: "Result", progress: Progress) -> Indices:
        images = united(*(tag.images for path, tag in result.edits.tags.items() if is_within(path, self.path)))
        return np.delete(np.arange(len(result.collection.pictures), dtype=np.int32), images) if self.lacking else images


@dataclass(frozen=True)
class Starred(Term):
    least: int

    @property
    def title(self) -> str:
        return "★" * self.least + " or more" * (self.least < MOST_STARS)

    def inputs(self, result: "Result") -> tuple[Any, ...]:
        return result.collection, result.edits.notes.get(STARS)

    def select(self, result: "Result", progress: Progress) -> Indices:
        return np.flatnonzero(stars_of(result.collection, result.edits) >= self.least).astype(np.int32)


class _Learning(Term):
    @property
    def slot(self) -> object:
        return "ranking"

    def inputs(self, result: "Result") -> tuple[Any, ...] | None:
        return (result.analysis, result.edits.tags, result.edits.removed.tobytes()) if result.analysis else None


@dataclass(frozen=True)
class Suggested(_Learning):
    """The suggestions for a tag and those below it, or for all. The ranking's detail has them by path."""

    path: str = ""

    @property
    def title(self) -> str:
        return f"Suggested for {title_of(self.path)}" if self.path else "Suggestions"

    def select(self, result: "Result", progress: Progress) -> Ranking:
        from msnn_gui.project.tags.suggestions import suggester_of

        assert result.analysis
        paths = [path for path in in_order(result.edits.tags) if is_within(path, self.path)]
        found = suggester_of(result.analysis, progress).suggest(result.edits, progress, [*map(parent_of, paths)])
        wanted = {path: found[path] for path in paths if path in found}
        return Ranking(united(*(each.images for each in wanted.values())), wanted)


@dataclass(frozen=True)
class Questions(_Learning):
    """The images whose tags under `parent` would teach the most. The ranking's detail has a guess for each."""

    parent: str = ""

    @property
    def title(self) -> str:
        return f"Questions about {title_of(self.parent)}" if self.parent else "Questions"

    def select(self, result: "Result", progress: Progress) -> Ranking:
        from msnn_gui.project.tags.suggestions import suggester_of

        assert result.analysis
        suggester = suggester_of(result.analysis, progress)
        images, guesses = suggester.questions(result.edits, self.parent, QUESTIONS, progress)
        return Ranking(images, dict(zip(images.tolist(), guesses, strict=True)))
