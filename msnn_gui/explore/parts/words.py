"""The words that name parts. words.txt is the list."""

from functools import cache
from pathlib import Path


@cache
def part_words() -> dict[str, tuple[str, ...]]:
    """For each name, all the words that count towards it, itself first."""
    groups = (tuple(line.replace(":", ",").split(", ")) for line in _lines() if " > " not in line)
    return {words[0]: words for words in groups}


def part_prompts() -> list[str]:
    return [word for words in part_words().values() for word in words]


@cache
def broad_words() -> dict[str, set[str]]:
    """For each word that takes in other parts, their names."""
    found: dict[str, set[str]] = {}
    for word, names in (line.split(" > ") for line in _lines() if " > " in line):
        for name in names.split(", "):
            found.setdefault(word, set()).update({name, *found.get(name, ())})
    return found


def _lines() -> list[str]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
