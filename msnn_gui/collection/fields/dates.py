"""Dates as people write them, each read as the stretch of time that it names."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

DAY = 86_400
YEAR = 365.2425 * DAY

_EPOCH = datetime(1970, 1, 1)
_MONTH_NAMES = (  # English, German, French, Spanish, Italian, Portuguese and Dutch
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mars marzo março maart mrt mrz",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
MONTHS = [names.split()[0].title() for names in _MONTH_NAMES]
_MONTH_OF = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d)?")
_TIME = re.compile(
    r"(?:t|,? (?:at |um |à )?)(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)? ?(?:([ap])\.?m\.?)? ?"
    r"(?:(z|utc|gmt)?(?:([+-]\d\d):?(\d\d)?)?|[a-z]{3,4})$"
)
_ROUGHLY = re.compile(
    r"^(c|ca|circa|about|around|approx|probably|possibly|um|vers|early|mid|late)\b[. -]*|^c(?=\d)|[~?]"
)
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(st|nd|rd|th|er)\b|\b(of|de)\b")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/:.年] ?(\d\d?)(?:月|[-/:.月] ?(\d\d?)[日.]?)?|年)|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(?:(\d\d?)\2 ?(\d\d|\d{4})|(\d{4}))")


class Date(NamedTuple):
    """`start` and `end` are seconds from 1970 on the clock where it happened; `end` is not included."""

    text: str  # ISO 8601 to the precision given, or the words as written where ISO cannot say them
    start: float
    end: float


class BadDate(ValueError):
    """Written like a date, but not one."""


class AmbiguousDate(BadDate):
    def __init__(self, year: Date) -> None:
        super().__init__("day and month could be either way round, so only the year is used")
        self.year = year


def parse_date(written: str, day_first: bool | None = None) -> Date | None:
    """None if this is not written like a date. `day_first` settles 01/02/2024."""
    try:
        if _ISO.fullmatch(written):
            start = (datetime.fromisoformat(written) - _EPOCH).total_seconds()
            return Date(written, start, start + (1 if "T" in written else DAY))
        if len(written) > 60:
            return None
        text = " ".join(re.sub(r"[\[\]()]", "", written.lower()).split())
        plain = _ROUGHLY.sub("", text).strip()
        found = _point(plain, day_first) or _period(plain, written, day_first)
    except BadDate:
        raise
    except (ValueError, OverflowError):
        raise BadDate("there is no such date") from None
    return found and (found if plain == text else found._replace(text=written))


def timestamp_in(text: str) -> Date | None:
    """Unix time, in seconds or milliseconds, from 1979 to 2033."""
    if not (found := re.fullmatch(r"(1\d{9}|[3-9]\d{8})(\d{3}|\.\d+)?", text)):
        return None
    seconds = int(found[1])
    return Date(datetime.fromtimestamp(seconds, UTC).isoformat(), seconds, seconds + 1)


def is_day_first(column: Iterable[str]) -> bool | None:
    """What the dates that can be read only one way say about the others. None if they are silent, or disagree."""
    pairs = [(int(m[1]), int(m[3])) for m in map(_YEAR_LAST.match, column) if m and m[3]]
    orders = {first > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second) <= 31}
    return orders.pop() if len(orders) == 1 else None


def moment(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=min(max(seconds, -62_135_596_800), 253_402_300_799))


def year_start(year: int) -> float:
    return (datetime(year, 1, 1) - _EPOCH).total_seconds() if 1 <= year <= 9999 else (year - 1970) * YEAR


def span_in_words(start: float, end: float) -> str:
    """`3–5 May 2023`, `June 1973` or `1938 to 1941`: whole months and years are given as such."""
    first, last = moment(start), moment(max(start, end - 1))
    if start < year_start(1):
        return " to ".join(dict.fromkeys(_year_in_words(seconds) for seconds in (start + DAY, end - DAY)))
    is_months = first.day == 1 and moment(end).day == 1 and end - start > 27 * DAY
    if (is_months and (first.month, last.month) == (1, 12)) or end - start > 2 * YEAR:
        return " to ".join(dict.fromkeys([str(first.year), str(last.year)]))
    days = 0 if is_months or end - start > 62 * DAY else 1
    one, other = ([str(at.day)] * days + [MONTHS[at.month - 1], str(at.year)] for at in (first, last))
    while one and one[-1] == other[len(one) - 1]:
        one.pop()
    return (" ".join(one) + ("–" if len(one) == 1 else " – ") if one else "") + " ".join(other)


def _year_in_words(seconds: float) -> str:
    year = int(seconds // YEAR) + 1970
    return str(year) if year > 0 else f"{1 - year} BC"


def _years(text: str, first: int, last: int) -> Date:
    return Date(text, year_start(first), year_start(last + 1))


def _point(text: str, day_first: bool | None) -> Date | None:
    if re.fullmatch(r"\d{3,4}", text) and 100 <= int(text) < 2200:
        return _years(text.zfill(4), int(text), int(text))
    text = re.sub(r"^(.*)( \d\d:\d\d:\d\d(?: [+-]\d{4})?)( \d{4})$", r"\1\3\2", text)  # C's ctime
    time = _TIME.search(text)
    parts = _parts(text[: time.start()] if time else text, day_first)
    if parts is None:
        return None
    year, month, day = parts
    start = (date(year, month, 1 if day is None else day) - _EPOCH.date()).days * DAY
    if day is None:
        end = (date(year + month // 12, month % 12 + 1, 1) - _EPOCH.date()).days * DAY
        return Date(f"{year:04}-{month:02}", start, end)
    if not time:
        return Date(f"{year:04}-{month:02}-{day:02}", start, start + DAY)
    hour = int(time[1]) % 12 + 12 * (time[5] == "p") if time[5] else int(time[1])
    at = datetime(year, month, day, hour, int(time[2]), int(time[3] or 0))
    zone = f"{time[7]}:{time[8] or '00'}" if time[7] else "+00:00" if time[6] else ""
    start = int((at - _EPOCH).total_seconds())
    return Date(at.isoformat() + zone, start, start + (1 if time[3] else 60))


def _parts(text: str, day_first: bool | None) -> tuple[int, int, int | None] | None:
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day = found.group(4, 5, 6) if found[4] else found.group(1, 2, 3)
        is_years = not day and "-" in text and int(month or 0) > 12  # 1938-41
        return None if is_years or not month else (int(year), int(month), int(day) if day else None)
    if found := _YEAR_LAST.fullmatch(text):
        if found[5]:
            return int(found[5]), int(found[1]), None
        first, second, full = int(found[1]), int(found[3]), _full_year(found[4])
        if first == second or max(first, second) > 12 or (day_first is None and found[2] == "."):
            day_first = second <= 12
        if day_first is None:
            raise AmbiguousDate(_years(text, full, full))
        return (full, second, first) if day_first else (full, first, second)
    words = re.findall(r"[^\W\d]+|\d+", _FILLER.sub(" ", text))
    numbers = sorted((word for word in words if word.isdecimal()), key=lambda word: len(word) > 2)
    names = [word for word in words if not word.isdecimal()]
    if len(names) != 1 or names[0] not in _MONTH_OF or not 1 <= len(numbers) <= 2:
        return None
    if len(numbers[-1]) < 3 and (len(numbers) == 1 or re.search(r"\d ?[-–] ?\d", text)):
        return None  # "May 12" has no year
    return _full_year(numbers[-1]), _MONTH_OF[names[0]], int(numbers[0]) if len(numbers) == 2 else None


def _full_year(digits: str) -> int:
    """A year of two digits is the latest such year that has begun."""
    now = date.today().year
    return int(digits) if len(digits) > 2 else now - (now - int(digits)) % 100


def _period(text: str, written: str, day_first: bool | None) -> Date | None:
    if found := re.fullmatch(r"(\d{3})(?:0'?s|0er|[-x])", text):
        return _years(written, int(found[1]) * 10, int(found[1]) * 10 + 9)
    if found := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)[ -]c(?:ent(?:ury)?)?\.?", text):
        return _years(written, max(1, int(found[1]) * 100 - 100), int(found[1]) * 100 - 1)
    if found := re.fullmatch(r"(\d{1,5})(?: ?[-–] ?(\d{1,5}))? ?b\.?c\.?(?:e\.?)?", text):
        return _years(written, 1 - int(found[1]), 1 - int(found[2] or found[1]))
    if found := re.fullmatch(r"(?:spring|summer|autumn|fall|winter|a\.?d\.?),? (\d{3,4})", text):
        return _years(written, int(found[1]), int(found[1]))
    if found := re.fullmatch(r"(\d{4}) ?[-–—/] ?(\d\d|\d{4})", text):
        first, last = int(found[1]), int(found[1][: 4 - len(found[2])] + found[2])
        if not first <= last < 2200:
            raise BadDate("there is no such date")
        return _years(written, first, last)
    ends = re.split(r" ?[–—] ?| (?:-|to|and|or|bis) |(?<=\d{4}-\d\d-\d\d)/", re.sub("^(between|from) ", "", text))
    if len(ends) == 2 and (end := _point(ends[1], day_first)):
        shared = ends[1].split()[len(ends[0].split()) :]  # 3–5 May 2023
        start = _point(" ".join([ends[0], *shared]), day_first) or _point(ends[0], day_first)
        return Date(written, start.start, end.end) if start and start.start < end.end else None
    return None
