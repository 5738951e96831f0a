"""The shapes that JSON about images comes in, each as rows under a header."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from msnn_gui.collection.images.formats import looks_like_image_name
from msnn_gui.collection.tables.headings import is_text_heading

Record = dict[str, Any]

_TEXT_KEYS = ("caption", "raw", "text", "value", "name", "path", "tag", "title", "label", "_content", "@value")
_MOST_FIELDS = 200
_DEEPEST = 12
_LARGEST_POST = 30  # images; the text at the top of a file with more describes a data set, not its images
_LONGEST_VECTOR = 16


class Listed(str):
    """A cell that was a list: an entry a line."""


def json_rows(text: str) -> Iterator[list[str]]:
    """Raises ValueError, with a reason for the user, unless the text is JSON or JSON Lines."""
    values = list(json_values(text))
    return record_rows(values if len(values) > 1 else values[0] if values else [])


def record_rows(value: Any) -> Iterator[list[str]]:
    records = _records(value)
    counts = Counter(key for record in records for key in record)
    common = dict(counts.most_common(_MOST_FIELDS))
    header = [key for key in counts if key in common]
    yield header
    for record in records:
        row = [record.get(key, "") for key in header]
        while row and not row[-1]:
            row.pop()
        yield row


def json_values(text: str) -> Iterator[Any]:
    # A hook written in Python lets other threads run while a large file is parsed.
    decoder = json.JSONDecoder(strict=False, object_hook=lambda fields: fields)
    position = 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {error.lineno} is not valid JSON ({error.msg})") from None
        except RecursionError:
            raise ValueError("its JSON is nested too deeply") from None
        yield value


def flattened(record: Record, prefix: str = "", depth: int = 5) -> dict[str, str]:
    """Every value as text; those of inner records go under `outer.inner`. Empty ones are left out."""
    flat: dict[str, str] = {}
    for key, value in record.items():
        inner = [value] if isinstance(value, dict) else _objects(value)
        if text := _as_text(value):
            flat[prefix + key] = text
        if inner and depth and (not text or isinstance(value, dict)):
            for item in inner:
                for name, entry in flattened(item, f"{prefix}{key}.", depth - 1).items():
                    if entry != text:
                        flat[name] = Listed(f"{flat[name]}\n{entry}") if name in flat else entry
    return flat


def _as_text(value: Any, depth: int = 3) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list) and depth:
        is_vector = len(value) > _LONGEST_VECTOR and isinstance(value[0], int | float)
        return Listed("" if is_vector else "\n".join(filter(None, (_as_text(item, depth - 1) for item in value))))
    if isinstance(value, dict) and depth:
        return next((_as_text(value[key], depth - 1) for key in _TEXT_KEYS if key in value), "")
    return str(value) if isinstance(value, int | float | date | Decimal) else ""


def _records(value: Any) -> list[dict[str, str]]:
    if isinstance(value, dict) and any("image_id" in note for note in _objects(value.get("annotations"))[:1]):
        return _coco(value)
    if isinstance(value, list):  # a record whose name has no extension is a row too
        return [record for item in value for record in _naming_images(item) or _longest_list([item])]
    if not isinstance(value, dict):
        return []
    is_record = any(is_text_heading(key) and isinstance(item, str) for key, item in value.items())
    found = _naming_images(value, is_top=True) or _longest_list(value)
    return found or ([flattened(value)] if is_record else _keyed_by_file(value))


def _naming_images(value: Any, is_top: bool = False, depth: int = _DEEPEST) -> list[dict[str, str]]:
    """The records at any depth that name an image, each with what the records around it say."""
    if isinstance(value, list) and depth:
        if value and _is_name(value[0]) and not all(map(_is_name, value)):
            return [flattened({"file": value[0], "caption": value[1:]})]
        return [record for item in value for record in _naming_images(item, depth=depth - 1)]
    if not isinstance(value, dict) or not depth:
        return []
    if any(map(looks_like_image_name, value)):
        return _keyed_by_file(value)
    inner = {key: _naming_images(item, depth=depth - 1) for key, item in value.items() if isinstance(item, dict | list)}
    rest = {key: item for key, item in value.items() if not inner.get(key)}
    children = [record for records in inner.values() for record in records]
    is_named = any(_is_name(item) or (isinstance(item, list) and any(map(_is_name, item))) for item in rest.values())
    if not children:
        return [flattened(value)] if is_named else []
    own = {} if is_top and len(children) > _LARGEST_POST else flattened(rest)
    facts = {key: text for key, text in own.items() if not is_text_heading(key)}
    names = {key for key, text in own.items() if _is_name(text)}
    shared = [{key: text for key, text in said.items() if key not in names} for said in (own, facts)]
    records = [shared[any(map(is_text_heading, child))] | child for child in children]
    # Beside one list of records, a name is an album's cover. Beside single records, they are thumbnails or avatars.
    is_album = any(found and isinstance(value[key], list) for key, found in inner.items()) and len(children) > 1
    return [own] if names and not is_album else records


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and looks_like_image_name(value.partition("?")[0] if "://" in value else value)


def _longest_list(value: Any, depth: int = 4) -> list[dict[str, str]]:
    """Where names have no extension, nothing marks the records but their number."""
    if isinstance(value, list):
        pairs = ({"file": item[0], "caption": item[1:]} for item in value if isinstance(item, list) and item)
        return list(map(flattened, [*_objects(value), *pairs]))
    if not isinstance(value, dict) or not depth:
        return []
    inner = [item for item in value.values() if _objects(item) or (isinstance(item, dict) and len(value) < 10)]
    return max((_longest_list(item, depth - 1) for item in inner), key=len, default=[])


def _objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _keyed_by_file(value: Record) -> list[dict[str, str]]:
    records = (
        {**(said if isinstance(said, dict) else {"caption": said}), "file": file} for file, said in value.items()
    )
    return list(map(flattened, records))


def _coco(value: Record) -> list[dict[str, str]]:
    images = {_as_text(image.get("id")): flattened(image) for image in _objects(value.get("images"))}
    kinds = {_as_text(kind.get("id")): kind.get("name") for kind in _objects(value.get("categories"))}
    records = []
    for note in _objects(value["annotations"]):
        image = images.get(key := _as_text(note.get("image_id")), {})
        name = image.get("file_name") or image.get("coco_url") or key
        said = {
            "file_name": name,
            "caption": note.get("caption"),
            "category": kinds.get(_as_text(note.get("category_id"))),
        }
        records.append(flattened(said) | {key: text for key, text in image.items() if key != "id" and "url" not in key})
    return records
