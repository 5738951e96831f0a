"""The JSON that `msnn cluster` writes too."""

from pathlib import Path
from typing import Any

from msnn_gui.collection.report import collection_json, json_bytes
from msnn_gui.progress import Progress
from msnn_gui.project.exports.model import Contents, Format, Output


def document(contents: Contents) -> dict[str, Any]:
    data, pictures, tree = collection_json(contents.collection), contents.collection.pictures, contents.tree
    data["images"] = [
        data["images"][image]
        | {"cluster": next(iter(ids), None), "leaf": _node(tree.leaves[image]) if tree else None}
        | _decisions(contents, image)
        for image, ids in contents.homes.items()
    ]
    data["clusters"] = [
        {
            "id": position,
            "name": group.name,
            "score": group.score,
            "sources": list(group.sources),
            "modalities": list(group.modalities),
            "node": _node(group.node),
            "members": [pictures[image].file for image in group.members.tolist()],
        }
        for position, group in enumerate(contents.groups)
    ]
    data["tree"] = [{"id": node, "parent": _node(parent)} for node, parent in enumerate(tree.parents if tree else ())]
    return data


def _node(node: int) -> int | None:
    return int(node) if node >= 0 else None


def _decisions(contents: Contents, image: int) -> dict[str, Any]:
    decisions = {
        "tags": contents.tags.get(image),
        "stars": contents.stars.get(image),
        "labels": {name: labels[image] for name, labels in contents.corrected_labels.items() if image in labels}
        or None,
        "set_aside": image in contents.set_aside or None,
    }
    return {key: value for key, value in decisions.items() if value is not None}


def plan(contents: Contents, destination: Path, progress: Progress) -> list[Output]:
    return [Output(destination, lambda path, _: path.write_bytes(json_bytes(document(contents))))]


JSON = Format(
    "json", "JSON", "The images with their fields and tags, the clusters and the tree.", ".json", plan, ("best_only",)
)
