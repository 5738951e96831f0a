"""Cutting a caption into terms, in any language."""

import unicodedata
from functools import lru_cache

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+|[{_UNSPACED}]+|\p{{So}}", regex.VERSION1)
_ASCII_WORDS = "".join(letter if letter.isalnum() else " " for letter in map(chr, range(128)))
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]").match
_IS_IDEOGRAPH = regex.compile(r"\p{Han}").match
_CHARACTERS = regex.compile(r"\X").findall

# Rarity already discounts the small words of any language. English ones are dropped outright.
STOP_WORDS = frozenset(
    "a an the and or but of in on at to for from by with without into onto over under up down out off as is are was "  # noqa: SIM905
    "were be been being has have had it its this that these those there their they he she his her him them who which "
    "while some very s".split()
)
_SINGULARS = {
    "men": "man", "women": "woman", "children": "child", "mice": "mouse", "geese": "goose", "feet": "foot",
    "teeth": "tooth", "oxen": "ox", "leaves": "leaf", "wolves": "wolf", "calves": "calf", "knives": "knife",
    "shelves": "shelf", "loaves": "loaf", "cacti": "cactus", "emus": "emu", "menus": "menu", "skis": "ski",
    "taxis": "taxi", "kiwis": "kiwi", "ibises": "ibis", "irises": "iris",
}  # fmt: skip


def words(text: str) -> list[str]:
    """The words as they are written. A script without spaces gives each pair of characters, and each ideograph."""
    if text.isascii():  # several times as fast
        return text.translate(_ASCII_WORDS).split()
    found = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if word.isascii() or not _IS_UNSPACED(word):
            found.append(word)
        else:
            characters = _CHARACTERS(word)
            found += [first + second for first, second in zip(characters, characters[1:], strict=False)]
            found += [one for one in characters if len(characters) == 1 or _IS_IDEOGRAPH(one)]
    return found


@lru_cache(maxsize=1 << 16)
def key_of(word: str) -> str:
    """The same for a word in either case, with or without its Latin accents and its English plural."""
    word = word.casefold()
    plain = word if word.isascii() else regex.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return _stem(_SINGULARS.get(plain, plain))


def _stem(word: str) -> str:
    if len(word) < 4 or not word.isascii():
        return word
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    if word.endswith(("sse", "use", "xe", "che", "she", "oe")) and len(word) > 3:
        return word[:-1]
    return word[:-2] + "y" if word.endswith("ie") and len(word) > 3 else word


def terms(text: str) -> list[str]:
    return [key_of(word) for word in words(text) if word.lower() not in STOP_WORDS]
