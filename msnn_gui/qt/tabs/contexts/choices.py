"""What was chosen in the tab for each folder, kept between runs."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from msnn_gui.contexts.settings import DEFAULTS, DESCRIPTORS, PARSERS, Settings
from msnn_gui.errors import UserError
from msnn_gui.qt.platform.preferences import Preferences, folder_key

TEACHERS = {"clusters": "The clusters", "subfolders": "Subfolder names", "table": "A labels table…"}


@dataclass(frozen=True)
class Choices:
    teacher: str = ""  # "" for subfolders if there are any, or else the clusters
    table: Path | None = None
    parser: str = "subject"
    descriptor: str = ""  # "" for the best that needs no download
    settings: Settings = DEFAULTS

    def remember(self, folder: Path) -> None:
        Preferences().set(folder_key("contexts", folder), json.dumps(asdict(self), default=str))

    @classmethod
    def recalled(cls, folder: Path) -> "Choices":
        """The defaults, if nothing usable was kept."""
        try:
            fields = json.loads(Preferences().get(folder_key("contexts", folder), ""))
            fields |= {"table": fields["table"] and Path(fields["table"]), "settings": Settings(**fields["settings"])}
            kept = cls(**fields)
            known = kept.teacher in ("", *TEACHERS) and kept.parser in PARSERS and kept.descriptor in ("", *DESCRIPTORS)
        except (ValueError, TypeError, KeyError, UserError):
            return cls()
        return kept if known else cls()
