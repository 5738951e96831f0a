"""From a workspace's result to its parts and contexts, redoing only the stages that a change touches."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msnn_gui.collection.model import Collection
from msnn_gui.contexts.settings import Settings
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Arrangement
from msnn_gui.workspace.contexts.choices import Choices, renamed_parts
from msnn_gui.workspace.result import Result
from msnn_gui.workspace.stages import Inputs, Stage, Stages

if TYPE_CHECKING:
    from msnn_gui.collection.cache import Cache
    from msnn_gui.context_pipeline import Discovery
    from msnn_gui.contexts.regions import Regions
    from msnn_gui.contexts.scenes import Scenes
    from msnn_gui.explore.parts.naming import Naming


class Parsed(NamedTuple):
    naming: "Naming"
    scenes: "Scenes | None"
    problem: str = ""  # why the chosen teacher was not used


class ContextRunner(Stages):
    """Its stages import the heavy libraries only when they run."""

    def __init__(self, result: Callable[[], Result | None]) -> None:
        super().__init__(
            [
                Stage("named", self._naming, _name),
                Stage("parsed", self._parsing, _parse),
                Stage("found", self._grouping, _group, quick=True),
                Stage("oddness", self._suspecting, _oddness),
                Stage("measures", self._measuring, _measure),
            ]
        )
        self.choices = Choices()
        self.wanted: set[str] = set()  # of "found", "oddness" and "measures"
        self.images: tuple[int, ...] | None = None  # only these, and at once; or else all, after spreads of them
        self._result = result
        self._clusters: Arrangement | None = None  # the last that had every image

    @property
    def found(self) -> "Discovery | None":
        return self.values.get("found")

    def clear(self) -> None:
        """For another collection."""
        self._clusters = None
        self.forget(*(stage.name for stage in self.stages))

    def take(self, name: str, value: Any) -> None:
        shown = self.values.get(name)
        if not (name == "named" and shown and len(value.regions.covered) < len(shown.regions.covered)):
            super().take(name, value)  # a first spread does not replace a larger one

    def _naming(self) -> Inputs | None:
        if not self.wanted or not (result := self._result()):
            return None
        # A model that arrives later gives better regions or names.
        models = result.analysis and {"subject", "concept"} & set(result.analysis.sources)
        return result.collection, result.cache, self.choices.descriptor, self.images, models or set()

    def _parsing(self) -> Inputs | None:
        if "named" not in self.values or not (result := self._result()):
            return None
        if result.arrangement and not (result.arrangement.focused and self._clusters):
            self._clusters = result.arrangement
        teachers = {"clusters": self._clusters, "tags": result.edits.tags, "table": self.choices.table}
        teacher = teachers.get(self.choices.teacher, self.choices.teacher)
        return None if teacher is None else (self.values["named"], teacher, self.choices.parser)

    def _grouping(self) -> Inputs | None:
        if "parsed" not in self.values or not (result := self._result()):
            return None
        return self.values["parsed"], renamed_parts(result.edits), self.choices.settings

    def _suspecting(self) -> Inputs | None:
        return (self.found.regions,) if self.found and "oddness" in self.wanted else None

    def _measuring(self) -> Inputs | None:
        return (self.found,) if self.found and "measures" in self.wanted else None


def _name(
    progress: Progress,
    collection: Collection,
    cache: "Cache",
    descriptor: str,
    images: tuple[int, ...] | None,
    _: object,
) -> Iterator["Naming"]:
    progress.report("Finding regions")
    from msnn_gui.context_pipeline import available_regions, refining
    from msnn_gui.explore.parts.naming import name_features

    if images is None:
        yield from refining(collection, cache, progress, descriptor)
    else:
        yield name_features(available_regions(collection, cache, progress, descriptor or "subject", images), progress)


def _parse(progress: Progress, naming: "Naming", teacher: Any, parser: str) -> Parsed:
    from msnn_gui.contexts.scenes import parse_scenes

    try:
        labels = _labels(teacher, naming.regions.collection)
    except UserError as error:
        return Parsed(naming, None, str(error))
    return Parsed(naming, parse_scenes(naming.regions, labels, progress, parser))


def _labels(teacher: Any, collection: Collection) -> list[str]:
    from msnn_gui.context_pipeline import cluster_labels, subfolder_labels, table_labels, tag_labels

    if teacher == "":
        return [""] * len(collection.pictures)
    if isinstance(teacher, Path):
        return table_labels(teacher, collection)
    if isinstance(teacher, Arrangement):
        return cluster_labels(teacher)
    if teacher == "subfolders":
        if not (labels := subfolder_labels(collection)):
            raise UserError("There are no subfolders to learn from.")
        return labels
    labels = tag_labels(teacher, len(collection.pictures))
    if len(set(labels) - {""}) < 2:
        raise UserError("To learn from tags, give at least two different tags to some images.")
    return labels


def _group(progress: Progress, parsed: Parsed, renamed: dict[str, str], settings: Settings) -> "Discovery":
    from msnn_gui.context_pipeline import regroup
    from msnn_gui.explore.parts.folding import Parts

    return regroup(parsed.naming.regions, parsed.scenes, settings, progress, Parts(parsed.naming, renamed))


def _oddness(progress: Progress, regions: "Regions") -> tuple["Regions", Any]:
    from msnn_gui.context_pipeline import out_of_place

    return regions, out_of_place(regions, progress)


def _measure(progress: Progress, found: "Discovery") -> Iterator[tuple[float, Any, dict[int, float]]]:
    """CS and the agreement with the labels, and then also CS against d."""
    from msnn_gui.contexts.measures import cs_curve

    now = found.cs(), found.agreement()
    yield *now, {}
    yield *now, cs_curve(found.regions, found.scenes, found.settings, progress, found.parts.of_features)


def find_contexts(choices: Choices, result: Result, images: tuple[int, ...], progress: Progress) -> "Discovery":
    """All at once, for some images. `result` has the clusters if they teach."""
    if not images:
        raise UserError("No image passes the filter.")
    runner = ContextRunner(lambda: result)
    runner.choices, runner.wanted, runner.images = choices, {"found"}, images
    runner.settle(progress)
    if problem := runner.values["parsed"].problem:
        raise UserError(problem)
    return runner.values["found"]
