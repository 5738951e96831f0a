"""Group a folder's images, apply the edits that were made in the window, and export the result."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msnn_gui.cli.cluster import add_clustering_arguments, clustered, clustering_options
from msnn_gui.cli.options import add_folder_arguments, opened
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project import storage
from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.exports import FORMATS
from msnn_gui.project.exports.model import Contents, Format
from msnn_gui.project.exports.writing import check_destination, prepare


def add_arguments(parser: ArgumentParser) -> None:
    add_folder_arguments(parser)
    parser.add_argument("--format", choices=list(FORMATS), help="default: by the ending of --out")
    parser.add_argument(
        "--out", type=Path, metavar="PATH", help="a file or folder; sidecars go beside the images without it"
    )
    parser.add_argument(
        "--cluster", action="append", metavar="NAME", help="only this cluster, by name or id; may be repeated"
    )
    parser.add_argument("--best-only", action="store_true", help="export each image with its best cluster only")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--overwrite", action="store_true", help="replace files that exist")
    existing.add_argument("--skip-existing", action="store_true", help="write only files that do not exist")
    edits = parser.add_mutually_exclusive_group()
    edits.add_argument(
        "--project", type=Path, metavar="FILE", help="use this project file instead of the autosaved edits"
    )
    edits.add_argument("--no-edits", action="store_true", help="ignore the saved edits and settings")
    add_clustering_arguments(parser)


def run(arguments: Namespace, progress: Progress) -> None:
    options = clustering_options(arguments)
    chosen, destination = _format_and_destination(arguments)
    check_destination(chosen, destination)
    if chosen.suffix and destination.exists() and not (arguments.overwrite or arguments.skip_existing):
        raise _exists([destination])
    if arguments.project:
        storage.read(arguments.project)  # refuse a bad one before the long work

    workspace = opened(arguments, progress, not arguments.no_edits, project=arguments.project, **options)
    if (project := workspace.runner.project) and project.problem and not project.edits:
        raise UserError(f"{project.problem} Use --no-edits to export without it.")
    result = clustered(arguments, workspace)
    collection, cache, arrangement = result.collection, result.cache, result.arrangement
    assert arrangement
    groups = [_group(arrangement, name) for name in arguments.cluster] if arguments.cluster else None
    contents = Contents.of(collection, cache, arrangement, groups, workspace.images(), arguments.best_only)

    export = prepare(chosen, contents, destination, progress)
    if export.existing and not (arguments.overwrite or arguments.skip_existing):
        raise _exists(export.existing)
    try:
        export.run(progress, arguments.overwrite)
    finally:  # after Ctrl+C too
        if not export.failures:
            print(export.summary, file=sys.stderr)
    if export.failures:
        raise UserError(export.summary)


def _format_and_destination(arguments: Namespace) -> tuple[Format, Path]:
    suffix = arguments.out.suffix.lower() if arguments.out else ""
    chosen = FORMATS.get(arguments.format) or next((f for f in FORMATS.values() if suffix and f.suffix == suffix), None)
    if chosen is None:
        raise UserError(f"Choose a --format: {', '.join(FORMATS)}.")
    if not arguments.out and not chosen.beside_images:
        raise UserError(f"The format {chosen.name} needs --out.")
    return chosen, arguments.out or arguments.folder


def _group(arrangement: Arrangement, name: str) -> Group:
    named = [group for group in arrangement.groups if group.name.casefold() == name.casefold()]
    numbered = [group for position, group in enumerate(arrangement.groups) if str(position) == name]
    if not named + numbered:
        some = ", ".join(f"“{group.name}”" for group in arrangement.groups[:8])
        raise UserError(f"There is no cluster “{name}”. The first of {len(arrangement.groups):,} are {some}.")
    return (named + numbered)[0]


def _exists(paths: list[Path]) -> UserError:
    others = f", and so do {len(paths) - 1:,} more" if len(paths) > 1 else ""
    return UserError(f"{paths[0]} already exists{others}. Nothing was written: add --overwrite or --skip-existing.")
