"""The prompt among what an image generator records."""

import json
import re
from collections.abc import Iterator
from typing import Any

SETTINGS = re.compile(r"Negative prompt:|(?:^|\s)Steps: ?\d")

_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*\{)')
_PROMPT_KEYS = ("positive_prompt", "prompt", "positive", "caption", "description", "text")
_NODE_TEXT = re.compile(r"text|string|prompt|value|conditioning|positive|t5xxl|clip_l")


def prompt_in(text: str) -> str:
    """From JSON, or from text that goes on with a negative prompt and settings."""
    return SETTINGS.split(without_json(text))[0]


def without_json(text: str) -> str:
    """Raw JSON is no caption, but the prompt in it is."""
    if not _JSON_START.match(text):
        return text
    try:
        return _prompt(json.loads(text, strict=False))
    except (ValueError, RecursionError):
        return ""


def _prompt(value: Any) -> str:
    if isinstance(value, list):
        return next(filter(None, map(_prompt, value)), "")
    if not isinstance(value, dict):
        return ""
    if nodes := {key: node["inputs"] for key, node in value.items() if _is_node(node)}:
        starts = [inputs.get("positive") for inputs in nodes.values() if "positive" in inputs]
        starts = starts or [inputs.get("conditioning") for inputs in nodes.values()]
        seen: set[str] = set()
        return "\n".join(dict.fromkeys(text for start in starts for text in _upstream(start, nodes, seen)))
    fields = {key.casefold(): field for key, field in value.items()}
    said = (fields[key] for key in _PROMPT_KEYS if isinstance(fields.get(key), str))
    return next(said, "") or _prompt([field for key, field in fields.items() if "negative" not in key])


def _is_node(node: Any) -> bool:
    return isinstance(node, dict) and "class_type" in node and isinstance(node.get("inputs"), dict)


def _upstream(source: Any, nodes: dict[str, dict[str, Any]], seen: set[str]) -> Iterator[str]:
    """The texts that flow into one input of a node graph, where a link is `[node, output]`."""
    if isinstance(source, str):
        yield source
    elif isinstance(source, list) and source and (node := str(source[0])) in nodes and node not in seen:
        seen.add(node)
        for name, value in nodes[node].items():
            if _NODE_TEXT.search(name) and "negative" not in name:
                yield from _upstream(value, nodes, seen)
