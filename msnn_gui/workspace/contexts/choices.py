"""What a person has chosen about contexts: the method, among the folder's settings, and names, among its edits."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from msnn_gui.contexts.settings import DEFAULTS, DESCRIPTORS, PARSERS, Settings
from msnn_gui.errors import UserError
from msnn_gui.project.edits import Edits

TOPIC = "contexts"
TEACHERS = {
    "": "Parts alone",
    "clusters": "The clusters",
    "tags": "My tags",
    "subfolders": "Subfolders",
    "table": "A table…",
}
_PART = "part:"


@dataclass(frozen=True)
class Choices:
    teacher: str = ""
    table: Path | None = None
    parser: str = "subject"
    descriptor: str = ""  # "" for the best that needs no download
    settings: Settings = DEFAULTS

    def __post_init__(self) -> None:
        for choice, options in (
            (self.teacher, TEACHERS),
            (self.parser, PARSERS),
            (self.descriptor or "look", DESCRIPTORS),
        ):
            if choice not in options:
                raise UserError(f"Choose from {', '.join(map(repr, options))}, not {choice!r}.")
        if self.teacher == "table" and not self.table:
            raise UserError("Give the labels table to learn from.")

    def as_json(self) -> dict[str, Any] | None:
        return None if self == Choices() else asdict(self) | {"table": self.table and str(self.table)}

    @classmethod
    def from_json(cls, saved: Any) -> "Choices":
        """The defaults, if nothing usable was saved."""
        try:
            return cls(
                **saved | {"table": saved["table"] and Path(saved["table"]), "settings": Settings(**saved["settings"])}
            )
        except (ValueError, TypeError, KeyError):
            return cls()


def renamed_parts(edits: Edits) -> dict[str, str]:
    return {key.removeprefix(_PART): str(name) for key, name in edits.values.items() if key.startswith(_PART)}


def rename_part(edits: Edits, given_names: Iterable[str], name: str) -> Edits:
    """An empty name brings back the given ones. Another part's name joins the two."""
    name = " ".join(name.split())
    for given in given_names:
        edits = edits.with_value(_PART + given, name if name not in ("", given) else None)
    return edits
