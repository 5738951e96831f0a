"""Group a folder's images, apply the edits that were made in the window, and export the result."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path

from msnn_gui.cli.cluster import add_clustering_arguments, clustered, clustering_options
from msnn_gui.cli.options import add_folder_arguments, opened
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project import storage
from msnn_gui.project.exports import FORMATS
from msnn_gui.project.exports.options import PICKS, Options
from msnn_gui.workspace.exporting import already_there, checked


def add_arguments(parser: ArgumentParser) -> None:
    add_folder_arguments(parser)
    parser.add_argument("--format", choices=list(FORMATS), help="default: by the ending of --out")
    parser.add_argument(
        "--out", type=Path, metavar="PATH", help="a file or folder; sidecars go beside the images without it"
    )
    parser.add_argument(
        "--cluster", action="append", metavar="NAME", help="only this cluster, by name or id; may be repeated"
    )
    parser.add_argument(
        "--by", metavar="WHAT", help="make folders or headings of clusters, tags, tags/BRANCH or a field"
    )
    parser.add_argument("--nest", action="store_true", help="put clusters under their parents in the tree")
    parser.add_argument("--best-only", action="store_true", help="export each image with its best cluster only")
    parser.add_argument("--embed", action="store_true", help="write keywords and stars inside the copies")
    parser.add_argument("--tags-only", action="store_true", help="make keywords of tags, and not of clusters")
    parser.add_argument("--coordinates", action="store_true", help="show coordinates in the web page")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument(
        "--overwrite", action="store_true", help="replace files that exist, and remove an earlier export's stale ones"
    )
    existing.add_argument("--skip-existing", action="store_true", help="write only files that do not exist")
    edits = parser.add_mutually_exclusive_group()
    edits.add_argument(
        "--project", type=Path, metavar="FILE", help="use this project file instead of the autosaved edits"
    )
    edits.add_argument("--no-edits", action="store_true", help="ignore the saved edits and settings")
    subset = parser.add_argument_group("a clean subset", "With --format dataset.")
    subset.add_argument("--per-class", type=int, metavar="N", help="at most this many from each class")
    subset.add_argument("--balanced", action="store_true", help="no more from any class than the smallest has")
    subset.add_argument("--pick", choices=PICKS, default=PICKS[0], help="which ones; default: the most typical")
    subset.add_argument("--splits", type=shares, metavar="80,10,10", help="make new splits, with these shares")
    subset.add_argument("--splits-from", metavar="FIELD", help="where the existing splits are; default: found")
    add_clustering_arguments(parser)


def shares(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split(",")))


def run(arguments: Namespace, progress: Progress) -> None:
    clustering = clustering_options(arguments)
    options = {option.name: getattr(arguments, option.name) for option in fields(Options)}
    chosen, destination = checked(arguments.format, arguments.out, arguments.folder, Options(**options))
    may_exist = arguments.overwrite or arguments.skip_existing
    if chosen.suffix and destination.exists() and not may_exist:
        raise already_there([destination])
    if arguments.project:
        storage.read(arguments.project)  # refuse a bad one before the long work

    workspace = opened(arguments, progress, not arguments.no_edits, project=arguments.project, **clustering)
    if (project := workspace.runner.project) and project.problem and not project.edits:
        raise UserError(f"{project.problem} Use --no-edits to export without it.")
    clustered(arguments, workspace)
    workspace.export(
        destination,
        chosen.name,
        clusters=arguments.cluster or (),
        overwrite=arguments.overwrite if may_exist else None,
        report=lambda summary: print(summary, file=sys.stderr),
        **options,
    )
