"""Corrected captions as text files, which is how image generators are given them."""

from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from msnn_gui.collection.captions.forms import READERS
from msnn_gui.collection.images.formats import extension, without_extension
from msnn_gui.collection.limits import MAX_SIDECAR_BYTES
from msnn_gui.collection.text import read_limited, to_text
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.exports.model import Contents, Format, Output

TEXT_FORMS = ("caption", "txt")  # in the order in which a scan trusts them


def plan(contents: Contents, destination: Path, progress: Progress) -> list[Output]:
    collection = contents.collection
    stems = Counter(without_extension(picture.file).casefold() for picture in collection.pictures)
    outputs = []
    for image in filter(contents.corrected_captions.__contains__, contents.homes):
        picture = collection.pictures[image]
        stem = without_extension(picture.file)
        is_shared = stems[stem.casefold()] > 1
        texts = [file for file in collection.companions(image) if extension(file) in TEXT_FORMS]
        own = [file for file in texts if not is_shared or without_extension(file) == picture.file]
        own = [file for file in own if is_caption_file(collection.folder / file)]
        for name in own or [f"{picture.file if is_shared or texts else stem}.txt"]:
            outputs.append(Output(destination / name, partial(write_caption, picture.caption)))
    if not outputs:
        raise UserError("No caption of these images has been corrected.")
    return outputs


def is_caption_file(path: Path) -> bool:
    """Not one that holds something else, such as YOLO's boxes."""
    with suppress(ValueError):
        text = to_text(read_limited(path, MAX_SIDECAR_BYTES)) if extension(path.name) in TEXT_FORMS else None
        return text is not None and (not text.strip() or bool(READERS["txt"](text)["caption"]))
    return False


def write_caption(caption: str, path: Path, progress: Progress) -> None:
    path.write_bytes(caption.encode(errors="replace"))


TEXT_FILES = Format(
    "txt",
    "Corrected captions",
    "A text file for each caption that you corrected, named like photo.txt.",
    "",
    plan,
    beside_images=True,
)
