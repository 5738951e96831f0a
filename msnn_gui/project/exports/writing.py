"""Carrying an export out: nothing is overwritten unasked, no image is ever touched, and what happened is told."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from msnn_gui.atomic import replacing
from msnn_gui.collection.model import Collection
from msnn_gui.collection.tables.finding import is_own_result
from msnn_gui.collection.walk import may_hold_captions
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.exports.manifest import Manifest
from msnn_gui.project.exports.model import Contents, Format, Output, Remark


@dataclass(eq=False)
class Export:
    """A planned export. After `run`, even one that was cancelled, `summary` says what was written."""

    destination: Path
    outputs: list[Output]
    existing: list[Path]  # the files that it would replace
    stale: list[Path] = field(default_factory=list)  # what an earlier export left, and overwriting would remove
    manifest: Manifest | None = None
    remarks: list[str] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)
    skipped: int = 0
    removed: int = 0
    failures: list[str] = field(default_factory=list)

    def run(self, progress: Progress, overwrite: bool = False) -> None:
        """Without `overwrite`, a file that exists is skipped. A file is written whole or not at all."""
        try:
            for done, path in enumerate(self.stale if overwrite else ()):
                progress.report("Removing earlier copies", done, len(self.stale))
                if self.manifest and self.manifest.is_unchanged(path):  # the person may have been slow to agree
                    self.manifest.remove(path)
                    self.removed += 1
            for done, output in enumerate(self.outputs):
                progress.report("Exporting", done, len(self.outputs))
                if overwrite or output.merges or not os.path.lexists(output.path):
                    path = output.path
                    self._write(output, progress)
                else:
                    self.skipped += 1
        except OSError as error:  # a full disk or a read-only folder will fail the rest too
            self.failures.insert(0, f"Stopped at {path}: {error.strerror}.")
        if self.manifest and (self.written or self.removed):
            with suppress(OSError):
                self.manifest.compact()

    def _write(self, output: Output, progress: Progress) -> None:
        try:
            output.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(output.path) as temporary:
                remark = output.write(temporary, progress)
        except UserError as error:
            self.failures.append(str(error))
            return
        self.written.append(output.path)
        if isinstance(remark, Remark) and remark not in self.remarks:
            self.remarks.append(remark)
        if self.manifest:
            self.manifest.add(output.path, output.digest)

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
        if self.removed:
            text += f" Removed {self.removed:,} that an earlier export wrote."
        if left := len(self.stale) - self.removed:
            text += f" Left {left:,} from an earlier export, which overwriting would remove."
        if self.failures:
            others = len(self.failures) - 1
            text += f" {self.failures[0]}" + (f" {others:,} more failed." if others else "")
        return " ".join([text, *self.remarks[:3]])


def prepare(export_format: Format, contents: Contents, destination: Path, progress: Progress) -> Export:
    """Work out what would be written and removed. Nothing is, yet."""
    if not contents.homes:
        raise UserError("There are no images to export.")
    collection = contents.collection
    check_destination(export_format, destination)
    planned = export_format.plan(contents, destination, progress)
    outputs = [each for each in planned if isinstance(each, Output)]
    export = Export(destination, outputs, [], remarks=[each for each in planned if isinstance(each, Remark)])
    for done, output in enumerate(outputs):
        progress.report("Checking the destination", done, len(outputs))
        if not output.merges and os.path.lexists(output.path):
            export.existing.append(output.path)
    if not export_format.suffix and not export_format.beside_images:
        export.manifest = Manifest(destination, collection)
        export.stale, kept = export.manifest.stale({output.path for output in outputs}, progress)
        if kept:
            why = "changed since, or whose originals have gone"
            export.remarks.append(f"Kept {len(kept):,} of an earlier export's files, {why}, such as {kept[0]}.")
    protect_images(export.existing + export.stale, collection, progress)
    _protect_collection(export_format, export, collection)
    return export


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


def _identity(path: Path) -> tuple[int, int] | None:
    """Links and letter case give one folder many names."""
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


def protect_images(replaced: Sequence[Path], collection: Collection, progress: Progress) -> None:
    """Refuse to replace or remove an image."""
    if not replaced:
        return
    identity = cache(_identity)
    targets = {(identity(path.parent), path.name.casefold()): path for path in replaced}
    files = [*(picture.file for picture in collection.pictures), *collection.raw_twins.values()]
    for done, file in enumerate(files):
        progress.report("Checking your images", done, len(files))
        path = collection.folder / file
        for original in (path, path.resolve()) if path.is_symlink() else (path,):
            if target := targets.get((identity(original.parent), original.name.casefold())):
                raise UserError(f"This export would replace {target}, one of your images. Choose another place.")


def _protect_collection(export_format: Format, export: Export, collection: Collection) -> None:
    """Refuse what would change the next scan: files that it would take for the person's, or the loss of those."""
    destination = export.destination
    if export.existing and _identity(destination) in map(_identity, collection.captions.tables):
        raise UserError(f"Will not write {destination}: it holds the captions.")
    if export_format.beside_images and _identity(destination) == _identity(collection.folder):
        return
    subfolders = {above for each in {p.file.rpartition("/")[0] for p in collection.pictures} for above in _up(each)}
    scanned = {_identity(collection.folder / subfolder) for subfolder in subfolders} - {None}
    written = {above for each in {output.path.parent for output in export.outputs} for above in _up(each.resolve())}
    if scanned.isdisjoint(map(_identity, written)):
        return
    if not export_format.suffix:
        advice = "that folder itself, or a place outside it" if export_format.beside_images else "a place outside it"
        where = f"inside {collection.folder}, where they would become part of the collection"
        raise UserError(f"This export would put files {where}. Choose {advice}.")
    names = {name.casefold() for p in collection.pictures for name in (Path(p.file).name, Path(p.file).stem)}
    if destination.suffix.lower() != export_format.suffix or destination.stem.casefold() in names:
        raise UserError(f"{destination} could be taken for an image or its caption. Choose another name.")
    if export.existing and may_hold_captions(destination.name) and not is_own_result(destination):
        raise UserError(f"Will not write {destination}: it may hold captions or fields. Choose another name.")


def _up(folder: str | Path) -> tuple[Path, ...]:
    return (Path(folder), *Path(folder).parents)
