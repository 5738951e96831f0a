"""The fields of a collection: for each, its distinct values and which images have which."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from msnn_gui.collection.fields.dates import DAY, BadDate, Date, moment, parse_date, span_in_words
from msnn_gui.collection.fields.numbers import decimal_mark, parse_number
from msnn_gui.collection.tables.headings import meaning_of
from msnn_gui.errors import UserError

Kind = Literal["text", "number", "date", "place", "list"]
Mask = NDArray[np.bool_]
Value = str | float

TOP_FOLDER = "(top folder)"


class Flaw(NamedTuple):
    """A value that could not be read, or only in part."""

    written: str
    reason: str


@dataclass(frozen=True, eq=False)
class Field:
    """Image `images[i]` has `values[codes[i]]`. `images` ascends, and repeats only in a list."""

    name: str
    kind: Kind
    size: int  # of the collection
    values: Sequence[Value]  # distinct, and in order
    images: NDArray[np.int32]
    codes: NDArray[np.int32]
    bounds: NDArray[np.float64]  # values × 2: the least and greatest that each number or date stands for
    flaws: Mapping[int, Flaw] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, kind: Kind, size: int, given: Mapping[int, Any], flaws: Mapping[int, Flaw] = {}) -> "Field":
        """`given` holds text, numbers, `Date`s or lists of text, by image."""
        images = sorted(given)
        items = [given[image] for image in images]
        if kind == "list":
            images = [image for image, entries in zip(images, items, strict=True) for _ in entries]
            items = [entry for entries in items for entry in entries]
        order: Any = {"number": None, "date": lambda date: (date.start, date.end, date.text)}.get(kind, _natural)
        distinct = sorted(set(items), key=order)
        code_of = {value: code for code, value in enumerate(distinct)}
        bounds = [(number, number) for number in distinct] if kind == "number" else []
        if kind == "date":
            bounds, distinct = [(date.start, date.end - 1) for date in distinct], [date.text for date in distinct]
        codes = np.fromiter(map(code_of.__getitem__, items), np.int32, len(items))
        return cls(
            name, kind, size, distinct, np.array(images, np.int32), codes, np.reshape(bounds, (-1, 2)) * 1.0, flaws
        )

    @property
    def is_ordered(self) -> bool:
        return self.kind in ("number", "date")

    def value(self, image: int) -> Value | list[Value] | None:
        """As in JSON."""
        values = [self.values[code] for code in self._codes_of(image)]
        return (values if self.kind == "list" else values[0]) if values else None

    def text(self, image: int) -> str:
        """For people to read; empty if the image has no value."""
        return ", ".join(map(self.label, self._codes_of(image)))

    def label(self, code: int) -> str:
        value = self.values[code]
        if not isinstance(value, str):
            return self.number_in_words(value)
        if self.kind == "date" and re.fullmatch(r"\d{4}-(0\d|1[0-2])(-\d\d(T.*)?)?", value):
            start, last = self.bounds[code]
            return span_in_words(start, last + 1) + (f", {moment(start):%H:%M}" if last - start < DAY - 1 else "")
        return value or TOP_FOLDER

    def number_in_words(self, number: float) -> str:
        if self.name == "file size":
            return f"{number / 1e6:,.1f} MB" if number >= 1e6 else f"{number / 1e3:.3g} kB"
        return f"{number:,.0f}" if abs(number) >= 1e5 else f"{number:.8g}"

    def range_in_words(self, low: float, high: float) -> str:
        if self.kind == "date":
            return span_in_words(low, high + 1)
        return " to ".join(dict.fromkeys(map(self.number_in_words, (low, high))))

    def end_in_words(self, number: float) -> str:
        """For an end of an axis: no finer than the whole field calls for."""
        if self.kind == "number":
            return self.number_in_words(number)
        is_long = self.bounds.max() - self.bounds.min() > 360 * DAY
        words = span_in_words(number, number + 1)
        return words.split(" ", 2)[-1] if is_long and not words.endswith("BC") else words

    @cached_property
    def code_of(self) -> dict[Value, int]:
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def ranks(self) -> NDArray[np.int32]:
        """For sorting: the position in `values` of each image's first value, or `len(values)` if it has none."""
        ranks = np.full(self.size, len(self.values), np.int32)
        ranks[self.images[::-1]] = self.codes[::-1]
        return ranks

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """Each image's number, or the middle of its date in seconds from 1970; NaN if it has none."""
        return np.append(self.bounds.mean(axis=1), np.nan)[self.ranks]

    def counts(self, among: Mask | None = None) -> NDArray[np.intp]:
        """How many images have each value."""
        return np.bincount(self.codes if among is None else self.codes[among[self.images]], minlength=len(self.values))

    @cached_property
    def totals(self) -> NDArray[np.intp]:
        return self.counts()

    def codes_among(self, images: NDArray[np.int32]) -> NDArray[np.int32]:
        """The values of some images, at a cost that does not grow with the collection."""
        starts = self._starts[images]
        lengths = self._starts[images + 1] - starts
        return self.codes[np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())]

    def having(self, wanted: Iterable[Value]) -> Mask:
        """The images with any of these exact values."""
        chosen = np.zeros(len(self.values), bool)
        chosen[[self.code_of[value] for value in wanted if value in self.code_of]] = True
        return self.with_codes(chosen)

    def between(self, low: float, high: float) -> Mask:
        """Both ends are included. A date that spans a period counts where its middle falls."""
        return (self.numbers >= low) & (self.numbers <= high)

    def matching(self, written: str) -> Mask:
        """By a value or a range `LOW..HIGH` as a person types it. Nothing at all finds the images that lack a value."""
        if not written:
            return self.ranks == len(self.values) if self.name != "folder" else self.having([""])
        if self.is_ordered:
            is_as_written = self.kind == "date" and written in self.code_of and not written[:4].isdigit()
            return self.having([written]) if is_as_written else self.between(*self.range_of(written))
        wanted = self._spellings(written)[0]
        mask = self.with_codes(np.array([wanted in self._spellings(str(value)) for value in self.values], bool))
        if ".." in written and not mask.any():
            raise UserError(f"The field {self.name} holds text, such as {self.values[-1]!r}, so it takes no range.")
        return mask

    def range_of(self, written: str) -> tuple[float, float]:
        """A date stands for all of its year, month or day. An end that is left out is the field's own."""
        low, dots, high = (part.strip() for part in written.partition(".."))
        least, most = self._bound(low, 0), self._bound(high if dots else low, 1)
        if least > most:
            raise UserError(f"The range {written} for {self.name} runs backwards.")
        return (
            least if low else min(self.bounds.min(), most),
            most if high or not dots else max(self.bounds.max(), least),
        )

    def _spellings(self, value: str) -> list[str]:
        """A folder answers to each folder above it, and a place to its town and its country."""
        value = value.casefold()
        if self.name == "folder":
            parts = [part for part in re.split(r"[/\\]", value) if part != "."]
            return ["/".join(parts[:end]).rstrip("/") for end in range(len(parts), 0, -1)] or [""]
        return [value, *value.split(", ")] if self.kind == "place" else [value]

    def _bound(self, written: str, end: int) -> float:
        if not written:
            return (-np.inf, np.inf)[end]
        try:
            found = (
                parse_date(written) if self.kind == "date" else parse_number(written, decimal_mark([written]) or ".")
            )
        except BadDate:
            found = None
        if found is None:
            example = "a date, such as 2023, 2023-05 or 2023-05-31" if self.kind == "date" else "a number"
            raise UserError(f"The field {self.name} takes {example}, not {written!r}.")
        return (found.start, found.end - 1)[end] if isinstance(found, Date) else found

    def with_codes(self, chosen: Mask) -> Mask:
        """The images with any value for which `chosen` is true."""
        mask = np.zeros(self.size, bool)
        mask[self.images[chosen[self.codes]]] = True
        return mask

    def _codes_of(self, image: int) -> list[int]:
        return self.codes[self._starts[image] : self._starts[image + 1]].tolist()

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        return np.bincount(self.images + 1, minlength=self.size + 1).cumsum()


class FieldTable:
    def __init__(self, fields: Iterable[Field] = (), columns: Sequence[str] = ()) -> None:
        fields = list(fields)
        self.columns = list(columns)  # the names of those that come from tables
        self._fields = {field.name: field for field in fields if len(field.values)}
        self.flawed = [field for field in fields if field.flaws]  # also those that are left with no value at all

    @property
    def names(self) -> list[str]:
        return list(self._fields)

    def __iter__(self) -> Iterator[Field]:
        return iter(self._fields.values())

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def __getitem__(self, name: str) -> Field:
        """In any letter case. Raises `UserError` for an unknown name."""
        if name in self._fields:
            return self._fields[name]
        folded = {known.casefold(): field for known, field in reversed(self._fields.items())}
        if found := folded.get(name.strip().casefold()):
            return found
        near = get_close_matches(name.casefold(), folded, 1)
        hint = f"Did you mean {folded[near[0]].name!r}?" if near else f"There are: {', '.join(self._fields)}."
        raise UserError(f"No image has a field {name!r}. {hint}")

    @cached_property
    def date(self) -> Field | None:
        """What "when" means here: `taken`, unless a table's column dates more than twice as many images."""
        dates = [field for field in self if field.kind == "date"]
        return max(dates, key=lambda field: len(field.images) * (2 if field.name == "taken" else 1), default=None)

    @cached_property
    def coordinates(self) -> list[str]:
        """The names of all the fields that give a position, under whatever heading."""
        return [name for name in self._fields if meaning_of(name) in ("latitude", "longitude", "position")]

    def of(self, image: int) -> dict[str, Any]:
        return {name: value for name, field in self._fields.items() if (value := field.value(image)) is not None}

    def where(self, condition: str) -> Mask:
        """The images that meet `FIELD=VALUE` or `FIELD=LOW..HIGH`."""
        name = max((name for name in self._fields if condition.startswith(f"{name}=")), key=len, default=None)
        name = name or condition.partition("=")[0]
        if "=" not in condition:
            raise UserError(f"Write a condition as FIELD=VALUE or FIELD=LOW..HIGH, not {condition!r}.")
        return self[name].matching(condition[len(name) + 1 :].strip())

    @property
    def flaw_count(self) -> int:
        return sum(len(field.flaws) for field in self.flawed)


def _natural(text: str) -> tuple[str, str]:
    """`Box 2` comes before `box 10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text[:80].casefold()), text
