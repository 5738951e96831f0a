"""Find the images that fit some descriptions, and write them as JSON."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msnn_gui.cli.options import add_folder_arguments, check_output, opened, write_json
from msnn_gui.errors import UserError
from msnn_gui.models.weights import use_folder
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, TEXT, describe

# The first is quick and needs no model, so that file names and fields are searched even when no other applies.
SOURCES = (DEFAULT_SOURCES[0], *(name for name in DEFAULT_SOURCES if TEXT in describe(name).asked_by))


def add_arguments(parser: ArgumentParser) -> None:
    add_folder_arguments(parser)
    parser.add_argument("queries", nargs="+", metavar="QUERY", help='in any language; "animal -dog" leaves dogs out')
    parser.add_argument("--limit", type=int, metavar="N", help="the best N, relevant or not; default: those relevant")
    parser.add_argument("--weights", type=Path, metavar="DIR", help="take the models from this folder from now on")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the JSON file to write")


def run(arguments: Namespace, progress: Progress) -> None:
    if arguments.limit is not None and arguments.limit < 1:
        raise UserError("--limit must be 1 or more.")
    if not all(query.strip() for query in arguments.queries):
        raise UserError("A query is empty. Say what to look for.")
    check_output(arguments.out)
    if arguments.weights:
        use_folder(arguments.weights)
    workspace = opened(arguments, progress, sources=SOURCES)
    analysis = workspace.result("analysis").analysis
    for note in analysis.notes if analysis else ():
        print(note.replace("Grouped without", "Searched without"), file=sys.stderr)
    searches = []
    for query in arguments.queries:
        results = [{"file": file, "score": score} for file, score in workspace.search(query, arguments.limit)]
        searches.append({"query": query, "results": results})
        print(f"“{query}”: {f'{len(results):,} found' if results else 'nothing found'}.", file=sys.stderr)
    write_json(arguments.out, {"format": 1, "searches": searches})
