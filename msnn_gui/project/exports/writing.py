"""Carrying an export out: nothing is overwritten unasked, no image is ever touched, and what happened is told."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from msnn_gui.atomic import replacing
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.exports.model import Contents, Format, Output


@dataclass(eq=False)
class Export:
    """A planned export. After `run`, even one that was cancelled, `summary` says what was written."""

    destination: Path
    outputs: list[Output]
    existing: list[Path]  # the files that it would replace
    written: list[Path] = field(default_factory=list)
    skipped: int = 0
    failures: list[str] = field(default_factory=list)

    def run(self, progress: Progress, overwrite: bool = False) -> None:
        """Without `overwrite`, a file that exists is skipped. A file is written whole or not at all."""
        for done, output in enumerate(self.outputs):
            progress.report("Exporting", done, len(self.outputs))
            if not (overwrite or output.merges) and os.path.lexists(output.path):
                self.skipped += 1
                continue
            try:
                output.path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(output.path) as temporary:
                    output.write(temporary, progress)
                self.written.append(output.path)
            except UserError as error:
                self.failures.append(str(error))
            except OSError as error:  # a full disk or a read-only folder will fail the rest too
                self.failures.insert(0, f"Stopped at {output.path}: {error.strerror}.")
                return

    @property
    def summary(self) -> str:
        total, written = len(self.outputs), len(self.written)
        if not written:
            text = "Nothing was written."
        elif written == total:
            text = f"Wrote {self.written[0]}." if total == 1 else f"Wrote {total:,} files in {self.destination}."
        else:
            text = f"Wrote {written:,} of {total:,} files in {self.destination}; the last was {self.written[-1].name}."
        if self.skipped:
            text += f" Left {self.skipped:,} that already existed."
        if self.failures:
            others = len(self.failures) - 1
            text += f" {self.failures[0]}" + (f" {others:,} more failed." if others else "")
        return text


def prepare(export_format: Format, contents: Contents, destination: Path, progress: Progress) -> Export:
    """Work out what would be written. Nothing is, yet."""
    if not contents.homes:
        raise UserError("There are no images to export.")
    check_destination(export_format, destination)
    outputs = export_format.plan(contents, destination)
    existing = []
    for done, output in enumerate(outputs):
        progress.report("Checking the destination", done, len(outputs))
        if not output.merges and os.path.lexists(output.path):
            existing.append(output.path)
    protect_images(existing, contents.collection, progress)
    return Export(destination, outputs, existing)


def check_destination(export_format: Format, destination: Path) -> None:
    nearest = next(path for path in (destination, *destination.absolute().parents) if os.path.lexists(path))
    if nearest == destination and export_format.suffix:
        if not os.path.isfile(destination):  # noqa: PTH113 (Path.is_file raises where it may not look)
            raise UserError(f"{destination} is not a file. Give a file name, such as clusters{export_format.suffix}.")
        nearest = destination.absolute().parent
    if not os.path.isdir(nearest):  # noqa: PTH112
        raise UserError(f"Cannot export to {destination}: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.W_OK):
        raise UserError(f"Cannot export to {destination}: permission denied.")


def protect_images(replaced: Sequence[Path], collection: Collection, progress: Progress) -> None:
    """Refuse to replace an image. Folders are compared by identity, as links and case give one many names."""
    if not replaced:
        return

    @cache
    def identity(folder: Path) -> tuple[int, int] | None:
        return (folder.stat().st_dev, folder.stat().st_ino) if folder.exists() else None

    targets = {(identity(path.parent), path.name.casefold()): path for path in replaced}
    files = [*(picture.file for picture in collection.pictures), *collection.raw_twins.values()]
    for done, file in enumerate(files):
        progress.report("Checking your images", done, len(files))
        path = collection.folder / file
        for original in (path, path.resolve()) if path.is_symlink() else (path,):
            if target := targets.get((identity(original.parent), original.name.casefold())):
                raise UserError(f"This export would replace {target}, one of your images. Choose another place.")
