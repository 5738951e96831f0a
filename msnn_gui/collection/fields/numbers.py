"""Numbers and coordinates as people write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

_LONGEST = 40
_NUMBER = re.compile(r"[$€£¥]? ?([-+]?)[$€£¥]?([\d.,' ]*\d(?:[eE][-+]?\d+)?) ?[%$€£¥]?", re.ASCII)
_FORMS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}' ]\d{{3}})+)(\{mark}\d+)?([eE][-+]?\d+)?")
    for mark, other in (".,", ",.")
}
_PLAIN = str.maketrans("−’", "-'")
_ACCOUNTING_MINUS = re.compile(r"^\((.*\d.*)\)$|^(.*\d)-$")
_DEGREES = re.compile(
    r"([NSEW]?) ?([-+]?\d+(?:\.\d+)?)"
    r"(?:(?: ?°|, ?| deg| ) ?(?:(\d+(?:\.\d+)?)['′’,]? ?(?:(\d+(?:\.\d+)?)[\"″”']{0,2})?)?)?"
    r" ?([NSEW]?)"
)


def parse_number(written: str, decimal_mark: str = ".") -> float | None:
    """Whole numbers are given as `int`."""
    if len(written) > _LONGEST:
        return None
    if not written.isascii():
        written = unicodedata.normalize("NFKC", re.sub("[²³¹¼-¾]", "?", written)).translate(_PLAIN)
    if written.endswith((")", "-")) and not re.fullmatch(r"\(?[12]\d{3}[)-]", written):  # which is a year
        written = _ACCOUNTING_MINUS.sub(r"-\1\2", written)
    found = _NUMBER.fullmatch(written)
    if not found or not _FORMS[decimal_mark].fullmatch(found[2]):
        return None
    number = float(found[1] + re.sub(rf"[^\deE+\-{decimal_mark}]", "", found[2]).replace(",", "."))
    if abs(number) > 1e300:  # sums of such numbers overflow
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def decimal_mark(cells: Iterable[str]) -> str | None:
    """What the numbers that can be read only one way say. None if they are silent."""
    marked = (written for written in cells if "," in written or "." in written)
    votes = sum((parse_number(text, ".") is not None) - (parse_number(text, ",") is not None) for text in marked)
    return "." if votes > 0 else "," if votes < 0 else None


def parse_degrees(written: str, limit: int) -> float:
    """`-9.14`, `-9,14`, `9° 8' 24" W` or XMP's `9,8.4W`. Raises ValueError with a reason for the user."""
    degrees = parse_number(written.replace(",", "."))
    if degrees is None:
        if not (found := _DEGREES.fullmatch(written.strip().upper().replace("DEG", "deg"))):
            raise ValueError("it is not a coordinate")
        minutes, seconds = float(found[3] or 0), float(found[4] or 0)
        size = abs(float(found[2])) + minutes / 60 + seconds / 3600 if max(minutes, seconds) <= 60 else math.inf
        degrees = -size if found[2].startswith("-") or (found[1] or found[5]) in ("S", "W") else size
    if abs(degrees) > limit:
        raise ValueError(f"it is not within ±{limit}°")
    return round(degrees, 7)
