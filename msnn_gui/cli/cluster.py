"""Group a folder's images, and write the groups as JSON."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msnn_gui.cli.options import add_folder_arguments, check_output, opened, write_json
from msnn_gui.clustering.methods import DEFAULT_METHOD, METHODS
from msnn_gui.clustering.result import Controls, check_controls, chosen_controls
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.explore.names import Namer
from msnn_gui.models.weights import use_folder
from msnn_gui.pipeline import Analysis, Scores, analyse, score
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Arranger
from msnn_gui.project.exports.document import document
from msnn_gui.project.exports.model import Contents
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, SOURCES


def add_clustering_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("clustering")
    group.add_argument("--method", choices=list(METHODS), help=f"default: {DEFAULT_METHOD}")
    group.add_argument(
        "--sources",
        type=lambda names: [name.strip() for name in names.split(",") if name.strip()],
        metavar="NAME,...",
        help=f"from {', '.join(SOURCES)}; default: all that apply but regions",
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


def check_clustering_arguments(arguments: Namespace) -> None:
    check_controls(arguments.theta, arguments.k_min, arguments.k_max)
    if arguments.weights:
        use_folder(arguments.weights)


def clustered(
    arguments: Namespace, collection: Collection, cache: Cache, progress: Progress
) -> tuple[Analysis, Scores, Controls]:
    own = [path.stem for path in arguments.vectors]
    asked = arguments.sources
    sources = DEFAULT_SOURCES if asked is None else [name for name in asked if name in SOURCES or name not in own]
    *_, analysis = analyse(collection, cache, progress, sources, arguments.vectors)
    silent = [name for name in asked or () if name not in analysis.store.extractors]
    for note in (*analysis.notes, *(f"Grouped without {name}: no caption suits it." for name in silent)):
        print(note, file=sys.stderr)
    scores = score(analysis, cache, progress, arguments.method or DEFAULT_METHOD, k_max=arguments.k_max)
    if scores.note:
        print(scores.note, file=sys.stderr)
    return analysis, scores, chosen_controls(scores.defaults, arguments.theta, arguments.k_min, arguments.k_max)


def add_arguments(parser: ArgumentParser) -> None:
    add_folder_arguments(parser)
    add_clustering_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the JSON file to write")


def run(arguments: Namespace, progress: Progress) -> None:
    check_clustering_arguments(arguments)
    check_output(arguments.out)
    collection, cache = opened(arguments, progress)
    analysis, scores, controls = clustered(arguments, collection, cache, progress)
    clustering, namer = scores.select(controls), Namer(analysis, cache)
    namer.study([cluster.members for cluster in clustering.clusters], progress)
    result = document(Contents.of(collection, cache, Arranger(scores, namer).arrange(clustering)))
    write_json(
        arguments.out, result | {"settings": {"method": scores.method, "sources": scores.sources, **vars(controls)}}
    )
    count, grouped = len(clustering.clusters), int((clustering.labels >= 0).sum())
    advice = "" if count else f" No set of {controls.k_min} to {controls.k_max} images stands out from chance."
    print(f"{count:,} clusters hold {grouped:,} of {len(collection.pictures):,} images.{advice}", file=sys.stderr)
