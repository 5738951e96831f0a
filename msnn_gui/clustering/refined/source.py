"""A source as the refined method takes it."""

from dataclasses import dataclass, field
from typing import Literal

from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats, View

Role = Literal["any", "content", "appearance", "description", "time", "place", "category"]


@dataclass(frozen=True, eq=False)
class Hints:
    """What is known about a source before seeing it. All of it is optional.

    "content" and "appearance" are measured on the item itself, so they cannot belong to another item, as a
    "description" can. "time" is in hours, and "place" in kilometres. A "category" has a sparse column for each value.
    """

    weight: float = 1.0
    modality: str = ""  # sources of one modality read the same thing; without a name, a source is its own
    role: Role = "any"
    related: float | None = None  # the cosine that only related items reach


@dataclass(frozen=True, eq=False)
class Source:
    lists: Indices
    view: View | None = None  # none if it is only rankings
    hints: Hints = field(default_factory=Hints)
    searched: tuple[View, Floats] | None = None  # from `joining.alone`: the space of the lists, and their similarities
