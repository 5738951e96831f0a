"""From what is known of a folder to a planned export."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path

from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.exports import FORMATS
from msnn_gui.project.exports.model import Contents, Format
from msnn_gui.project.exports.options import Options
from msnn_gui.project.exports.writing import Export, check_destination, prepare
from msnn_gui.workspace.result import Result


def plan_export(
    result: Result,
    chosen: Format,
    destination: Path,
    options: Options,
    progress: Progress,
    groups: Sequence[Group] | None = None,
    images: Indices | None = None,
) -> Export:
    """Of all that passes the filter, or only of some groups or images."""
    assert result.arrangement and result.outline
    if matches := result.matches:
        images = matches.images if images is None else matches.among(images)
        listed = result.arrangement.groups if groups is None else groups
        kept = [group for group in listed if all(term.keeps(group) for term in matches.filter)]
        groups = groups if len(kept) == len(listed) else kept
    parts = (result.collection, result.cache, result.arrangement, groups, images)
    contents = Contents.of(*parts, options, result.outline.parents, result.analysis)
    return prepare(chosen, replace(contents, edits=result.edits), destination, progress)


def checked(name: str | None, out: Path | None, folder: Path, options: Options) -> tuple[Format, Path]:
    """The format and destination that are meant. Whatever can be refused before the long work is."""
    suffix = out.suffix.lower() if out else ""
    chosen = FORMATS.get(name) if name else next((f for f in FORMATS.values() if suffix and f.suffix == suffix), None)
    if chosen is None:
        raise UserError(f"Choose a --format: {', '.join(FORMATS)}.")
    if not out and not chosen.beside_images:
        raise UserError(f"The format {chosen.name} needs --out.")
    for option in fields(options):
        if getattr(options, option.name) != option.default and option.name not in chosen.options:
            others = ", ".join(each.name for each in FORMATS.values() if option.name in each.options)
            raise UserError(f"The option {option.name.replace('_', '-')} is for {others}, not for {chosen.name}.")
    check_destination(chosen, out or folder)
    return chosen, out or folder


def group_called(arrangement: Arrangement, name: str) -> Group:
    """By its name, or else by its id in a whole export."""
    named = [group for group in arrangement.groups if group.name.casefold() == name.casefold()]
    numbered = [group for position, group in enumerate(arrangement.groups) if str(position) == name]
    if not named + numbered:
        some = ", ".join(f"“{group.name}”" for group in arrangement.groups[:8])
        raise UserError(f"There is no cluster “{name}”. The first of {len(arrangement.groups):,} are {some}.")
    return (named + numbered)[0]


def already_there(paths: Sequence[Path]) -> UserError:
    others = f", and so do {len(paths) - 1:,} more" if len(paths) > 1 else ""
    return UserError(f"{paths[0]} already exists{others}. Nothing was written: add --overwrite or --skip-existing.")


def carry_out(export: Export, overwrite: bool | None, progress: Progress, report: Callable[[str], object]) -> None:
    """With `overwrite` None, a file that exists is an error. `report` gets the summary, after Ctrl+C too."""
    if export.existing and overwrite is None:
        raise already_there(export.existing)
    try:
        export.run(progress, bool(overwrite))
    finally:
        if not export.failures:
            report(export.summary)
    if export.failures:
        raise UserError(export.summary)
