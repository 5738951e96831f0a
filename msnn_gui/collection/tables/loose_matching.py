"""Names that share only a part with an image's: an id, a beginning or an end. Whatever is ambiguous matches nothing."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence

from msnn_gui.collection.images.formats import looks_like_image_name, without_extension
from msnn_gui.collection.tables.matching import folded

_LONGEST_SERIES = 20  # images in one post; more are a data set, such as train_1 to train_5000
_SHORTEST_PART = 4
_SHORTEST_ID = 9  # longer than a date
_IN_SERIES = re.compile(r"(.*[^\W_].*)[_ -]\(?\d\d?\)?")


def series_matches(names: Iterable[str], files: Sequence[str], taken: Container[int] = ()) -> dict[str, list[int]]:
    """`post` names `post_1.jpg`, `post_2.jpg` and so on, if they lie in one folder."""
    series: dict[str, dict[str, list[int]]] = {}
    for image, file in enumerate(files):
        if image not in taken and (found := _IN_SERIES.fullmatch(_stem(file))):
            series.setdefault(found[1], {}).setdefault(file.rpartition("/")[0], []).append(image)
    matches = {}
    for name in names:
        folders = {} if looks_like_image_name(name) else series.get(_stem(name), {})
        images = folders.get(name.rpartition("/")[0]) or (next(iter(folders.values())) if len(folders) == 1 else [])
        if 0 < len(images) <= _LONGEST_SERIES:
            matches[name] = images
    return matches


def loose_matches(names: Iterable[str], files: Sequence[str], taken: Container[int] = ()) -> dict[str, list[int]]:
    names = set(names)
    matches = series_matches(names, files, taken)
    wholes: dict[str, set[int]] = {}
    parts: dict[str, set[int]] = {}
    for image, file in enumerate(files):
        if image not in taken:
            wholes.setdefault(_whole(file), set()).add(image)
            for part in [*_parts(file), *_ids(file)]:
                parts.setdefault(part, set()).add(image)
    for name in names - matches.keys():
        tries = [parts.get(_whole(name)), *map(wholes.get, _parts(name)), *map(parts.get, _ids(name))]
        if images := next((images for images in tries if images and len(images) == 1), None):
            matches[name] = list(images)
    claims = Counter(image for images in matches.values() for image in images)
    return {name: images for name, images in matches.items() if all(claims[image] == 1 for image in images)}


def _stem(name: str) -> str:
    name = folded(name[-300:].replace("\\", "/").rpartition("/")[2])
    return without_extension(name) if looks_like_image_name(name) else name


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _stem(name))


def _joined(words: list[str]) -> str:
    return " ".join(word.lstrip("0") for word in words)


def _whole(name: str) -> str:
    return _joined(_words(name))


def _parts(name: str) -> Iterator[str]:
    """Its beginnings and ends, the longest first."""
    words = _words(name)
    for length in range(len(words), 0, -1):
        for part in (words[:length], words[-length:]):
            if sum(map(len, part)) >= _SHORTEST_PART and _joined(part):
                yield _joined(part)


def _ids(name: str) -> list[str]:
    return [word for word in _words(name) if len(word.lstrip("0")) >= _SHORTEST_ID and not word.isalpha()]
