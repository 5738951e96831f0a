"""What the tab's grids list. These run in a worker."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.qt.grid.listing import Cell, Section
from msnn_gui.qt.thumbnails import Cutout
from msnn_gui.qt.widgets.basic import counted

if TYPE_CHECKING:
    from msnn_gui.context_pipeline import Discovery
    from msnn_gui.explore.parts.map import PartsMap

Shelf = tuple[Section, Indices]  # and the region that each of its cells stands for

MOST_ODD = 120
ODD_ENOUGH = 0.25
MOST_ALIKE, COMPANIONS = 1000, 30
ALIKE_ENOUGH = 0.45  # a cosine


def by_context(found: "Discovery", shown: np.ndarray) -> list[Shelf]:
    """Each context as its parts, taking turns. `shown` is a mask over the images."""
    shelves = []
    for name, members, telling in zip(found.names, found.members, found.telling, strict=True):
        regions = found.parts.in_turns(members[shown[found.regions.images[members]]], telling)
        others = found.parts.spelt([each for each in telling if found.parts.names[each.part] not in name][:3])
        shelves.append(_cutouts(found, name, regions, f"{_images(found, regions)}{others and ', with '}{others}"))
    return shelves


def of_part(found: "Discovery", part: int, shown: np.ndarray) -> list[Shelf]:
    """The part in each context that it lives in, with its companions there."""
    from msnn_gui.contexts.kmeans import split

    parts, images, members = found.parts, found.regions.images, found.parts.members[part]
    members, shelves = members[shown[images[members]]], []
    for name, regions in zip(found.names, split(members, found.contexts.of_regions[members]), strict=False):
        if len(regions):
            company = parts.spelt(parts.telling(np.unique(images[regions]), 3, but=part))
            facts = f"{_images(found, regions)}{company and ', with '}{company}"
            shelves.append(_cutouts(found, name, regions, facts, lambda region: (_beside(found, region),)))
    if len(shelves) == 1:
        return [(replace(section, foldable=False), regions) for section, regions in shelves]
    return sorted(shelves, key=lambda shelf: -len(shelf[1]))


def whole_images(found: "Discovery", shown: np.ndarray, ranked: tuple[str, Indices] | None) -> list[Shelf]:
    """By context, or else in the order of an answer."""

    def shelf(title: str, images: Indices) -> Shelf:
        def cell(position: int) -> Cell:
            names = _beside(found, starts[images[position]], itself=True)
            return Cell(
                tuple(names.split(" · ", 1)), tip=f"{found.regions.picture(starts[images[position]]).file}\n{names}"
            )

        images = images[shown[images] & (starts[images] < starts[images + 1])]
        return Section(title, images, cell=cell, foldable=not ranked), starts[images]

    starts, owners = found.regions.starts, (found.regions.images[members] for members in found.members)
    if ranked:
        return [shelf(*ranked)]
    once = (images[np.sort(np.unique(images, return_index=True)[1])] for images in owners)
    return list(map(shelf, found.names, once))


def out_of_place(found: "Discovery", oddness: np.ndarray, shown: np.ndarray) -> list[Shelf]:
    order = np.argsort(-oddness, kind="stable").astype(np.int32)
    order = order[(oddness[order] > ODD_ENOUGH) & shown[found.regions.images[order]]]
    order = order[(np.diff(found.parts.presence.indptr) > 1)[found.regions.images[order]]]  # with some other part
    order = order[np.sort(np.unique(found.regions.images[order], return_index=True)[1])][:MOST_ODD]

    def lines(region: int) -> tuple[str, ...]:
        return found.parts.name(region), f"with {_beside(found, region)}"

    return [_cutouts(found, "Unusual in their company", order, "oddest first", lines, whole=True)]


def parts_map(found: "Discovery") -> "PartsMap":
    from msnn_gui.explore.parts.map import draw_map

    return draw_map(found.parts, found.settings)


def related(found: "Discovery", region: int) -> list[Shelf]:
    alike, cosines = found.relations.lookalikes(region, MOST_ALIKE)
    return [
        _cutouts(found, "Looks like it", alike[cosines >= min(ALIKE_ENOUGH, cosines.max(initial=0))]),
        _cutouts(found, "In the same contexts", found.relations.companions(region, COMPANIONS).regions),
    ]


def cutout(found: "Discovery", region: int, whole: bool = False) -> Cutout:
    from msnn_gui.contexts.cutouts import spotlight

    def render(side: int) -> np.ndarray:
        return spotlight(store.thumbnails.pixels(picture), store.mask(picture), number, side, whole)

    store, picture, number = found.regions.store, found.regions.picture(region), found.regions.number(region)
    return Cutout((number, whole), render)


def _cutouts(
    found: "Discovery",
    title: str,
    regions: Indices,
    facts: str = "",
    lines: Callable[[int], tuple[str, ...]] | None = None,
    whole: bool = False,
) -> Shelf:
    def cell(position: int) -> Cell:
        region = int(regions[position])
        name, file = found.parts.name(region), found.regions.picture(region).file
        tip = f"{name}: {found.regions.areas[region]:.0%} of {file}\n{_beside(found, region, itself=True)}"
        return Cell(lines(region) if lines else (name,), cutout=cutout(found, region, whole), tip=tip)

    return Section(title, found.regions.images[regions], facts=facts, cell=cell, foldable=not whole), regions


def _images(found: "Discovery", regions: Indices) -> str:
    return counted(len(np.unique(found.regions.images[regions])), "image")


def _beside(found: "Discovery", region: int, itself: bool = False) -> str:
    """The other parts of the region's image, largest first."""
    names = dict.fromkeys(map(found.parts.name, found.regions.of(found.regions.images[region])))
    return " · ".join(name for name in names if itself or name != found.parts.name(region))
