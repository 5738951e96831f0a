"""The shapes that JSON about images comes in, each as rows under a header."""

import json
from collections.abc import Iterator
from typing import Any

from msnn_gui.collection.images.formats import looks_like_image_name

_TEXT_KEYS = ("caption", "raw", "text", "value", "name", "path")
_MOST_FIELDS = 200


def json_rows(text: str) -> Iterator[list[str]]:
    """Raises ValueError, with a reason for the user, unless the text is JSON or JSON Lines."""
    values = list(json_values(text))
    records = [record for value in values for record in _records(value, is_whole_file=len(values) == 1)]
    header = list({key: None for record in records for key in record})[:_MOST_FIELDS]
    yield header
    for record in records:
        yield [as_text(record.get(key)) for key in header]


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


def as_text(value: Any, depth: int = 3) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list) and depth:
        return "\n".join(filter(None, (as_text(item, depth - 1) for item in value)))
    if isinstance(value, dict) and depth:
        return next((as_text(value[key], depth - 1) for key in _TEXT_KEYS if key in value), "")
    return str(value) if isinstance(value, int | float) else ""


def _records(value: Any, is_whole_file: bool) -> list[dict[str, Any]]:
    if isinstance(value, list):
        pairs = ({"file": item[0], "caption": item[1:]} for item in value if isinstance(item, list) and item)
        return [*_objects(value), *pairs]
    if not isinstance(value, dict):
        return []
    if annotations := _objects(value.get("annotations")):
        return _coco(_objects(value.get("images")), annotations)
    if any(map(looks_like_image_name, value)):
        return _keyed_by_file(value)
    if not is_whole_file or any(isinstance(field, str) and looks_like_image_name(field) for field in value.values()):
        return [value]
    return max(map(_objects, value.values()), key=len, default=[]) or _keyed_by_file(value)


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _keyed_by_file(value: dict[str, Any]) -> list[dict[str, Any]]:
    return [{**(said if isinstance(said, dict) else {"caption": said}), "file": file} for file, said in value.items()]


def _coco(images: list[dict[str, Any]], annotations: list[dict[str, Any]]) -> list[dict[str, Any]]:
    files = {as_text(image.get("id")): image.get("file_name") or image.get("coco_url") for image in images}
    return [
        {"file_name": files.get(as_text(note["image_id"])) or note["image_id"], "caption": note.get("caption")}
        if "image_id" in note
        else note
        for note in annotations
    ]
