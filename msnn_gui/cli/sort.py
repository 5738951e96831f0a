"""Sort a folder's images into your own categories, from a few examples or from the categories' names."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msnn_gui.cli.options import add_folder_arguments, check_output, opened, write_json
from msnn_gui.collection.report import collection_json
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress


def add_arguments(parser: ArgumentParser) -> None:
    add_folder_arguments(parser)
    parser.add_argument("--examples", type=Path, metavar="FILE", help="a file,label table for some of the images")
    parser.add_argument("--categories", metavar="NAME,NAME,...", help="categories that have no examples")
    parser.add_argument("--sources", metavar="NAME,NAME,...", help="the sources to learn from; default: the usual ones")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the JSON file to write")


def run(arguments: Namespace, progress: Progress) -> None:
    check_output(arguments.out)
    categories = [name for name in (arguments.categories or "").split(",") if name.strip()]
    if not (arguments.examples or categories):
        raise UserError("Give --examples, or some names with --categories.")
    if arguments.examples and arguments.examples.resolve() == arguments.out.resolve():
        raise UserError(f"Will not write {arguments.out}: it holds the examples.")
    sources = [name.strip() for name in arguments.sources.split(",")] if arguments.sources else None
    workspace = opened(arguments, progress, sources=sources)
    found = workspace.sort(arguments.examples, categories)
    result = workspace.result("analysis")
    data = collection_json(result.collection)
    images = [data["images"][image] | vars(each) for image, each in zip(workspace.images(), found, strict=True)]
    write_json(arguments.out, data | {"images": images})
    doubtful = sum(each.category is None for each in found)
    notes = result.analysis.notes if result.analysis else ()
    print(*notes, f"Sorted {len(found) - doubtful:,} images. {doubtful:,} are doubtful.", sep="\n", file=sys.stderr)
