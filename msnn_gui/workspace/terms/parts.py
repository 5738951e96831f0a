"""The term for images that have some parts and lack others."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress
from msnn_gui.workspace.filter import Term, carried

if TYPE_CHECKING:
    from msnn_gui.explore.parts.asking import Question
    from msnn_gui.explore.parts.folding import Parts
    from msnn_gui.workspace.result import Result


@dataclass(frozen=True, eq=False)
class WithParts(Term):
    question: "Question"
    images: Indices  # best first

    @classmethod
    def asking(cls, text: str, parts: "Parts") -> "WithParts":
        """Such as "horse + water". An unknown word raises `UserError`."""
        from msnn_gui.explore.parts.asking import answer, read_question

        question = read_question(text, parts)
        return cls(question, answer(question, parts))

    @property
    def title(self) -> str:
        return f"Parts: {self.question}"

    def select(self, result: "Result", progress: Progress) -> Indices:
        return self.images

    def renumbered(self, table: Indices) -> Self:
        return replace(self, images=carried(self.images, table))
