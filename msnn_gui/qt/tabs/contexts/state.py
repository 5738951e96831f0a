"""What the tab has been asked for, and the work that leads there. A choice redoes its own stage and later ones."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from msnn_gui.contexts.settings import DEFAULTS, Settings
from msnn_gui.progress import Progress
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.contexts.background_priority import Courtesy
from msnn_gui.qt.tabs.contexts.choices import Choices
from msnn_gui.qt.tabs.contexts.view_model import Exhibit

if TYPE_CHECKING:
    from msnn_gui.contexts.regions import Regions
    from msnn_gui.contexts.scenes import Scenes
    from msnn_gui.project.arrangement import Arrangement


class _Lesson(NamedTuple):
    """All that the parsed scenes depend on."""

    regions: "Regions"
    teacher: "list[str] | Arrangement"
    parser: str


class ContextsState(QObject):
    regions: "Regions | None"
    exhibit: Exhibit | None
    region: int | None  # the one picked
    curve: dict[int, float]
    table: Path | None
    settings: Settings
    parser: str
    _teacher: str
    _descriptor: str
    _kept: Choices
    labels: dict[str, list[str] | None]  # by teacher
    _wanted_image: int | None
    _parsed: "tuple[_Lesson, Scenes | None] | None"
    _grouped: object  # the request that is under way or done
    _measured: object

    changed = Signal()  # a choice, or how far the work has come
    exhibit_changed = Signal()
    region_changed = Signal(bool)  # whether it was picked as a feature
    warned = Signal(str)  # "" withdraws the last warning

    def __init__(self, parent: QObject, session: Session, others_are_busy: Callable[[], bool]) -> None:
        super().__init__(parent)
        self.session = session
        self.finding, self.reading, self.grouping, self.measuring = self.jobs = [Job(self) for _ in range(4)]
        self._courtesy = Courtesy(self, others_are_busy, *self.jobs)
        self._active = False
        self.reading.failed.connect(self._refuse_table)
        for job in (self.finding, self.grouping, self.measuring):
            job.failed.connect(self.stop)
        session.collection_changed.connect(self._forget)
        session.arrangement_changed.connect(self._take_clusters)
        self._forget()

    @property
    def teacher(self) -> str:
        """One of "table", "subfolders" and "clusters"."""
        return self._teacher or ("subfolders" if self.labels.get("subfolders") else "clusters")

    def set_active(self, active: bool) -> None:
        """Work begins only while the tab is in view. What has begun goes on."""
        self._active = active
        self._advance()

    def choose_teacher(self, teacher: str) -> None:
        self._teacher = teacher
        self.resume()

    def choose_table(self, path: Path) -> None:
        collection = self.session.collection

        def read(progress: Progress) -> list[str]:
            from msnn_gui.context_pipeline import table_labels

            assert collection
            return table_labels(path, collection)

        def take(labels: list[str]) -> None:
            self.table, self.labels["table"] = path, labels
            self.choose_teacher("table")

        self.reading.start(read, take)

    def choose_parser(self, parser: str) -> None:
        self.parser = parser
        self.resume()

    def choose_descriptor(self, descriptor: str) -> None:
        self._descriptor = descriptor
        self.finding.cancel()
        self._found = bool(self.regions and self.regions.descriptor == descriptor)
        self.resume()

    @property
    def descriptor(self) -> str:
        return self.regions.descriptor if self.regions and self._found else self._descriptor or "subject"

    def adjust(self, **changes: int | None) -> None:
        self.settings = replace(self.settings, **changes)  # type: ignore[arg-type]
        self.resume()

    def pick(self, region: int, as_feature: bool = False) -> None:
        self.region = int(region)
        self.region_changed.emit(as_feature)

    def pick_image(self, image: int) -> None:
        """Its largest region, now or as soon as there are regions."""
        self._wanted_image = None if self.exhibit else image
        if self.exhibit and (self.region is None or self.exhibit.image(self.region) != image):
            self.pick(self.exhibit.regions.of(image).start)

    def stop(self, problem: str = "") -> None:
        for job in self.jobs:
            job.cancel()
        self.stopped, self.problem, self._grouped, self._measured = True, problem, None, None
        self.changed.emit()

    def resume(self) -> None:
        self.stopped, self.problem = False, ""
        choices = Choices(self._teacher, self.table, self.parser, self._descriptor, self.settings)
        if self.session.collection and choices != self._kept:
            self._kept = choices
            choices.remember(self.session.collection.folder)
        self._advance()

    def _forget(self) -> None:
        collection = self.session.collection
        self._kept = kept = Choices.recalled(collection.folder) if collection else Choices()
        self._teacher, self.table, self.parser = kept.teacher, kept.table, kept.parser
        self._descriptor, self.settings = kept.descriptor, kept.settings
        self.regions = self.exhibit = self.region = self._wanted_image = self._parsed = None
        self.curve, self.labels, self._found = {}, {}, False
        self._clusters = self.session.arrangement
        self.stop()
        self.exhibit_changed.emit()
        if self.table and self._teacher == "table":
            self.choose_table(self.table)
        self.resume()

    def _take_clusters(self) -> None:
        arrangement = self.session.arrangement
        if arrangement and not (arrangement.focused and self._clusters):  # a focus leaves most images out
            self._clusters = arrangement
            self._advance()

    def _refuse_table(self, problem: str) -> None:
        if self._teacher == "table" and "table" not in self.labels:  # it was read again, and is no longer any good
            self.table, self._teacher = None, ""
        self.warned.emit(problem)
        self.resume()

    def _advance(self) -> None:
        if self._active and not self.stopped and self.session.collection:
            teacher = self._clusters if self.teacher == "clusters" else self.labels.get(self.teacher)
            if not self._found:
                self._find()
            elif self.regions and teacher:
                self._group(_Lesson(self.regions, teacher, self.parser))
        self.changed.emit()

    def _find(self) -> None:
        collection, cache, descriptor = self.session.collection, self.session.cache, self._descriptor

        def find(progress: Progress) -> "tuple[Regions, list[str] | None]":
            progress = self._courtesy.yielding(progress)
            progress.report("Finding regions")
            from msnn_gui.context_pipeline import available_regions, subfolder_labels
            from msnn_gui.contexts.store import descriptor_at_hand

            assert collection and cache
            chosen = descriptor or descriptor_at_hand()
            return available_regions(collection, cache, progress, chosen), subfolder_labels(collection)

        def take(result: "tuple[Regions, list[str] | None]") -> None:
            self.regions, self.labels["subfolders"] = result
            self._found = True
            if self._teacher == "subfolders" and not result[1]:
                self._teacher = ""
            if descriptor not in ("", self.regions.descriptor):
                self.warned.emit("DINOv2 could not be fetched, so regions are compared by colour, texture and shape.")
            self._advance()

        if not self.finding.busy:
            self.finding.start(find, take)

    def _group(self, lesson: _Lesson) -> None:
        settings, parsed = self.settings, self._parsed
        if self._grouped == (lesson, settings):
            return
        known = parsed if parsed and parsed[0] == lesson else None

        def group(progress: Progress) -> Exhibit:
            from msnn_gui.context_pipeline import cluster_labels, regroup
            from msnn_gui.contexts.scenes import parse_scenes

            regions, teacher, parser = lesson
            if known:
                scenes = known[1]
            else:
                labels = teacher if isinstance(teacher, list) else cluster_labels(teacher)
                scenes = parse_scenes(regions, labels, self._courtesy.yielding(progress), parser)
            return Exhibit(regroup(regions, scenes, settings, progress), isinstance(teacher, list))

        def take(exhibit: Exhibit) -> None:
            self.exhibit, self._parsed = exhibit, (lesson, exhibit.found.scenes)
            if self._wanted_image is not None:
                self.region, self._wanted_image = exhibit.regions.of(self._wanted_image).start, None
            elif self.region is None:
                self.region = int(exhibit.shelves["region"][0][0])
            self.exhibit_changed.emit()
            self._measure(exhibit)
            self.changed.emit()

        self._grouped = lesson, settings
        (self.grouping.follow if known else self.grouping.start)(group, take)

    def _measure(self, exhibit: Exhibit) -> None:
        found = exhibit.found
        request = found.regions, found.scenes, replace(found.settings, dimensions=DEFAULTS.dimensions)

        def measure(progress: Progress) -> dict[int, float]:
            from msnn_gui.contexts.measures import cs_curve

            return cs_curve(*request, self._courtesy.yielding(progress))

        def take(curve: dict[int, float]) -> None:
            self.curve = curve
            self.changed.emit()

        if request != self._measured:
            self._measured, self.curve = request, {}
            self.measuring.start(measure, take)
