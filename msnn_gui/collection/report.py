"""The part of every JSON result that describes the collection."""

import json
from typing import Any

from msnn_gui.collection.model import Collection

FORMAT = 1


def collection_json(collection: Collection) -> dict[str, Any]:
    fields = collection.fields
    return {
        "format": FORMAT,
        "images": [
            {"file": p.file, "caption": p.caption, "width": p.width, "height": p.height, "fields": fields.of(image)}
            for image, p in enumerate(collection.pictures)
        ],
        "skipped": [{"file": skipped.file, "reason": skipped.reason} for skipped in collection.skipped],
    }


def json_bytes(data: dict[str, Any]) -> bytes:
    r"""UTF-8. Undecodable bytes in a file name become \udcXX escapes, from which `os.fsencode` gives them back."""
    return (json.dumps(data, ensure_ascii=False, indent=1) + "\n").encode(errors="backslashreplace")
