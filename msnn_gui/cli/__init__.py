"""The `msnn` command: the window's pipeline without Qt."""

import argparse
import io
import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stderr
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
PATIENCE = 1  # seconds before the first line of progress


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")


class _Reporter(io.StringIO):
    """Stands in for standard error. Notes wait for the first line of progress, so that a quick refusal is one line."""

    def __init__(self) -> None:
        super().__init__()
        self._stream, self._due = sys.stderr, time.monotonic() + PATIENCE

    def release(self) -> None:
        self._stream.write("\x1b[K" * self._stream.isatty() + self.getvalue())
        self.discard()

    def discard(self) -> None:
        self.seek(0)
        self.truncate()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self.release()
            line = f"{stage}: {done:,} of {total:,}" if total else stage
            if self._stream.isatty():
                print(f"\x1b[K{line}", end="\r", file=self._stream, flush=True)
            else:
                print(line, file=self._stream, flush=True)
            self._due = time.monotonic() + (0.2 if self._stream.isatty() else 5)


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
    reporter = _Reporter()
    try:
        arguments = parser.parse_args(words)
        with redirect_stderr(reporter):
            arguments.run(arguments, Progress(reporter))
    except UserError as error:
        reporter.discard()
        print(f"msnn: {' '.join(str(error).splitlines())}", file=reporter)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        reporter.release()
    return 0
