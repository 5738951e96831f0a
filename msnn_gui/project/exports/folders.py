"""A folder for each cluster, tag or value, holding copies of its images or links to them."""

import os
import shutil
import stat
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msnn_gui.collection.images.formats import RAW_EXTENSIONS, extension
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.exports.captions import TEXT_FORMS, is_caption_file, write_caption
from msnn_gui.project.exports.model import Contents, Format, Output, Remark
from msnn_gui.project.exports.names import LONGEST_STEM, Names, safe_ending, safe_name
from msnn_gui.project.exports.sections import sections
from msnn_gui.project.exports.table import Columns, inert, with_details, write_table
from msnn_gui.project.exports.xmp.embedding import EXTENSIONS, embedded
from msnn_gui.project.exports.xmp.keywords import add_decisions, keywords_of
from msnn_gui.project.exports.xmp.seeding import own_metadata
from msnn_gui.project.exports.xmp.sidecars import write_sidecar

TABLE = "metadata.csv"
_SIDECARS = (*TEXT_FORMS, "json", "xmp")

Place = Callable[[Path, Path], object]
Write = Callable[[Path, Progress], object]


def plan(place: Place, contents: Contents, destination: Path, progress: Progress) -> list[Output]:
    pictures = contents.collection.pictures
    outputs, names = [], Names(destination)
    from_tables = contents.collection.fields.columns
    details = with_details({"file": str, "caption": lambda image: pictures[image].caption}, contents, from_tables)
    for section in sections(contents):
        folder, files = names.new_folder(section.path), {}
        for image in sorted(section.images):
            progress.check()
            writers = _writers(place, contents, image)
            wanted = safe_name(Path(pictures[image].file).stem, LONGEST_STEM)
            stem = names.stem(folder, wanted, list(writers), alone=len(writers) > 1)
            files[image] = inert(stem + next(iter(writers)), "./")
            outputs += [Output(folder / (stem + end), writers[end], digest=pictures[image].digest) for end in writers]
        columns: Columns = {
            name: cell for name, cell in details.items() if name != "file" and any(cell(i) != "" for i in files)
        }
        if columns:
            columns = {"file": files.__getitem__, "caption": details["caption"], **columns}
            outputs.append(Output(folder / TABLE, partial(write_table, columns, list(files))))
    return outputs


def _writers(place: Place, contents: Contents, image: int) -> dict[str, Write]:
    """For the image and then each file that goes with it, by what follows the stem."""
    collection = contents.collection
    picture = collection.pictures[image]
    own = collection.folder / picture.file
    embeds = contents.options.embed and (bool(keywords_of(contents, image)) or image in contents.stars)
    inside = embeds and extension(picture.file) in EXTENSIONS
    writers: dict[str, Write] = {}
    for original in (own, *(collection.folder / file for file in collection.companions(image))):
        kind = extension(original.name)
        ending = original.name[len(own.stem) :]
        if original.name[: len(own.stem) + 1].casefold() not in (f"{own.stem}.".casefold(), own.stem.casefold()):
            ending = own.suffix + original.suffix  # such as a name that Google Takeout cut short
        if original == own and inside:
            write: Write = partial(_write_embedded, contents, image)
        elif kind == "xmp" and embeds:
            write = partial(write_sidecar, contents, image, [original])
        elif image in contents.corrected_captions and is_caption_file(original):
            write = partial(write_caption, picture.caption)
        else:  # a program that added to a linked sidecar would change the original's
            write = partial(transfer, copy if kind in _SIDECARS else place, original)
        writers.setdefault(safe_ending(ending), write)
    needs_sidecar = embeds and (not inside or any(extension(ending) in RAW_EXTENSIONS for ending in writers))
    if needs_sidecar and ".xmp" not in map(str.lower, writers):
        writers[".xmp"] = partial(write_sidecar, contents, image, [])
    return writers


def transfer(place: Place, original: Path, path: Path, progress: Progress) -> None:
    if not os.access(original, os.R_OK):
        raise UserError(f"{original} has gone or cannot be read.")
    place(original, path)


def _write_embedded(contents: Contents, image: int, path: Path, progress: Progress) -> Remark | None:
    picture = contents.collection.pictures[image]
    original = contents.collection.folder / picture.file
    add_decisions(packet := own_metadata(original, picture.caption), contents, image)
    data = original.read_bytes()
    changed = embedded(data, packet.content())
    path.write_bytes(changed or data)
    _copy_status(original, path)
    return None if changed else Remark(f"{original.name} has no room for keywords, and was copied without them.")


def copy(original: Path, path: Path) -> None:
    shutil.copyfile(original, path)
    _copy_status(original, path)


def _copy_status(original: Path, path: Path) -> None:
    """Windows would let no later export replace or remove a read-only copy."""
    shutil.copystat(original, path)
    if not (mode := path.stat().st_mode) & stat.S_IWUSR:
        path.chmod(mode | stat.S_IWUSR)


def _hard_link(original: Path, path: Path) -> None:
    path.hardlink_to(original.resolve())


_OPTIONS = ("by", "nest", "best_only")
COPIES = Format(
    "folders",
    "Copies",
    "Captions, sidecars and RAW files go with their images. Your originals stay where they are.",
    "",
    partial(plan, copy),
    (*_OPTIONS, "embed", "tags_only"),
)
LINKS = Format(
    "links",
    "Links",
    "Symbolic links take no space, but break if the originals move. Editing one edits the original."
    + (" Windows allows them only in Developer Mode." if os.name == "nt" else ""),
    "",
    partial(plan, os.symlink),
    _OPTIONS,
)
HARD_LINKS = Format(
    "hardlinks",
    "Hard links",
    "Second names for the originals, on the same drive. They take no space, and editing one edits the original.",
    "",
    partial(plan, _hard_link),
    _OPTIONS,
)
