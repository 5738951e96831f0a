"""List a folder's images and the files that may hold their captions, without opening any."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from msnn_gui.collection.captions.forms import READERS
from msnn_gui.collection.images import formats
from msnn_gui.collection.limits import MAX_IMAGES
from msnn_gui.collection.model import Skipped, os_reason
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

# Besides every folder whose name starts with a dot.
_IGNORED_FOLDERS = frozenset(
    ["__macosx", "@eadir", "@recycle", "#recycle", "#snapshot", "$recycle.bin", "recycler", "system volume information"]
    + ["lost+found", "@__thumb", "network trash folder", "captureone", "nksc_param"]
)
# Applications, and the previews that editors keep.
_IGNORED_BUNDLES = (
    ".app",
    ".framework",
    ".bundle",
    ".xcassets",
    ".lrdata",
    ".lrcat-data",
    ".imovielibrary",
    ".fcpbundle",
)
# In these, only a folder of originals holds photos.
_LIBRARIES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".cocatalog", ".lrlibrary")
_ORIGINALS = ("originals", "masters")
REGIONS_TAG = ".msnn-regions"  # in a folder of masks or cut-outs that was written among the images
_TAGS = ("CACHEDIR.TAG", REGIONS_TAG)
_ON_WINDOWS_CLOUD = 0x441000  # offline, recall on open, recall on data access
_ON_MACOS_CLOUD = 0x40000000  # SF_DATALESS
_IN_THE_CLOUD = "it is in the cloud and not on this disk; download it, then refresh"
_IGNORED_PREFIXES = ("._", ".trashed-", ".pending-", "~$", ".~lock")
_SETTLED_NANOSECONDS = 2 * 10**9  # the coarsest clock of a common file system


@dataclass
class Listing:
    """Files are relative to the folder. Each has a stamp, which changes whenever the file does."""

    folder: Path
    images: dict[str, str] = field(default_factory=dict)  # and files of unknown type, which may be images
    untyped: set[str] = field(default_factory=set)  # those files
    texts: dict[str, str] = field(default_factory=dict)
    videos: list[str] = field(default_factory=list)  # and Apple's lists of edits: they may belong to an image
    raw_twins: dict[str, str] = field(default_factory=dict)  # the RAW file that an image stands for
    unsettled: set[str] = field(default_factory=set)  # so new that a change might leave the stamp as it is
    chosen_stamp: str = ""  # of the table that the user chose, which may lie anywhere
    skipped: list[Skipped] = field(default_factory=list)

    def stamp(self, file: str, status: os.stat_result) -> str:
        """The change time catches tools that put the modification time back.

        Nothing in a stamp changes when the folder is moved, except on Windows, whose listings have no file numbers.
        """
        if abs(time.time_ns() - status.st_mtime_ns) < _SETTLED_NANOSECONDS:
            self.unsettled.add(file)
        identity = status.st_ino or self.folder
        return f"{status.st_size} {identity} {status.st_mtime_ns} {status.st_ctime_ns} {file}"

    def size_of(self, image: str) -> int:
        """In bytes."""
        return int(self.images[image].split(" ", 1)[0])

    def fingerprint(self) -> int:
        """Within one process, equal for two listings if no file was added, removed or changed."""
        images = (hash(stamp) for file, stamp in self.images.items() if file not in self.untyped)
        return hash(self.chosen_stamp) + sum(images) + sum(hash(stamp) for stamp in self.texts.values())


def walk(folder: Path, progress: Progress, chosen_table: Path | None = None) -> Listing:
    """Links are followed last, so that a file that can be reached in two ways is listed once, under its own name."""
    try:
        os.scandir(folder).close()
    except FileNotFoundError:
        raise UserError(f"The folder {folder} does not exist.") from None
    except OSError as error:
        if os.path.isfile(folder):  # noqa: PTH113 (Path.is_file raises where it may not look)
            raise UserError(f"{folder} is a file, not a folder.") from None
        raise UserError(f"Cannot open the folder {folder}: {os_reason(error)}.") from None
    walker = _Walker(folder, progress)
    walker.descend("", os.path.realpath(folder))
    walker.follow_links()
    _pair_raw_files(walker.listing, walker.raws)
    return with_chosen_table(walker.listing, chosen_table)


def with_chosen_table(listing: Listing, table: Path | None) -> Listing:
    listing = replace(listing, unsettled=set(listing.unsettled))
    if table:
        with suppress(OSError):
            listing.chosen_stamp = listing.stamp(str(table), table.stat())
    return listing


class _Walker:
    def __init__(self, folder: Path, progress: Progress) -> None:
        self.listing = Listing(folder)
        self.raws: list[str] = []
        self._links: list[tuple[str, os.DirEntry[str]]] = []
        self._progress = progress
        self._count = 0  # of files named as images
        self._seen: set[str] = set()  # real paths of folders, and of images reached through links
        self._above = {str(parent) for parent in folder.resolve().parents}

    def descend(self, prefix: str, real_path: str) -> None:
        pending = [(prefix, real_path)]
        while pending:
            prefix, real_path = pending.pop()
            if real_path in self._seen or real_path in self._above:
                continue
            self._seen.add(real_path)
            try:
                if prefix and any(Path(real_path, tag).exists() for tag in _TAGS):
                    continue
                is_library = real_path.lower().endswith(_LIBRARIES)
                with os.scandir(real_path) as entries:
                    for count, entry in enumerate(entries):
                        if count % 1000 == 0:
                            self._progress.report("Finding images", len(self.listing.images))
                        if is_library and entry.name.lower() not in _ORIGINALS:
                            continue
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

    def _add(self, file: str, entry: os.DirEntry[str]) -> None:
        name = entry.name
        kind = formats.extension(name)
        if kind in formats.IMAGE_EXTENSIONS:
            self._count += 1
            if self._count > MAX_IMAGES:
                raise UserError(f"{self.listing.folder} has over {MAX_IMAGES:,} images. Open one of its subfolders.")
        elif kind in formats.COMPANION_EXTENSIONS:
            self.listing.videos.append(file)
        if kind == "icloud" and formats.looks_like_image_name(original := formats.without_extension(name)):
            self.listing.skipped.append(Skipped(file.removesuffix(name) + original.removeprefix("."), _IN_THE_CLOUD))
        if name.startswith(_IGNORED_PREFIXES) or kind in formats.IGNORED_EXTENSIONS or name.endswith("~"):
            return
        try:
            status = entry.stat()
        except OSError as error:
            if kind in formats.IMAGE_EXTENSIONS:
                self.listing.skipped.append(Skipped(file, "a broken link" if entry.is_symlink() else os_reason(error)))
            return
        if _is_placeholder(status):
            if kind in formats.IMAGE_EXTENSIONS or may_hold_captions(file):
                self.listing.skipped.append(Skipped(file, _IN_THE_CLOUD))
        elif entry.is_file():
            files = self.listing.texts if _is_text(kind) else self.listing.images
            files[file] = self.listing.stamp(file, status)
            if kind in formats.RAW_EXTENSIONS:
                self.raws.append(file)
            elif kind not in formats.IMAGE_EXTENSIONS and files is self.listing.images:
                self.listing.untyped.add(file)
        elif kind in formats.IMAGE_EXTENSIONS:
            self.listing.skipped.append(Skipped(file, "not a regular file"))


def may_hold_captions(file: str) -> bool:
    return _is_text(formats.extension(file))


def _is_text(kind: str) -> bool:
    return kind in READERS or kind in formats.TABLE_EXTENSIONS


def _is_ignored_folder(name: str) -> bool:
    return name.startswith(".") or name.lower() in _IGNORED_FOLDERS or name.lower().endswith(_IGNORED_BUNDLES)


def _is_placeholder(status: os.stat_result) -> bool:
    """Reading such a file would download it."""
    flags, attributes = getattr(status, "st_flags", 0), getattr(status, "st_file_attributes", 0)
    return bool(flags & _ON_MACOS_CLOUD or attributes & _ON_WINDOWS_CLOUD)


def _pair_raw_files(listing: Listing, raws: list[str]) -> None:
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
