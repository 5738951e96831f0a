"""The Python API, which the command is thin over."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from msnn_gui.clustering.methods import METHODS
from msnn_gui.clustering.result import Indices, check_controls
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Focus
from msnn_gui.project.edits import Edits
from msnn_gui.project.settings import Settings
from msnn_gui.project.tags.sorting import Sorted
from msnn_gui.project.upgrade import meaning_own
from msnn_gui.workspace import tagging
from msnn_gui.workspace.contexts.choices import Choices
from msnn_gui.workspace.contexts.runner import find_contexts
from msnn_gui.workspace.filter import Filter, Term
from msnn_gui.workspace.request import Request
from msnn_gui.workspace.result import Result
from msnn_gui.workspace.review.decisions import Review
from msnn_gui.workspace.review.reviewer import review_now
from msnn_gui.workspace.runner import Runner
from msnn_gui.workspace.terms.clusters import Inside
from msnn_gui.workspace.terms.fields import Where
from msnn_gui.workspace.terms.search import search

if TYPE_CHECKING:
    from msnn_gui.context_pipeline import Discovery

PathName = str | PathLike[str]
Depth = Literal["collection", "analysis", "clusters"]

_BEYOND = {"collection": ("analysis", "scored", "clusters"), "analysis": ("scored", "clusters"), "clusters": ()}


@dataclass(frozen=True)
class NamedCluster:
    id: int  # stays the same while the controls change and files come and go
    name: str
    parents: tuple[str, ...]  # the names of the branches above it, from the top
    modalities: tuple[str, ...]  # what holds it together, strongest first
    sources: tuple[str, ...]
    score: float
    files: tuple[str, ...]  # most typical first


class Workspace:
    """A folder of images, with the edits and settings that the window saved for it, unless `edits` is false.

    Arguments override the saved settings, and are not saved. Each stage is computed when first needed, and again only
    when a change touches it. Bad input raises `UserError`, a `ValueError`.
    """

    def __init__(
        self,
        folder: PathName,
        *,
        captions: PathName | CaptionChoice | None = None,
        sources: Sequence[str] | None = None,
        vectors: Sequence[PathName] = (),
        method: str | None = None,
        theta: float | None = None,
        k_min: int | None = None,
        k_max: int | None = None,
        where: str | Sequence[str] = (),
        edits: bool = True,
        project: PathName | None = None,
        progress: Progress | None = None,
    ) -> None:
        choice = (
            captions if isinstance(captions, CaptionChoice) else CaptionChoice(Path(captions) if captions else None)
        )
        chosen = _checked(sources=sources, method=method, theta=theta, k_min=k_min, k_max=k_max)
        files = tuple(Path(path).absolute() for path in vectors)
        chosen["sources"] = meaning_own(chosen["sources"], files)
        settings = Settings(captions=choice, vector_files=files, **chosen)
        self.progress = progress or Progress()
        self.runner = Runner()
        self.tags = tagging.Tagging(self)
        file = Path(project) if project else None
        self.runner.open(Request(Path(folder), settings, saved=edits and not file, project_file=file))
        self.where(*([where] if isinstance(where, str) else where))

    def choose(self, **settings: Any) -> None:
        """Change `sources`, `method`, `theta`, `k_min` or `k_max`. None brings the default back."""
        self.result("collection")
        self.runner.choose(**_checked(**settings))

    def where(self, *conditions: str) -> None:
        """Keep only the images that meet every `FIELD=VALUE` or `FIELD=LOW..HIGH`. With none, keep all."""
        self.filter(*map(Where, conditions))

    def filter(self, *terms: Term) -> None:
        self.runner.set_filter(Filter(terms))

    def look_inside(self) -> None:
        """Cluster the images that pass the filter on their own, until the filter changes."""
        result, settings = self.result("collection"), self.runner.settings
        if result.matches:
            if not len(result.matches.images):
                raise UserError(f"No image matches {' and '.join(term.title for term in result.matches.filter)}.")
            focus = Focus(result.matches.images, result.edits)
            inside = Inside("the filter", focus, settings.theta, settings.k_min, settings.k_max)
            self.runner.set_filter(self.runner.filter.with_term(inside))

    def refresh(self) -> None:
        """Take in the files that were added, changed or removed."""
        self.runner.refresh()

    def result(self, depth: Depth = "clusters") -> Result:
        """Everything that is known, computed as far as `depth`."""
        self.runner.settle(self.progress, skip=_BEYOND[depth])
        assert self.runner.result
        return self.runner.result

    def edit(self, title: str, change: Callable[[Edits], Edits]) -> None:
        """Make an edit and save it, as the window would."""
        if not (project := self.result("collection").project):
            raise UserError("This workspace was opened without the folder's edits, so it cannot add to them.")
        project.apply(title, change(project.edits))
        if not project.flush():
            raise UserError(project.problem)

    def images(self) -> Indices:
        """The indices of the images that pass the filter."""
        result = self.result("collection")
        return result.matches.images if result.matches else np.arange(len(result.collection.pictures), dtype=np.int32)

    def files(self, images: Iterable[int]) -> tuple[str, ...]:
        pictures = self.result("collection").collection.pictures
        return tuple(pictures[image].file for image in images)

    def clusters(self) -> list[NamedCluster]:
        """Best first, each with its images that pass the filter."""
        result = self.result()
        assert result.arrangement and result.outline
        found, pictures = [], result.collection.pictures
        for group in result.arrangement.groups:
            members = result.matches.among(group.members) if result.matches else group.members
            files, parents = tuple(pictures[image].file for image in members.tolist()), result.outline.path(group)[:-1]
            if files:
                facts = group.modalities, group.sources, group.score
                found.append(NamedCluster(group.id, group.name, parents, *facts, files))
        return found

    def review(self, labels_from: str | None = None, splits_from: str | None = None) -> Review:
        """Copies, variants, bursts, poor pictures, wrong labels and leaks. Its `json()` lists them by file."""
        return review_now(self.result, labels_from, splits_from, self.progress)

    def search(self, query: str, limit: int | None = None) -> list[tuple[str, float]]:
        """Files and their scores, best first: the relevant ones, whose scores are above 0, or else the best `limit`."""
        return search(self.result("analysis"), query, limit, self.progress)

    def records(self) -> list[dict[str, Any]]:
        """One for each image that passes the filter, with its fields, as `pandas.DataFrame` takes them."""
        result = self.result()
        assert result.arrangement
        collection, arrangement, records = result.collection, result.arrangement, []
        aside, table = set(arrangement.set_aside.tolist()), result.fields
        for image in self.images().tolist():
            picture, position = collection.pictures[image], arrangement.labels[image]
            group = arrangement.groups[position] if position >= 0 else None
            record = {
                "file": picture.file,
                "caption": picture.caption,
                "width": picture.width,
                "height": picture.height,
            }
            record |= {"cluster": group and group.id, "cluster_name": group and group.name, "set_aside": image in aside}
            record["tags"] = list(result.edits.tags_of(image))
            fields = table.of(image).items()
            records.append(record | {f"{name} (field)" if name in record else name: value for name, value in fields})
        return records

    def sort(self, examples: tagging.Examples | None = None, categories: Sequence[str] = ()) -> list[Sorted]:
        """Each image's category. `examples` is a `file,label` table, or files by category. Nothing is saved."""
        return tagging.sort(self, examples, categories)

    def correct_captions(self, captions: Mapping[str, str | None]) -> None:
        """By file. None brings back the files' own caption."""
        tagging.correct_captions(self, captions)

    def replace_in_captions(self, old: str, new: str, match_case: bool = False, whole_words: bool = False) -> int:
        """Among the images that pass the filter. Returns how many captions changed."""
        return tagging.replace_in_captions(self, old, new, match_case, whole_words)

    def contexts(self, **choices: Any) -> "Discovery":
        """The parts and contexts of the images that pass the filter. `choices` are the fields of `Choices`."""
        chosen = Choices(**choices)
        result = self.result("clusters" if chosen.teacher == "clusters" else "collection")
        return find_contexts(chosen, result, tuple(self.images().tolist()), self.progress)

    def export(
        self,
        out: PathName | None = None,
        format: str | None = None,
        *,
        clusters: Sequence[str] = (),
        overwrite: bool | None = None,
        report: Callable[[str], object] = str,
        **options: Any,
    ) -> list[Path]:
        """Write the images that pass the filter as `msnn export` does, and give the files that were written.

        `overwrite=False` skips the files that exist. `report` is given the summary.
        """
        from msnn_gui.project.exports.options import Options
        from msnn_gui.workspace import exporting

        assert self.runner.request
        given = Options(**options)
        chosen, destination = exporting.checked(format, Path(out) if out else None, self.runner.request.folder, given)
        result = self.result()
        assert result.arrangement
        groups = [exporting.group_called(result.arrangement, name) for name in clusters]
        export = exporting.plan_export(result, chosen, destination, given, self.progress, groups or None)
        exporting.carry_out(export, overwrite, self.progress, report)
        return export.written


def _checked(**settings: Any) -> dict[str, Any]:
    check_controls(settings.get("theta"), settings.get("k_min"), settings.get("k_max"))
    if settings.get("method") not in (None, *METHODS):
        raise UserError(f"There is no method called {settings['method']!r}. Choose from {' and '.join(METHODS)}.")
    if (sources := settings.get("sources")) is not None:
        settings["sources"] = (sources,) if isinstance(sources, str) else tuple(sources)
    return settings
