"""What fields say about a set of images, and which images have a value that is searched for."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.fields.dates import DAY, BadDate, parse_date, span_in_words
from msnn_gui.collection.fields.table import Field, FieldTable, Mask, Value

_BY = re.compile(r"creator|artist|author|photographer|painter|maker|by.?line", re.IGNORECASE)
_LEAST_EXCESS = 0.3
_LEAST_SURPRISE = 9.0  # nats: about one chance in 10,000, since many values of many fields are tried
_LONGEST_VALUE = 80
_folded_values: WeakKeyDictionary[Field, tuple[str, np.ndarray]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Distinction:
    """A value, or a range of values, that is far commoner in a set than outside it."""

    field: str
    words: str  # "Russell Lee", or "1938 to 1941"
    share: float  # of the set
    elsewhere: float  # the share of the other images
    value: Value | None = None
    bounds: tuple[float, float] | None = None

    @property
    def excess(self) -> float:
        return self.share - self.elsewhere

    @property
    def phrase(self) -> str:
        """`91% by Russell Lee`."""
        leads = {"folder": "in", "place": "in", "country": "in", "camera": "with", "taken": "taken"}
        lead = "by" if _BY.fullmatch(self.field) else leads.get(self.field, f"with {self.field}")
        return f"{self.share:.0%} {lead} {self.words}"


def telling_fields(table: FieldTable) -> list[Field]:
    """Those that could set a cluster apart: neither the same for all images, nor a text of its own for each."""
    return [
        field
        for field in table
        if field.name not in ("file size", *table.coordinates)
        and (len(field.values) > 1 or len(field.images) < field.size)
        and (field.is_ordered or 2 * len(field.values) <= len(field.images))
    ]


def distinctions(table: FieldTable, images: Indices) -> list[Distinction]:
    """The strongest first, and one at most for each field."""
    found = [one for field in telling_fields(table) if (one := distinction(field, images))]
    if any(one.field == "place" for one in found):
        found = [one for one in found if one.field != "country"]
    found = [one for one in found if one.field != "megapixels"] or [one for one in found if _is_apart(table, one)]
    found = list({(one.words, one.share, one.elsewhere): one for one in reversed(found)}.values())  # twin fields
    return sorted(found, key=lambda one: -one.excess)


def _is_apart(table: FieldTable, size: Distinction) -> bool:
    """A size tells something only if it is at least twice, or at most half, the usual one."""
    assert size.bounds
    field = table[size.field]
    usual = field.bounds[np.searchsorted(np.cumsum(field.totals), field.size / 2), 0]
    return size.bounds[0] >= 2 * usual or size.bounds[1] <= usual / 2


def distinction(field: Field, images: Indices) -> Distinction | None:
    codes, counts = np.unique(field.codes_among(images), return_counts=True)
    others = field.size - len(images)
    if not len(codes) or not others:
        return None
    if field.is_ordered:
        running = np.cumsum(counts)
        # All of the set's values, or all but the outliers if that tells more.
        firsts = np.searchsorted(running, [1, 0.05 * running[-1] + 1e-9])
        lasts = np.searchsorted(running, [running[-1], 0.95 * running[-1]])
        insides = running[lasts] - running[firsts] + counts[firsts]
        totals = [field.totals[codes[a] : codes[b] + 1].sum() for a, b in zip(firsts, lasts, strict=True)]
        best = np.argmax(insides / len(images) - (totals - insides) / others)
        first, last, inside, total = codes[firsts[best]], codes[lasts[best]], insides[best], totals[best]
        low, high = field.bounds[first, 0], field.bounds[first : last + 1, 1].max()
        words, value, bounds = field.range_in_words(low, high), None, (float(low), float(high))
    else:
        best = np.argmax(counts / len(images) - (field.totals[codes] - counts) / others)
        inside, total = counts[best], field.totals[codes[best]]
        words, value, bounds = field.label(codes[best]), field.values[codes[best]], None
    share, elsewhere = float(inside / len(images)), float((total - inside) / others)
    # A range is fitted to the set, so two of its images tell nothing.
    surprise = (len(images) - 2 * field.is_ordered) * _divergence(share, total / field.size)
    if share - elsewhere < _LEAST_EXCESS or surprise < _LEAST_SURPRISE or len(words) > _LONGEST_VALUE:
        return None
    return Distinction(field.name, words, share, elsewhere, value, bounds)


def _divergence(share: float, expected: float) -> float:
    pairs = ((share, expected), (1 - share, 1 - expected))
    return sum(seen * math.log(seen / chance) for seen, chance in pairs if seen > 0 and chance > 0)


def name_by_fields(table: FieldTable, images: Indices, sources: Sequence[str]) -> str:
    """For a cluster whose first source is time, place or a field: `Lisbon, 3–5 May 2023`. Otherwise empty."""
    lead = sources[0] if len(sources) else ""
    if lead.startswith("field:") and (name := lead.removeprefix("field:")) in table:
        found = distinction(table[name], images)
        is_number = table[name].kind == "number"
        return "" if found is None or found.share < 0.7 else f"{name} {found.words}" if is_number else found.words
    if lead not in ("time", "place"):
        return ""
    where, when = _where(table, images), ""
    if table.date and len(codes := table.date.codes_among(images)):
        start, last = table.date.bounds[codes, 0].min(), table.date.bounds[codes, 1].max()
        if "time" in sources or last - start < 62 * DAY:
            when = span_in_words(start, last + 1)
    return ", ".join(filter(None, (where, when)))


def _where(table: FieldTable, images: Indices) -> str:
    """The town or two, else the country or two, of most of the images that have one."""
    for name in ("place", "country"):
        if name in table and len(located := table[name].codes_among(images)):
            codes, counts = np.unique(located, return_counts=True)
            order = np.argsort(-counts, kind="stable")[:2]
            for count, enough in ((1, 0.7), (2, 0.8)):
                if counts[order[:count]].sum() >= enough * len(located):
                    return " and ".join(table[name].label(code).rsplit(", ", 1)[0] for code in codes[order[:count]])
    return ""


def images_with_values(table: FieldTable, query: str) -> Indices:
    """The images whose fields hold each word of the query, as in `Rothstein 1940`, or the date that it spells."""
    masks = [_with_word(table, word) for word in re.findall(r"[^\W_]+", _folded(query))]
    found = np.logical_and.reduce(masks) | _with_date(table, query) if masks and table.names else []
    return np.flatnonzero(found).astype(np.int32)


def _with_word(table: FieldTable, word: str) -> Mask:
    mask = _with_date(table, word)
    edge = r"[^\W_]" if word < "\u0e00" else "(?!)"  # some scripts have no spaces between words
    pattern = re.compile(rf"{word}(?<!{edge}{word})(?!{edge})")
    for field in table:
        if not field.is_ordered:
            text, ends = _searchable(field)
            chosen = np.zeros(len(field.values), bool)
            chosen[np.searchsorted(ends, [found.end() for found in pattern.finditer(text)])] = True
            mask |= field.with_codes(chosen)
    return mask


def _with_date(table: FieldTable, text: str) -> Mask:
    with suppress(BadDate):
        if table.date and (date := parse_date(text.strip())):
            return table.date.between(date.start, date.end - 1)
    return np.zeros(next((field.size for field in table), 0), bool)


def _searchable(field: Field) -> tuple[str, np.ndarray]:
    """The values as one text, and where each ends. Long prose is left to the search of captions."""
    if field not in _folded_values:
        values = [_folded(text) if len(text := str(value)) <= 4 * _LONGEST_VALUE else "" for value in field.values]
        _folded_values[field] = "\n".join(values), np.cumsum([len(value) + 1 for value in values])
    return _folded_values[field]


def _folded(text: str) -> str:
    text = text.casefold()
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
