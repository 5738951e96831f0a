"""Rebuild resources/sample from Debian's openclipart-png and openclipart-svg packages.

Each drawing's own SVG metadata must dedicate it to the public domain; it also gives the caption and the credit.
"""

import csv
import html
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from defusedxml import ElementTree
from PIL import Image, ImageOps

from msnn_gui.collection.images.decode import decode

CLIPART = Path("/usr/share/openclipart")
SAMPLE = Path(__file__).resolve().parent.parent / "resources" / "sample"
PUBLIC_DOMAIN = "http://web.resource.org/cc/PublicDomain"
SIDE = 448

# The packages' folders, and how many drawings to take from each.
THEMES = {
    "animals/birds": 24,
    "animals/bugs": 24,
    "buildings/homes": 28,
    "food/beverages": 22,
    "food/desserts": 28,
    "food/fruit": 36,
    "people/clothing/hats": 16,
    "plants/flowers": 22,
    "recreation/games/cards/ornamental": 20,
    "recreation/music": 22,
    "signs_and_symbols/flags/europe": 22,
    "transportation/roadsigns": 18,
    "transportation/vehicles": 18,
}
# Parts of the file names of drawings that are filed under the wrong theme, or do not read well when small.
LEFT_OUT = """
    _bw mirjam simbolo_egizio platter manager cigno_di_notte contour_bat lumaca c_rollandin virus mostriciattolo
    icecube ice_cube noi_due corks barrel ontologia tile_orange juice_glass tree_whit pie_cherry candied leisler
    cartoon_tree parking_romus quay_sign cycle_ curve_ahead crossroads beethove bach_ handel man_singing piano_geraint
    duck_yellow baby-tux blue_dragonfly ragno_figo rooster_01 aquila_frontale nws_gov stop.png
    acquila_architetto_franc_04 zanzara shelby lighthouse little_ship sledge rca_stereo boombox full_bloom bejewelled
    green_fedora apple_juice france_ spain_ uk_ belgium_ finland_ andorre ukrainian germany_ russia_ italy_
    netherlands_
"""
BATCH_TITLE = re.compile(r"clipart|r1\d |svg|etiquette|collection", re.IGNORECASE)  # of an upload, not of the drawing
NOISE = re.compile(r"hash|.*\d.*|clip ?art|svg|unsorted|.*_.*|architetto.*|united nations member")


@dataclass(frozen=True)
class Drawing:
    source: Path  # relative to the packages' png folder
    title: str
    keywords: tuple[str, ...]
    artist: str
    image: Image.Image

    @cached_property
    def miniature(self) -> np.ndarray:
        return np.asarray(self.image.resize((16, 16), Image.Resampling.BOX), dtype=float)


def main() -> None:
    drawings: list[Drawing] = []
    for theme, count in THEMES.items():
        drawings += pick(theme, drawings)[:count]
    shutil.rmtree(SAMPLE, ignore_errors=True)
    SAMPLE.mkdir(parents=True)
    uses: Counter[str] = Counter()
    rows = []
    for drawing in drawings:
        name = "-".join(re.findall(r"[a-z0-9]+", drawing.title.lower())[:4])
        uses[name] += 1
        file = f"{name}.webp" if uses[name] == 1 else f"{name}_{uses[name]}.webp"
        drawing.image.save(SAMPLE / file, quality=80, method=6)
        caption = f"{drawing.title}. {', '.join(drawing.keywords)}".strip()
        rows.append([file, caption, drawing.artist, "public domain", f"openclipart/{drawing.source.as_posix()}"])
    with (SAMPLE / "captions.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table, lineterminator="\n").writerows(
            [["file", "caption", "artist", "licence", "source"], *sorted(rows)]
        )
    print(f"{len(rows)} images, {sum(file.stat().st_size for file in SAMPLE.iterdir()) / 1e6:.1f} MB")


def pick(theme: str, taken: list[Drawing]) -> list[Drawing]:
    """A theme's drawings, the most colourful first, without near copies of each other or of those taken."""
    picked: list[Drawing] = []
    for drawing in sorted(candidates(theme), key=lambda drawing: -colourfulness(drawing.image)):
        if all(np.abs(drawing.miniature - other.miniature).mean() > 5 for other in taken + picked):
            picked.append(drawing)
    return picked


def candidates(theme: str) -> Iterator[Drawing]:
    for png in sorted((CLIPART / "png" / theme).rglob("*.png")):
        if any(part in png.name for part in LEFT_OUT.split()):
            continue
        source = png.relative_to(CLIPART / "png")
        try:
            svg = ElementTree.parse(CLIPART / "svg" / source.with_suffix(".svg"))
        except (OSError, ValueError, ElementTree.ParseError):
            continue
        if svg.find(".//{*}image") is not None:  # a linked bitmap, drawn as an error message
            continue
        work = svg.find(".//{*}Work")
        licence = None if work is None else work.find("{*}license")
        if licence is None or PUBLIC_DOMAIN not in licence.attrib.values():
            continue
        title = " ".join(html.unescape(work.findtext("{*}title", "")).replace("_", " ").split()).rstrip(".")
        if BATCH_TITLE.search(title):
            title = " ".join(re.findall(r"\d*[a-z]+", png.stem.removesuffix("_simple").removesuffix("_ganson")))
        artist = html.unescape(work.findtext("{*}creator/{*}Agent/{*}title", "")).strip()
        words = ((item.text or "").strip().lower() for item in work.iterfind("{*}subject//{*}li"))
        keywords = tuple(dict.fromkeys(word for word in words if word and not NOISE.fullmatch(word)))
        if title and artist and (image := framed(png)):
            yield Drawing(source, title[0].upper() + title[1:], keywords, artist, image)


def framed(png: Path) -> Image.Image | None:
    """The drawing on a white square with an even margin, or None if it is too small or thin to look good there."""
    with Image.open(png) as header:
        if max(header.size) > 5000:
            return None
    image = Image.fromarray(decode(png, 3 * SIDE))
    image = image.crop(ImageOps.invert(image).point(lambda value: 255 * (value > 8)).getbbox())
    if max(image.size) < 110 or max(image.size) > 3 * min(image.size):
        return None
    image.thumbnail((SIDE * 7 // 8, SIDE * 7 // 8), Image.Resampling.LANCZOS)
    side = max(image.size) * 8 // 7
    square = Image.new("RGB", (side, side), "white")
    square.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    return square


def colourfulness(image: Image.Image) -> float:
    return float(np.ptp(np.asarray(image), axis=2).mean())


if __name__ == "__main__":
    main()
