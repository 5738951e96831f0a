"""A clean subset as split/class/image, which Hugging Face's and torchvision's image folders load."""

import json
import re
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from PIL import Image

from msnn_gui.collection.images.decode import decode
from msnn_gui.collection.images.formats import extension
from msnn_gui.errors import UserError
from msnn_gui.explore.review.labelling import labels_of, splits_of
from msnn_gui.progress import Progress
from msnn_gui.project.exports import subset
from msnn_gui.project.exports.folders import copy, transfer
from msnn_gui.project.exports.model import Contents, Format, Output, Remark
from msnn_gui.project.exports.names import LONGEST_STEM, Names, safe_name
from msnn_gui.project.exports.options import CLUSTERS
from msnn_gui.project.exports.sections import classes

TRAIN = "train"
LOADABLE = ("jpg", "jpeg", "png", "webp", "bmp", "gif", "tif", "tiff")
_SPLITS = {2: (TRAIN, "test"), 3: (TRAIN, "validation", "test")}
# Hugging Face takes a folder for a split if one of these words is in its name, and skips one that starts with __.
_SPLIT_WORD = re.compile(
    r"(?<![^-._ 0-9])(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)(?![^-._ 0-9])|^__"
)


def plan(contents: Contents, destination: Path, progress: Progress) -> list[Output | Remark]:
    collection, options = contents.collection, contents.options
    labels, remarks = _labels(contents)
    existing = None if options.splits else splits_of(collection, options.splits_from)
    splits = {image: (existing and existing.values[image]) or TRAIN for image in labels}
    if existing and (loose := sum(not existing.values[image] for image in labels)):
        remarks.append(Remark(f"Put {loose:,} that were in no split into {TRAIN}."))
    each, sizes = options.per_class, Counter(labels.values())
    smallest = min(sizes, key=sizes.__getitem__)
    if options.balanced and sizes[smallest] <= (each or len(labels)):
        each = sizes[smallest]
        remarks.append(Remark(f"Took {each:,} from each class, as many as {smallest} has."))
    if each:
        labels = {image: labels[image] for image in _picked(contents, labels, splits, each, progress)}
        if short := [label for label, size in sizes.items() if size < each]:
            remarks.append(Remark(f"Classes with fewer than {each:,}: {len(short):,}, such as {short[0]}."))
    if options.splits:
        from msnn_gui.explore.review.repeats import find_repeats

        together = [
            one.tolist() for one in find_repeats(collection, contents.analysis, contents.cache, progress).related
        ]
        shuffled = dict(sorted(labels.items(), key=lambda item: collection.pictures[item[0]].digest))
        numbers = subset.new_splits(shuffled, together, options.splits)
        splits = {image: _SPLITS[len(options.splits)][number] for image, number in numbers.items()}
    return [*_outputs(contents, destination, labels, splits), *remarks]


def _labels(contents: Contents) -> tuple[dict[int, str], list[Remark]]:
    """The one class of each image that has exactly one. In overlapping clusters, its best counts."""
    by = contents.options.by
    if by is None:
        guessed = labels_of(contents.collection, splits_from=contents.options.splits_from)
        by = guessed.field if guessed else CLUSTERS
    found = classes(contents, by)
    leaves, used = Counter(section.path[-1] for section in found), Counter[str]()
    given = defaultdict(list)
    for path, images, group in found:
        label = path[-1] if leaves[path[-1]] == 1 else " - ".join(path)
        used[label] += 1
        for image in images:
            if group is None or contents.groups[contents.homes[image][0]] is group:
                given[image].append(label if used[label] == 1 else f"{label} ({used[label]})")
    labels = {image: given[image][0] for image in sorted(given) if len(given[image]) == 1}
    if not labels:
        raise UserError(f"No image has exactly one class by {by}.")
    aside = len(contents.set_aside.intersection(contents.homes))
    reasons = {"set aside": aside, "in no class": len(contents.homes) - len(given) - aside}
    reasons["in several classes"] = len(given) - len(labels)
    left = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
    return labels, [Remark(f"Left out {left}.")] if left else []


def _picked(
    contents: Contents, labels: dict[int, str], splits: dict[int, str], each: int, progress: Progress
) -> list[int]:
    """A class's existing splits give in proportion to their sizes."""
    from msnn_gui.explore.review.labels import HISTOGRAMS, LEARNED, picture_vectors

    options, members = contents.options, defaultdict[str, dict[str, list[int]]](lambda: defaultdict(list))
    assert contents.analysis
    if {*LEARNED, *HISTOGRAMS}.isdisjoint({*contents.analysis.sources} - {*contents.analysis.estimated}):
        raise UserError("Picking from each class needs a source that compares the pictures, such as subject.")
    for image, label in labels.items():
        members[label][splits[image]].append(image)
    vectors, picked = picture_vectors(contents.analysis), []
    for parts in members.values():
        counts = subset.apportioned(each, [len(images) for images in parts.values()])
        for images, count in zip(parts.values(), counts, strict=True):
            if options.pick == "varied":
                positions = subset.most_varied(vectors[images], count, progress)
            else:
                positions = subset.most_typical(vectors[images], count)
            picked += [images[position] for position in positions]
    return sorted(picked)


def _outputs(contents: Contents, destination: Path, labels: dict[int, str], splits: dict[int, str]) -> list[Output]:
    """Without metadata files the folders give the labels, so those are written only where folders cannot say it all."""
    collection, names = contents.collection, Names(destination)
    tops = {split: names.new_folder([split]) for split in sorted({splits[image] for image in labels})}
    folders = {
        label: names.stem(Path(), _SPLIT_WORD.sub(r"(\g<0>)", safe_name(label)), [""])
        for label in sorted(set(labels.values()))
    }
    has_captions = any(collection.pictures[image].caption for image in labels)
    outputs, records = [], defaultdict(list)
    for image, label in labels.items():
        picture, top = collection.pictures[image], tops[splits[image]]
        original, write = collection.folder / picture.file, partial(transfer, copy)
        ending = f".{extension(picture.file)}"
        if ending[1:] not in LOADABLE:
            ending, write = ".jpg", partial(_write_as_jpeg, max(picture.width, picture.height))
        name = names.stem(top / folders[label], safe_name(original.stem, LONGEST_STEM), [ending]) + ending
        outputs.append(Output(top / folders[label] / name, partial(write, original), digest=picture.digest))
        record = {"file_name": f"{folders[label]}/{name}", "label": label}
        records[top].append(record | {"caption": picture.caption} if has_captions else record)
    if has_captions or len(folders) == 1 or any(folder != label for label, folder in folders.items()):
        outputs += [Output(top / "metadata.jsonl", partial(_write_records, rows)) for top, rows in records.items()]
    return outputs


def _write_as_jpeg(side: int, original: Path, path: Path, progress: Progress) -> None:
    Image.fromarray(decode(original, side)).save(path, "JPEG", quality=95)


def _write_records(records: list[dict[str, str]], path: Path, progress: Progress) -> None:
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.write_bytes("".join(lines).encode(errors="replace"))


DATASET = Format(
    "dataset",
    "Clean subset",
    "Copies in split/class folders, with corrected labels and without what you set aside. Loads as a Hugging Face "
    "image folder.",
    "",
    plan,
    ("by", "per_class", "balanced", "pick", "splits", "splits_from"),
)
