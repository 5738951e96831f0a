"""Regions and contexts as files."""

import csv
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from msnn_gui.collection.images.decode import decode
from msnn_gui.collection.report import collection_json, json_bytes
from msnn_gui.collection.walk import REGIONS_TAG
from msnn_gui.context_pipeline import Discovery
from msnn_gui.contexts.blobworld import enlarge
from msnn_gui.contexts.cutouts import Pixels, cut_out
from msnn_gui.progress import Progress
from msnn_gui.project.exports.model import Output
from msnn_gui.project.exports.names import LONGEST_STEM, safe_name
from msnn_gui.project.exports.table import inert
from msnn_gui.project.exports.writing import Export

CUTOUT_SIDE = 1024  # of the image that regions are cut from
COLUMNS = ("file", "region", "area", "feature", "context", "name", "category", "part")


def contexts_json(found: Discovery) -> dict[str, Any]:
    regions, parts, agreement, cs, oddness = found.regions, found.parts, found.agreement(), found.cs(), found.oddness()
    result = collection_json(regions.collection)
    result["images"] = [result["images"][image] for image in regions.covered]
    for image, entry in zip(regions.covered.tolist(), result["images"], strict=True):
        entry["category"] = _category(found, image)
        entry["regions"] = [
            {"context": context, "area": area, "feature": feature, "oddness": round(float(oddness[region]), 3)}
            for region, (area, feature, context) in zip(regions.of(image), _facts(found, image), strict=True)
        ]
    result["contexts"] = [
        {"id": context, "name": name, "parts": [parts.names[each.part] for each in found.telling[context]]}
        for context, name in enumerate(found.names)
    ]
    result["features"] = [{"id": feature, "name": parts.names[part]} for feature, part in enumerate(parts.of_features)]
    result["settings"] = {**vars(found.settings), "descriptor": regions.descriptor}
    result["measures"] = {"cs": None if np.isnan(cs) else cs, **(agreement._asdict() if agreement else {})}
    return result


def masks(found: Discovery, folder: Path) -> list[Output]:
    """For each image, at its full size, 1 + the number of each pixel's region."""

    def write(image: int, path: Path, progress: Progress) -> None:
        picture = pictures[image]
        mask = enlarge(found.regions.store.mask(picture), picture.width, picture.height)
        Image.fromarray(mask + 1).save(path, "PNG", compress_level=3)

    pictures = found.regions.collection.pictures
    return [
        Output(folder / f"{pictures[image].file}.png", partial(write, image))
        for image in found.regions.covered.tolist()
    ]


def cutouts(found: Discovery, folder: Path) -> list[Output]:
    """A folder for each context, with each of its regions on a transparent ground."""
    collection = found.regions.collection

    @lru_cache(maxsize=1)
    def pixels(image: int) -> Pixels:
        return decode(collection.folder / collection.pictures[image].file, CUTOUT_SIDE)

    def write(image: int, number: int, path: Path, progress: Progress) -> None:
        mask = found.regions.store.mask(collection.pictures[image])
        Image.fromarray(cut_out(pixels(image), mask, number)).save(path, "PNG", compress_level=1)

    # The numbers keep apart the names that are equal once they are safe.
    homes = [folder / safe_name(f"{context + 1} {name}") for context, name in enumerate(found.names)]
    return [
        Output(homes[context] / f"{stem} ({image + 1}-{number + 1}).png", partial(write, image, number))
        for image, stem in enumerate(safe_name(Path(each.file).stem, LONGEST_STEM) for each in collection.pictures)
        for number, (_, _, context) in enumerate(_facts(found, image))
    ]


EXTRAS: dict[str, Callable[[Discovery, Path], list[Output]]] = {"masks": masks, "cut-outs": cutouts}


def kept_out_of_scans(found: Discovery, folder: Path) -> list[Output]:
    """Masks and cut-outs that are written inside the image folder must not join the collection."""
    is_inside = folder.resolve().is_relative_to(found.regions.collection.folder.resolve())
    return [Output(folder / REGIONS_TAG, lambda path, progress: path.touch())] if is_inside else []


def export_folder(found: Discovery, parent: Path, extra: str = "") -> Export:
    """Plan a new folder in `parent`, with contexts.json, regions.csv and perhaps one of `EXTRAS`."""
    options = (parent / ("contexts" if number == 1 else f"contexts {number}") for number in count(1))
    folder = next(option for option in options if not option.exists())

    def write_json(path: Path, progress: Progress) -> None:
        path.write_bytes(json_bytes(contexts_json(found)))

    outputs = [Output(folder / "contexts.json", write_json), Output(folder / "regions.csv", partial(_table, found))]
    outputs = kept_out_of_scans(found, folder) + outputs
    return Export(folder, outputs + (EXTRAS[extra](found, folder / extra) if extra else []), [])


def _table(found: Discovery, path: Path, progress: Progress) -> None:
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)
        for image in found.regions.covered.tolist():
            progress.check()
            name, category = inert(found.regions.collection.pictures[image].file, "./"), inert(_category(found, image))
            for number, (area, feature, context) in enumerate(_facts(found, image), 1):
                part = inert(found.parts.names[found.parts.of_features[feature]])
                table.writerow([name, number, area, feature, context, inert(found.names[context]), category, part])


def _category(found: Discovery, image: int) -> str:
    """With the parser off, the context of the image's largest region stands in."""
    return found.category(image) or found.names[found.contexts.of_regions[found.regions.starts[image]]]


def _facts(found: Discovery, image: int) -> Iterator[tuple[float, int, int]]:
    """The area, feature and context of each of the image's regions."""
    regions = found.regions
    for region in regions.of(image):
        yield (
            round(float(regions.areas[region]), 4),
            int(regions.features[region]),
            int(found.contexts.of_regions[region]),
        )
