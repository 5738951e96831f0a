"""Group a folder's images, and write the groups as JSON."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from msnn_gui.cli.options import add_folder_arguments, check_output, opened, write_json
from msnn_gui.clustering.methods import DEFAULT_METHOD, METHODS
from msnn_gui.clustering.result import check_controls
from msnn_gui.models.weights import use_folder
from msnn_gui.progress import Progress
from msnn_gui.project.exports.document import document
from msnn_gui.project.exports.model import Contents
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, SOURCES
from msnn_gui.workspace.api import Workspace
from msnn_gui.workspace.result import Result


def add_clustering_arguments(parser: ArgumentParser) -> None:
    optional = [name for name in SOURCES if name not in DEFAULT_SOURCES]
    group = parser.add_argument_group("clustering")
    group.add_argument("--method", choices=list(METHODS), help=f"default: {DEFAULT_METHOD}")
    group.add_argument(
        "--sources",
        type=lambda names: [name.strip() for name in names.split(",") if name.strip()],
        metavar="NAME,...",
        help=f"from {', '.join(SOURCES)}; default: all that apply but {', '.join(optional)}",
    )
    group.add_argument(
        "--vectors",
        type=Path,
        metavar="FILE",
        action="append",
        default=[],
        help="a source of your own; may be repeated",
    )
    group.add_argument("--theta", type=float, metavar="T", help="from 0 to 1; higher gives more groups")
    group.add_argument("--k-min", type=int, metavar="N", help="the fewest images in a group")
    group.add_argument("--k-max", type=int, metavar="N", help="the most images in a group")
    group.add_argument("--weights", type=Path, metavar="DIR", help="take the models from this folder from now on")


def clustering_options(arguments: Namespace) -> dict[str, Any]:
    """For `opened`."""
    check_controls(arguments.theta, arguments.k_min, arguments.k_max)
    if arguments.weights:
        use_folder(arguments.weights)
    return {name: getattr(arguments, name) for name in ("sources", "vectors", "method", "theta", "k_min", "k_max")}


def clustered(arguments: Namespace, workspace: Workspace) -> Result:
    """Also says on standard error what was left out."""
    result = workspace.result()
    assert result.analysis and result.scores and result.arrangement and result.controls
    notes = [*result.analysis.notes, result.scores.note]
    asked = workspace.runner.sources if arguments.sources else ()
    silent = [name for name in asked if name not in result.analysis.sources]
    if silent and not result.analysis.notes:
        notes.append(f"Grouped without {', '.join(silent)}: these images give nothing for that to compare.")
    if result.arrangement.capped and result.scores.method != "paper":
        notes.append(f"The largest size, {result.controls.k_max:,}, is cutting clusters apart: raise it with --k-max.")
    for note in filter(None, notes):
        print(note, file=sys.stderr)
    return result


def add_arguments(parser: ArgumentParser) -> None:
    add_folder_arguments(parser)
    add_clustering_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the JSON file to write")


def run(arguments: Namespace, progress: Progress) -> None:
    options = clustering_options(arguments)
    check_output(arguments.out)
    workspace = opened(arguments, progress, **options)
    workspace.look_inside()
    result = clustered(arguments, workspace)
    scores, controls, arrangement, images = result.scores, result.controls, result.arrangement, workspace.images()
    assert scores and controls and arrangement
    settings: dict[str, Any] = {"method": scores.method, "sources": scores.sources}
    settings |= {"theta": controls.theta, "k_min": controls.k_min, "k_max": controls.k_max}
    contents = Contents.of(result.collection, result.cache, arrangement, images=images)
    write_json(arguments.out, document(contents) | {"settings": settings})
    count, grouped = len(arrangement.groups), int((arrangement.labels >= 0).sum())
    advice = "" if count else f" No set of {controls.k_min} to {controls.k_max} images stands out from chance."
    print(f"{count:,} clusters hold {grouped:,} of {len(images):,} images.{advice}", file=sys.stderr)
