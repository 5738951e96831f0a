"""Terms about clusters, and about images that the person picked."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Focus, Group
from msnn_gui.project.edits import united
from msnn_gui.sources.catalogue import MODALITIES
from msnn_gui.workspace.filter import Ranking, Term, carried

if TYPE_CHECKING:
    from msnn_gui.workspace.result import Result


@dataclass(frozen=True)
class HeldBy(Term):
    """The clusters that a modality holds together."""

    modality: str

    @property
    def title(self) -> str:
        return f"Held together by {MODALITIES[self.modality].title}"

    def inputs(self, result: "Result") -> tuple[Any, ...] | None:
        return (result.arrangement,) if result.arrangement else None

    def select(self, result: "Result", progress: Progress) -> Indices:
        assert result.arrangement
        return united(*(group.members for group in result.arrangement.groups if self.keeps(group)))

    def keeps(self, group: Group) -> bool:
        return self.modality in group.modalities


@dataclass(frozen=True, eq=False)
class Listed(Term):
    """Some images, listed in this order under a title."""

    name: str
    images: Indices

    @property
    def title(self) -> str:
        return self.name

    @property
    def slot(self) -> object:
        return "ranking"

    def select(self, result: "Result", progress: Progress) -> Ranking:
        return Ranking(self.images)

    def renumbered(self, table: Indices) -> Self:
        return replace(self, images=carried(self.images, table))


@dataclass(frozen=True, eq=False)
class Inside(Term):
    """Some images, clustered on their own, with controls of their own."""

    name: str
    focus: Focus
    theta: float | None = None
    k_min: int | None = None
    k_max: int | None = None

    @property
    def title(self) -> str:
        return f"Inside {self.name}"

    def select(self, result: "Result", progress: Progress) -> Indices:
        return self.focus.images

    def renumbered(self, table: Indices) -> Self:
        return replace(self, focus=replace(self.focus, images=carried(self.focus.images, table)))
