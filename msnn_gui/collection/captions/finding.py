"""Give each image the best caption on offer: from a table, else from a file beside it, else from inside it."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msnn_gui.collection.captions.description import SPLIT, Metadata, caption_of, merged
from msnn_gui.collection.captions.forms import READERS
from msnn_gui.collection.captions.sidecars import PAPERWORK, Sidecars, read_sidecar, read_sidecars
from msnn_gui.collection.captions.tabular import (
    TableCaptions,
    caption_tables,
    keyed_table,
    read_captions,
    without_conflicts,
)
from msnn_gui.collection.images.formats import extension, without_extension
from msnn_gui.collection.model import CaptionChoice, CaptionReport, Unmatched
from msnn_gui.collection.tables.finding import find_tables
from msnn_gui.collection.tables.keyed import KeyedTable
from msnn_gui.collection.tables.matching import NameMatcher
from msnn_gui.collection.text import BadFile, joined
from msnn_gui.collection.walk import Listing
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

NO_IMAGE = "no image has this name"

_MOST_LISTED = 5000
_INSIDE = "the images' own metadata"
_FEWEST_FOR_HABIT = 3
_ALBUM = "metadata.json"  # Google Takeout's
_CAMERA_WORDS = frozenset(["img", "image", "dsc", "dscn", "dscf", "dcim", "pxl", "pict", "copy", "edited"])


class Found(NamedTuple):
    captions: list[str]
    report: CaptionReport
    metadata: list[Metadata]  # of each image: its sidecars' and its own, merged
    sidecars: dict[int, list[str]]
    tables: dict[str, KeyedTable]  # all that are about the images, with captions or without


def find_captions(
    listing: Listing, files: Sequence[str], embedded: Sequence[Metadata], choice: CaptionChoice, progress: Progress
) -> Found:
    """Only a fault in what the user chose raises `UserError`."""
    sidecars = read_sidecars(listing, files, progress)
    metadata, said = _beside_and_inside(embedded, sidecars, progress)
    unclaimed = {file for file in listing.texts if file not in sidecars.said and not PAPERWORK.search(file)}
    kinds = {origin[1:].removesuffix(" files") for _, origin in said.values() if origin != _INSIDE}
    keyed, tables, problems = _tables(listing.folder, unclaimed, files, choice, progress, may_guess=not kinds)
    usable, question = without_conflicts(tables)
    for table in reversed(usable):
        origin = table.name if len(usable) <= 3 else f"{len(usable):,} tables"
        said |= {image: (caption, origin) for image, caption in table.captions.items()}
    if choice.use_names:
        for image, file in enumerate(files):
            caption, origin = said.get(image, ("", "file and folder names"))
            if caption := joined([caption, words_in_name(file)]):
                said[image] = caption, origin

    unmatched = problems + sidecars.problems + [row for table in usable for row in table.unmatched]
    strays = sorted(unclaimed - {row.source for row in problems} - keyed.keys())
    unmatched += _orphans(listing, strays, kinds, is_uncaptioned=not usable and not choice.ignore_tables)
    report = CaptionReport(
        origins=tuple(Counter(origin for _, origin in said.values()).most_common()),
        unmatched=tuple(unmatched[:_MOST_LISTED]),
        unmatched_count=len(unmatched),
        question=question,
        tables=tuple(table.path for table in tables),
    )
    captions = [said[image][0] if image in said else "" for image in range(len(files))]
    return Found(captions, report, metadata, sidecars.files, keyed)


def _beside_and_inside(
    embedded: Sequence[Metadata], sidecars: Sidecars, progress: Progress
) -> tuple[list[Metadata], dict[int, tuple[str, str]]]:
    """Each image's metadata, and the caption that it gives with where that came from."""
    habits = _camera_habits(embedded)
    metadata, said = [], {}
    for image, inside in enumerate(embedded):
        if image % 2000 == 0:
            progress.check()
        files = sidecars.files.get(image, [])
        whole = merged([*(sidecars.said[file] for file in files), inside]) if files else inside
        if habit := habits.get(inside.get("camera", "")):
            whole = {key: value for key, value in whole.items() if value != habit or key == "camera"}
        metadata.append(whole)
        if whole and (caption := caption_of(whole)):
            giving = (f".{extension(file)} files" for file in files if caption_of(merged([sidecars.said[file]])))
            said[image] = caption, next(giving, _INSIDE)
    is_splits = len(said) > 1 and all(SPLIT.fullmatch(caption) for caption, _ in said.values())  # else a real train
    return metadata, {} if is_splits else said


def _camera_habits(embedded: Sequence[Metadata]) -> dict[str, str]:
    """The few words that a camera wrote on every photo that it wrote anything on."""
    notes: dict[str, Counter[str]] = {}
    for said in embedded:
        if "camera" in said and "description" not in said:
            notes.setdefault(said["camera"], Counter())[said.get("note") or said.get("comment", "")] += 1
    commonest = {camera: (*counts.most_common(1)[0], counts.total()) for camera, counts in notes.items()}
    return {
        camera: note
        for camera, (note, count, total) in commonest.items()
        if count >= max(_FEWEST_FOR_HABIT, 0.75 * total) and len(note.split()) <= 3
    }


def _tables(
    folder: Path, texts: set[str], files: Sequence[str], choice: CaptionChoice, progress: Progress, may_guess: bool
) -> tuple[dict[str, KeyedTable], list[TableCaptions], list[Unmatched]]:
    """All the tables, those that give captions, and what is wrong with any."""
    stale, chosen, captions = [], {}, []
    if choice.file:
        try:
            table = keyed_table(choice.file, folder, files, choice, progress)
            captions, chosen = [read_captions(table, choice.file.name, choice, progress)], {choice.file.name: table}
            texts = {text for text in texts if folder / text != choice.file.resolve()}
        except BadFile as error:
            if not choice.is_recalled:
                raise
            stale, choice = [Unmatched(str(choice.file), 0, "", error.reason)], CaptionChoice()
    texts = set() if choice.ignore_tables else texts - chosen.keys()
    found = find_tables(
        texts, folder, NameMatcher(folder, files), None if chosen else choice.file_column, chosen, progress
    )
    if chosen:
        return found.keyed | found.joined, captions, []
    captions, problems = caption_tables(found.keyed, choice, progress, may_guess)
    captions = captions or caption_tables(found.joined, choice, progress, may_guess=False)[0]
    if not captions and (choice.file_column or choice.caption_columns):
        raise UserError(f"No table of captions in {folder} has the columns that were asked for.")
    return found.keyed | found.joined, captions, stale + found.problems + problems


def words_in_name(file: str) -> str:
    """`Trips/RomeColosseum_IMG_0042.jpg` says `Trips Rome Colosseum`."""
    words = re.split(r"[\s\d_/.,()\[\]+~-]+|(?<=[a-z])(?=[A-Z])", without_extension(file))
    return " ".join(word for word in words if word.lower() not in _CAMERA_WORDS and (len(word) > 1 or word > "~"))


def _orphans(listing: Listing, files: list[str], kinds: set[str], is_uncaptioned: bool) -> list[Unmatched]:
    """Files whose image is missing: of a kind that holds captions in this folder, or else that read like captions."""
    files = [file for file in files if extension(file) in READERS and Path(file).name != _ALBUM]
    if is_uncaptioned:
        worded = [file for file in files[:50] if " " in caption_of(merged([read_sidecar(listing, file, [])]))]
        kinds = kinds | {kind for kind, count in Counter(map(extension, worded)).items() if count > 1 or kind != "txt"}
    return [Unmatched(file, 0, "", NO_IMAGE) for file in files if extension(file) in kinds]
