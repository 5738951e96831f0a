"""The words that name parts. words.txt is the list."""

from functools import cache
from pathlib import Path


@cache
def part_words() -> dict[str, tuple[str, ...]]:
    """For each name, all the words that count towards it, itself first."""
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    groups = (tuple(line.replace(":", ",").split(", ")) for line in lines if not line.startswith("#"))
    return {words[0]: words for words in groups}


def part_prompts() -> list[str]:
    return [word for words in part_words().values() for word in words]
