"""Corrections to captions. They are edits, laid over what the files say."""

import re
from collections.abc import Iterable, Mapping

from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.project.edits import CAPTION, Edits


def correct(edits: Edits, captions: Mapping[int, str | None]) -> Edits:
    """An empty text leaves an image without a caption. None brings back the files' own."""
    return edits.with_notes(CAPTION, {image: text and text.strip() for image, text in captions.items()})


def replaced(
    collection: Collection,
    images: Iterable[int],
    old: str,
    new: str,
    match_case: bool = False,
    whole_words: bool = False,
) -> dict[int, str]:
    """The captions that change when `old` becomes `new`. Both are plain text."""
    if not old:
        raise UserError("Say what to find.")
    pattern = rf"(?<!\w){re.escape(old)}(?!\w)" if whole_words else re.escape(old)
    found, changed = re.compile(pattern, 0 if match_case else re.IGNORECASE), {}
    for image in images:
        caption = collection.pictures[image].caption
        if (text := found.sub(lambda _: new, caption)) != caption:
            changed[int(image)] = (text if new else re.sub(" {2,}", " ", text)).strip()
    return changed
