"""What is known of a folder so far."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from msnn_gui.clustering.result import Controls
from msnn_gui.collection.fields.table import FieldTable
from msnn_gui.collection.model import Collection
from msnn_gui.project.edits import Edits
from msnn_gui.project.tags.stars import rated_fields
from msnn_gui.workspace.filter import Matches

if TYPE_CHECKING:
    from msnn_gui.collection.cache import Cache
    from msnn_gui.pipeline import Analysis
    from msnn_gui.pipeline.scoring import Scores
    from msnn_gui.project.arrangement import Arrangement
    from msnn_gui.project.project import Project
    from msnn_gui.workspace.outline import Outline


@dataclass(frozen=True, eq=False)
class Result:
    """The parts agree: an image has one index in all of them. A part is None until it is computed."""

    collection: Collection  # with the person's corrections to its captions
    cache: "Cache"
    project: "Project | None"  # None if the request does without what was saved
    edits: Edits  # the newest, which the arrangement may not show yet
    analysis: "Analysis | None" = None  # the newest, of which the clusters may not have taken account yet
    scores: "Scores | None" = None
    controls: Controls | None = None
    arrangement: "Arrangement | None" = None
    outline: "Outline | None" = None
    matches: Matches | None = None  # None without a filter

    @property
    def fields(self) -> FieldTable:
        """The collection's, with the person's stars as `rating`."""
        return rated_fields(self.collection, self.edits)
