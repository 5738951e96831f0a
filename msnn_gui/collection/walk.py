"""List a folder's images and the files that may hold their captions, without opening any."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from msnn_gui.collection.captions.forms import READERS
from msnn_gui.collection.images import formats
from msnn_gui.collection.model import Skipped, os_reason
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

# Besides every folder whose name starts with a dot.
_IGNORED_FOLDERS = frozenset(
    ["__macosx", "@eadir", "@recycle", "#recycle", "#snapshot", "$recycle.bin", "recycler", "system volume information"]
    + ["lost+found", "@__thumb", "network trash folder"]
)
_IGNORED_PREFIXES = ("._", ".trashed-", ".pending-", "~$", ".~lock")
_SETTLED_NANOSECONDS = 2 * 10**9  # the coarsest clock of a common file system


@dataclass
class Listing:
    """Files are relative to the folder. Each has a stamp, which changes whenever the file does."""

    folder: Path
    images: dict[str, str] = field(default_factory=dict)  # and files of unknown type, which may be images
    texts: dict[str, str] = field(default_factory=dict)
    raw_twins: dict[str, str] = field(default_factory=dict)  # the RAW file that an image stands for
    unsettled: set[str] = field(default_factory=set)  # so new that a change might leave the stamp as it is
    chosen_stamp: str = ""  # of the table that the user chose, which may lie anywhere
    skipped: list[Skipped] = field(default_factory=list)

    def fingerprint(self) -> int:
        """Within one process, equal for two listings if no file was added, removed or changed."""
        images = (item for item in self.images.items() if formats.extension(item[0]) in formats.IMAGE_EXTENSIONS)
        return hash(self.chosen_stamp) + sum(map(hash, images)) + sum(hash(item) for item in self.texts.items())


def walk(folder: Path, progress: Progress, chosen_table: Path | None = None) -> Listing:
    """Links are followed last, so that a file that can be reached in two ways is listed once, under its own name."""
    try:
        os.scandir(folder).close()
    except FileNotFoundError:
        raise UserError(f"The folder {folder} does not exist.") from None
    except NotADirectoryError:
        raise UserError(f"{folder} is a file, not a folder.") from None
    except OSError as error:
        raise UserError(f"Cannot open the folder {folder}: {os_reason(error)}.") from None
    walker = _Walker(folder, progress)
    walker.descend("", os.path.realpath(folder))
    walker.follow_links()
    _pair_raw_files(walker.listing)
    if chosen_table:
        with suppress(OSError):
            walker.listing.chosen_stamp = walker.stamp(str(chosen_table), chosen_table.stat())
    return walker.listing


class _Walker:
    def __init__(self, folder: Path, progress: Progress) -> None:
        self.listing = Listing(folder)
        self._links: list[tuple[str, os.DirEntry[str]]] = []
        self._progress = progress
        self._seen: set[str] = set()  # real paths of folders, and of images reached through links
        self._above = {str(parent) for parent in folder.resolve().parents}
        self._now = time.time_ns()

    def descend(self, prefix: str, real_path: str) -> None:
        pending = [(prefix, real_path)]
        while pending:
            prefix, real_path = pending.pop()
            if real_path in self._seen or real_path in self._above:
                continue
            self._seen.add(real_path)
            try:
                with os.scandir(real_path) as entries:
                    for count, entry in enumerate(entries):
                        if count % 1000 == 0:
                            self._progress.report("Finding images", len(self.listing.images))
                        if entry.is_symlink():
                            self._links.append((prefix + entry.name, entry))
                        elif not entry.is_dir():
                            self._add(prefix + entry.name, entry)
                        elif not _is_ignored_folder(entry.name):
                            pending.append((f"{prefix}{entry.name}/", entry.path))
            except OSError as error:
                self.listing.skipped.append(Skipped(prefix.rstrip("/"), f"folder not read: {os_reason(error)}"))

    def follow_links(self) -> None:
        to_files = []
        while self._links:
            links, self._links = sorted(self._links, key=lambda link: link[0]), []
            for file, link in links:
                self._progress.check()
                if not os.path.isdir(link):  # noqa: PTH112 (is_dir raises on a link to itself)
                    to_files.append((file, link))
                elif not _is_ignored_folder(link.name):
                    self.descend(f"{file}/", os.path.realpath(link))
        for file, link in to_files:
            self._progress.check()
            target = Path(os.path.realpath(link))
            is_listed = str(target.parent) in self._seen and os.path.isfile(target)  # noqa: PTH113
            if may_hold_captions(file) or not (is_listed or str(target) in self._seen):
                self._seen.add(str(target))
                self._add(file, link)

    def stamp(self, file: str, status: os.stat_result) -> str:
        """The change time catches tools that put the modification time back.

        Nothing in a stamp changes when the folder is moved, except on Windows, whose listings have no file numbers.
        """
        if abs(self._now - status.st_mtime_ns) < _SETTLED_NANOSECONDS:
            self.listing.unsettled.add(file)
        identity = status.st_ino or self.listing.folder
        return f"{identity} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {file}"

    def _add(self, file: str, entry: os.DirEntry[str]) -> None:
        name = entry.name
        kind = formats.extension(name)
        if name.startswith(_IGNORED_PREFIXES) or kind in formats.IGNORED_EXTENSIONS or name.endswith("~"):
            return
        try:
            status = entry.stat()
        except OSError as error:
            if kind in formats.IMAGE_EXTENSIONS:
                self.listing.skipped.append(Skipped(file, "a broken link" if entry.is_symlink() else os_reason(error)))
            return
        if entry.is_file():
            files = self.listing.texts if may_hold_captions(file) else self.listing.images
            files[file] = self.stamp(file, status)
        elif kind in formats.IMAGE_EXTENSIONS:
            self.listing.skipped.append(Skipped(file, "not a regular file"))


def may_hold_captions(file: str) -> bool:
    kind = formats.extension(file)
    return kind in formats.TABLE_EXTENSIONS or kind in READERS


def _is_ignored_folder(name: str) -> bool:
    return name.startswith(".") or name.lower() in _IGNORED_FOLDERS or name.endswith(".lrdata")


def _pair_raw_files(listing: Listing) -> None:
    raws = [file for file in listing.images if formats.extension(file) in formats.RAW_EXTENSIONS]
    if not raws:
        return
    developed = {
        formats.without_extension(file): file
        for file in sorted(listing.images)
        if formats.extension(file) in formats.CAMERA_EXTENSIONS
    }
    for raw in raws:
        if twin := developed.get(formats.without_extension(raw)):
            listing.raw_twins[twin] = raw
            del listing.images[raw]
