"""Cutting a caption into terms, in any language."""

import unicodedata
from functools import lru_cache

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+|[{_UNSPACED}]+|\p{{So}}", regex.VERSION1)
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]").match
_IS_IDEOGRAPH = regex.compile(r"\p{Han}").match
_CHARACTERS = regex.compile(r"\X").findall

# Rarity already discounts the small words of any language. English ones are dropped outright.
STOP_WORDS = frozenset(
    "a an the and or but of in on at to for from by with without into onto over under up down out off as is are was "  # noqa: SIM905
    "were be been being has have had it its this that these those there their they he she his her him them who which "
    "while some very s".split()
)


def words(text: str) -> list[str]:
    """Lower-case words as written. A script without spaces gives each pair of characters, and each ideograph."""
    found = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word.isascii() or not _IS_UNSPACED(word):
            found.append(word)
        else:
            characters = _CHARACTERS(word)
            found += [first + second for first, second in zip(characters, characters[1:], strict=False)]
            found += [one for one in characters if len(characters) == 1 or _IS_IDEOGRAPH(one)]
    return found


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The same for the singular and plural of a regular English noun. Not always a word."""
    if len(word) < 4 or not word.isascii():
        return word
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    if word.endswith(("sse", "use", "xe", "che", "she", "oe")) and len(word) > 3:
        return word[:-1]
    return word[:-2] + "y" if word.endswith("ie") and len(word) > 3 else word


def terms(text: str) -> list[str]:
    return [stem(word) for word in words(text) if word not in STOP_WORDS]
