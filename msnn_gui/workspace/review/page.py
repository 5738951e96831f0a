"""What is left to review, as one web page with pictures."""

from collections.abc import Iterator
from html import escape
from itertools import islice
from pathlib import Path

from msnn_gui.atomic import write_atomically
from msnn_gui.collection.images.formats import looks_like_image_name
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import os_reason
from msnn_gui.errors import UserError
from msnn_gui.explore.review.findings import runs, summary
from msnn_gui.progress import Progress
from msnn_gui.project.exports.web_page import page_head, picture_source
from msnn_gui.workspace.review.decisions import Review

MOST_PICTURES = 800  # of each kind; the rest are listed by name


def save_page(review: Review, path: Path, progress: Progress) -> None:
    if looks_like_image_name(path.name):
        raise UserError(f"Will not write {path}: it looks like an image.")
    try:
        write_atomically(path, "\n".join(_lines(review, progress)).encode(errors="backslashreplace"))
    except OSError as error:
        raise UserError(f"Cannot write {path}: {os_reason(error)}.") from error


def _lines(review: Review, progress: Progress) -> Iterator[str]:
    collection = review.result.collection
    thumbnails, title = Thumbnails(collection.folder, review.result.cache), f"Review of {collection.folder.name}"
    yield from page_head(title)
    yield '<style>img{object-fit:contain}</style><nav aria-label="Contents"><b>Contents</b>'
    for kind, found in review.left.items():
        yield f'<a href="#{kind.key}"><span>{kind.title}</span><small>{len(found):,}</small></a>'
    yield f"</nav><main><h1>{escape(title)}</h1><p>{len(collection.pictures):,} images · {summary(review.left)}</p>"
    for kind, found in review.left.items():
        count = kind.counted(len(found))
        yield f'<section id="{kind.key}"><header><h2>{kind.title}</h2><small>{count}</small></header>'
        yield f"<p>{kind.hint}</p>" * bool(found)
        room = iter(range(MOST_PICTURES))
        for run in runs(found):
            yield f'<header><h3>{escape(run[0].title)}</h3></header><div class="grid">'
            for image, remark in (pair for one in run for pair in zip(one.images, one.remarks, strict=True)):
                progress.report("Saving the page")
                file = escape(collection.pictures[image].file)
                picture = "".join(
                    f'<img loading="lazy" alt="{file}"{picture_source(collection.pictures[image], thumbnails)}>'
                    for _ in islice(room, 1)
                )
                yield f'<figure title="{file}">{picture}<figcaption>{file}<br>{escape(remark)}</figcaption></figure>'
            yield "</div>"
        yield "</section>"
    yield "</main></html>"
