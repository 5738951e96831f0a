"""The JSON that `msnn cluster` writes too."""

from pathlib import Path
from typing import Any

from msnn_gui.collection.report import collection_json, json_bytes
from msnn_gui.project.exports.model import Contents, Format, Output


def document(contents: Contents) -> dict[str, Any]:
    data, pictures = collection_json(contents.collection), contents.collection.pictures
    data["images"] = [
        data["images"][image] | {"cluster": next(iter(ids), None)} for image, ids in contents.homes.items()
    ]
    data["clusters"] = [
        {
            "id": position,
            "name": group.name,
            "score": group.score,
            "sources": list(group.sources),
            "members": [pictures[image].file for image in group.members.tolist()],
        }
        for position, group in enumerate(contents.groups)
    ]
    return data


def plan(contents: Contents, destination: Path) -> list[Output]:
    return [Output(destination, lambda path, _: path.write_bytes(json_bytes(document(contents))))]


JSON = Format("json", "JSON", "The images, and each cluster's name, score, sources and members.", ".json", plan)
