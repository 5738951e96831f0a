"""A tag's path: its name under those of its parents, as in "Animals/Horses"."""

import unicodedata
from collections.abc import Iterable

from msnn_gui.errors import UserError

LONGEST_NAME = 200
DEEPEST = 20


def tidy(path: str) -> str:
    names = [" ".join(name.split()) for name in unicodedata.normalize("NFC", path).replace("›", "/").split("/")]
    names = [name for name in names if name]
    if not names:
        raise UserError("A tag needs a name.")
    if max(map(len, names)) > LONGEST_NAME or len(names) > DEEPEST:
        raise UserError(f"A tag can be {DEEPEST} levels deep, with at most {LONGEST_NAME} characters in each name.")
    return "/".join(names)


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def title_of(path: str) -> str:
    return path.replace("/", " › ")


def lineage(path: str) -> list[str]:
    """The path's parents from the top, and then itself."""
    names = path.split("/")
    return ["/".join(names[: end + 1]) for end in range(len(names))]


def is_within(path: str, branch: str) -> bool:
    """Everything is within the branch ""."""
    return not branch or f"{path}/".startswith(f"{branch}/")


def in_order(paths: Iterable[str]) -> list[str]:
    """With the parents that they imply, each before its children."""
    return sorted({each for path in paths for each in lineage(path)}, key=lambda path: path.casefold().split("/"))


class Spelling:
    """Paths that differ only in case are one tag, spelt as it was first."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._known = {path.casefold(): path for path in in_order(paths)}

    def __call__(self, written: str) -> str:
        path = ""
        for name in tidy(written).split("/"):
            path = f"{path}/{name}".lstrip("/")
            path = self._known.setdefault(path.casefold(), path)
        return path


def meant_by(typed: str, paths: Iterable[str]) -> list[str]:
    """The tags in a typed list. A name alone stands for the one tag that has it, however deep."""
    known = in_order(paths)
    spelling, found = Spelling(known), []
    is_one = tidy(typed).casefold() in {each.casefold() for path in known for each in (path, name_of(path))}
    for written in [typed] if is_one else filter(str.strip, typed.split(",")):
        namesakes = [path for path in known if name_of(path).casefold() == tidy(written).casefold()]
        found.append(namesakes[0] if len(namesakes) == 1 else spelling(written))
    return list(dict.fromkeys(found))
