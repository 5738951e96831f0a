"""One web page that holds its own thumbnails, and needs neither scripts nor the network."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from pathlib import Path

from msnn_gui.collection.fields.table import Field, FieldTable
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.progress import Progress, parallel_map
from msnn_gui.project.exports.model import Contents, Format, Output
from msnn_gui.project.exports.sections import Section, sections
from msnn_gui.project.exports.web_page import page_head, picture_source
from msnn_gui.sources.catalogue import MODALITIES, describe

MOST_THUMBNAILS = 6000  # about 55 MB; beyond it, the less typical members are listed by name
LONGEST_TEXT = 1000

_COORDINATE_PAIR = re.compile(r"\d\.\d{3,}°? ?[NS]?[,; ]+-?\d{1,3}\.\d{3}|\d ?° ?\d+ ?['′]")


def plan(contents: Contents, destination: Path, progress: Progress) -> list[Output]:
    parts = _with_parents(sections(contents))

    def write(path: Path, progress: Progress) -> None:
        with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
            file.writelines(f"{line}\n" for line in _page(contents, parts, progress))

    return [Output(destination, write)]


def _with_parents(parts: list[Section]) -> list[Section]:
    """A parent that holds no images itself gets a heading too."""
    listed, seen = [], set()
    for part in parts:
        for end in range(1, len(part.path)):
            if part.path[:end] not in seen:
                seen.add(part.path[:end])
                listed.append(Section(part.path[:end], []))
        seen.add(part.path)
        listed.append(part)
    return listed


def _page(contents: Contents, parts: list[Section], progress: Progress) -> Iterator[str]:
    collection = contents.collection
    shown = _per_section([len(part.images) for part in parts])
    thumbnails = Thumbnails(collection.folder, contents.cache)
    fields = list(collection.fields) if contents.options.coordinates else _without_coordinates(collection.fields)
    images = [image for part in parts for image in part.images[:shown]]
    figures = parallel_map(
        lambda image: _figure(contents, image, fields, thumbnails), images, progress, "Making the gallery"
    )
    below: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for part in parts:
        for end in range(1, len(part.path)):
            below[part.path[:end]].update(part.images)
    sizes = [len(below[part.path].union(part.images)) for part in parts]
    title = escape(collection.folder.name)

    yield from page_head(collection.folder.name)
    yield '<nav aria-label="Contents"><b>Contents</b>'
    for number, (part, size) in enumerate(zip(parts, sizes, strict=True)):
        link = f"<span>{escape(part.path[-1])}</span><small>{size:,}</small>"
        yield f'<a href="#c{number}" style="--depth:{len(part.path) - 1}">{link}</a>'
    yield f"</nav><main><h1>{title}</h1><p>{_images(len(contents.homes))}. Click a caption for the details.</p>"
    for number, (part, size) in enumerate(zip(parts, sizes, strict=True)):
        level = min(len(part.path) + 1, 6)
        above = f"<small>{escape(' › '.join(part.path[:-1]))} ›</small>" if part.path[:-1] else ""
        yield f'<section id="c{number}"><header>{above}<h{level}>{escape(part.path[-1])}</h{level}>'
        yield from (f"<small>{_images(size)}</small>", *_chips(part), '</header><div class="grid">')
        yield from (next(figures) for _ in part.images[:shown])
        yield "</div>"
        if rest := [collection.pictures[image] for image in part.images[shown:]]:
            yield f"<details><summary>{len(rest):,} more</summary><ul>"
            yield from (f"<li>{escape(': '.join(filter(None, [p.file, p.caption[:200]])))}</li>" for p in rest)
            yield "</ul></details>"
        yield "</section>"
    yield "</main></html>"


def _images(count: int) -> str:
    return f"{count:,} image{'s' * (count != 1)}"


def _chips(part: Section) -> Iterator[str]:
    for name in part.group.modalities if part.group else ():
        assert part.group
        sources = ", ".join(source.title for source in map(describe, part.group.sources) if source.modality == name)
        modality = MODALITIES[name]
        style = f"--light:{modality.light};--dark:{modality.dark}"
        yield f'<span class="chip" style="{style}" title="Held together by: {escape(sources)}">{modality.title}</span>'


def _without_coordinates(table: FieldTable) -> list[Field]:
    """A column may hold them under any heading."""
    unnamed = (field for field in table if field.name not in table.coordinates)
    return [field for field in unnamed if not any(_COORDINATE_PAIR.search(str(value)) for value in field.values)]


def _per_section(sizes: list[int]) -> int:
    """The most thumbnails that a section can have, with the page staying within its limit."""
    left = MOST_THUMBNAILS
    for done, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - done) > left:
            return max(left // (len(sizes) - done), 1)
        left -= size
    return max(sizes)


def _figure(contents: Contents, image: int, fields: list[Field], thumbnails: Thumbnails) -> str:
    picture = contents.collection.pictures[image]
    source = picture_source(picture, thumbnails)
    caption = escape(picture.caption[:LONGEST_TEXT] or picture.file)
    facts = [("file", picture.file), *((field.name, field.text(image)) for field in fields)]
    facts += [(f"{name} (corrected)", labels.get(image, "")) for name, labels in contents.corrected_labels.items()]
    rows = "".join(f"<dt>{escape(name)}<dd>{escape(text[:LONGEST_TEXT])}" for name, text in facts if text)
    marks = ["★" * contents.stars_of(image), *(tag.replace("/", " › ") for tag in contents.tags.get(image, ()))]
    tags = "".join(f'<span class="tag">{escape(mark)}</span>' for mark in marks if mark)
    details = f"<details><summary>{caption}</summary><dl>{rows}</dl></details>"
    return f'<figure><img loading="lazy" alt="{caption}"{source}><figcaption>{details}{tags}</figcaption></figure>'


HTML = Format(
    "html",
    "Web page",
    "One file with a contents list, thumbnails, captions and fields, to open in any browser.",
    ".html",
    plan,
    ("by", "nest", "best_only", "coordinates"),
)
