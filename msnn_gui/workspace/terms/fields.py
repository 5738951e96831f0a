"""Terms about the images' fields."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.clustering.result import Indices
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

    def select(self, result: "Result", progress: Progress) -> Indices:
        return np.flatnonzero(result.collection.fields.where(self.condition)).astype(np.int32)
