"""Remember what the user chose as each folder's captions."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from msnn_gui.atomic import write_atomically
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.paths import data_folder


def remember_choice(folder: Path, choice: CaptionChoice) -> None:
    with suppress(OSError):  # the choice still holds until the folder is closed
        _place(folder).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_place(folder), json.dumps(asdict(choice), default=str).encode())


def recalled_choice(folder: Path) -> CaptionChoice:
    try:
        fields = json.loads(_place(folder).read_bytes())
        fields |= {"file": fields["file"] and Path(fields["file"]), "caption_columns": tuple(fields["caption_columns"])}
        return CaptionChoice(**fields | {"is_recalled": True})
    except (OSError, ValueError, TypeError, KeyError):
        return CaptionChoice()


def _place(folder: Path) -> Path:
    return data_folder() / "captions" / f"{xxh3_64_hexdigest(os.fsencode(os.path.realpath(folder)))}.json"
