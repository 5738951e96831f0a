"""Terms about the images' fields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.fields.table import TOP_FOLDER, Field, Mask, Value
from msnn_gui.progress import Progress
from msnn_gui.workspace.filter import Term

if TYPE_CHECKING:
    from msnn_gui.workspace.result import Result


@dataclass(frozen=True)
class Where(Term):
    condition: str  # FIELD=VALUE or FIELD=LOW..HIGH

    @property
    def title(self) -> str:
        return self.condition

    @property
    def slot(self) -> object:
        return self

    def inputs(self, result: "Result") -> tuple[Any, ...] | None:
        return (result.fields,)

    def select(self, result: "Result", progress: Progress) -> Indices:
        return np.flatnonzero(result.fields.where(self.condition)).astype(np.int32)


@dataclass(frozen=True)
class FieldTerm(Term):
    """The one choice made for a field. It keeps nothing if the field has gone."""

    field: str
    words: str

    @property
    def title(self) -> str:
        return f"{self.field}: {self.words}"

    @property
    def slot(self) -> object:
        return slot_of(self.field)

    def inputs(self, result: "Result") -> tuple[Any, ...] | None:
        return (result.fields,)

    def select(self, result: "Result", progress: Progress) -> Indices:
        fields = result.fields
        return np.flatnonzero(self.mask(fields[self.field]) if self.field in fields else []).astype(np.int32)

    def mask(self, field: Field) -> Mask:
        raise NotImplementedError


@dataclass(frozen=True)
class HasValue(FieldTerm):
    values: tuple[Value, ...]  # any of them

    @classmethod
    def of(cls, field: Field, values: Sequence[Value]) -> "HasValue":
        words = [str(value or TOP_FOLDER) for value in values]
        return cls(field.name, " or ".join(words) if len(words) < 3 else f"{len(words)} values", tuple(values))

    def mask(self, field: Field) -> Mask:
        return field.having(self.values)


@dataclass(frozen=True)
class InRange(FieldTerm):
    low: float
    high: float

    @classmethod
    def of(cls, field: Field, low: float, high: float) -> "InRange":
        return cls(field.name, field.range_in_words(low, high), float(low), float(high))

    def mask(self, field: Field) -> Mask:
        return field.between(self.low, self.high) if field.is_ordered else field.having([])


@dataclass(frozen=True)
class NewImages(Term):
    @property
    def title(self) -> str:
        return "New since last time"

    def inputs(self, result: "Result") -> tuple[Any, ...] | None:
        return result.collection, result.project

    def select(self, result: "Result", progress: Progress) -> Indices:
        return result.project.new_images if result.project else np.zeros(0, np.int32)


def slot_of(field: str) -> object:
    return "field", field
