"""The `msnn` command: the window's pipeline without Qt."""

import argparse
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NoReturn

from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

# Each is a module here, with `add_arguments(parser)` and `run(arguments, progress)`.
SUBCOMMANDS = {
    "scan": "list a folder's images and captions",
    "cluster": "group a folder's images",
    "contexts": "cut the images into regions, and group those into contexts",
    "search": "find images by a description, in any language",
    "review": "list copies, variants, bursts, poor pictures, wrong labels and leaks",
    "sort": "sort the images into your own categories, from a few examples or their names",
    "export": "write the groups, with your edits, as a table, folders, sidecars or a gallery",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")


class _Reporter:
    """Progress on standard error. A stage that is over within a second prints nothing."""

    def __init__(self) -> None:
        self._due = time.monotonic() + 1

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            line = f"{stage}: {done:,} of {total:,}" if total else stage
            if sys.stderr.isatty():
                print(f"\x1b[K{line}", end="\r", file=sys.stderr, flush=True)
            else:
                print(line, file=sys.stderr, flush=True)
            self._due = time.monotonic() + (0.2 if sys.stderr.isatty() else 5)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="msnn", description="Sort a folder of images into named groups.")
    parser.add_argument("--version", action="version", version=version("msnn-gui"))
    subparsers = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, summary in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if words[:1] == [name]:  # the other commands' libraries would only slow this one's start
            module = import_module(f"msnn_gui.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    try:
        arguments = parser.parse_args(words)
        arguments.run(arguments, Progress(_Reporter()))
    except UserError as error:
        print(f"msnn: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        if sys.stderr.isatty():
            print("\x1b[K", end="", file=sys.stderr)
    return 0
