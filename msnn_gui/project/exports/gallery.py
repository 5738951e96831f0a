"""One web page that holds its own thumbnails, and needs neither scripts nor the network."""

import base64
import html
import io
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import Picture
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress, parallel_map
from msnn_gui.project.exports.model import Contents, Format, Output
from msnn_gui.sources.catalogue import describe

MOST_THUMBNAILS = 6000  # about 55 MB; beyond it, the less typical members are listed by name
SIDE = 208
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def plan(contents: Contents, destination: Path) -> list[Output]:
    def write(path: Path, progress: Progress) -> None:
        with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
            file.writelines(f"{line}\n" for line in _page(contents, progress))

    return [Output(destination, write)]


def _page(contents: Contents, progress: Progress) -> Iterator[str]:
    collection = contents.collection
    sections = [(g.name, g.members, f" · score {g.score:,.0f}", g.sources) for g in contents.groups]
    sections += [(title, images, "", ()) for title, images in contents.leftovers.items()]
    shown = _per_section([len(members) for _, members, _, _ in sections])
    thumbnails = Thumbnails(collection.folder, contents.cache)
    pictures = [collection.pictures[image] for _, members, _, _ in sections for image in members[:shown]]
    figures = parallel_map(lambda picture: _figure(picture, thumbnails), pictures, progress, "Making the gallery")
    title = html.escape(collection.folder.name)

    yield '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{POLICY}"><title>{title}</title>'
    yield f"<style>{Path(__file__).with_suffix('.css').read_text(encoding='utf-8')}</style>"
    yield '<nav aria-label="Clusters">'
    for number, (name, members, _, _) in enumerate(sections):
        yield f'<a href="#c{number}"><span>{html.escape(name)}</span><small>{len(members):,}</small></a>'
    yield f"</nav><main><h1>{title}</h1><p>Images: {len(contents.homes):,} · Clusters: {len(contents.groups):,} · "
    yield "A cluster's tags say what holds it together.</p>"
    for number, (name, members, score, sources) in enumerate(sections):
        size = f"{len(members):,} image{'s' * (len(members) != 1)}"
        yield f'<section id="c{number}"><header><h2>{html.escape(name)}</h2><small>{size}{score}</small>'
        for source in map(describe, sources):
            tip = html.escape(source.description)
            yield f'<span class="tag {source.modality}" title="{tip}">{html.escape(source.title)}</span>'
        yield '</header><div class="grid">'
        yield from (next(figures) for _ in members[:shown])
        yield "</div>"
        if len(members) > shown:
            yield f"<details><summary>{len(members) - shown:,} more</summary><ul>"
            yield from (f"<li>{html.escape(collection.pictures[image].file)}</li>" for image in members[shown:])
            yield "</ul></details>"
        yield "</section>"
    yield "</main></html>"


def _per_section(sizes: list[int]) -> int:
    """The most thumbnails that a section can have, with the page staying within its limit."""
    left = MOST_THUMBNAILS
    for done, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - done) > left:
            return max(left // (len(sizes) - done), 1)
        left -= size
    return max(sizes)


def _figure(picture: Picture, thumbnails: Thumbnails) -> str:
    try:
        image = Image.fromarray(thumbnails.pixels(picture))
        image.thumbnail((SIDE, SIDE), Image.Resampling.HAMMING)
        image.save(encoded := io.BytesIO(), "JPEG", quality=72)
        source = f' src="data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"'
    except UserError:  # the file has gone, so its name must do
        source = ""
    file, caption = html.escape(picture.file), html.escape(picture.caption[:500])
    picture_tag = f'<img loading="lazy" alt="{caption or file}"{source}>'
    return f'<figure title="{file}\n{caption}">{picture_tag}<figcaption>{file}</figcaption></figure>'


HTML = Format("html", "Web page", "One file with thumbnails and source tags, to open in any browser.", ".html", plan)
