from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msnn_gui.collection.fields.dates import BadDate, moment, parse_date, span_in_words
from msnn_gui.collection.fields.inference import inferred
from msnn_gui.collection.fields.numbers import parse_degrees
from msnn_gui.collection.fields.table import FieldTable
from msnn_gui.errors import UserError


def column(*cells, name="value"):
    return inferred(name, len(cells), {image: cell for image, cell in enumerate(cells) if cell})


def values(field):
    return [field.value(image) for image in range(field.size)]


@pytest.mark.parametrize(
    ("written", "text", "words"),
    [
        ("1938", "1938", "1938"),
        ("c. 1630", "c. 1630", "1630"),
        ("[ca. 1630?]", "[ca. 1630?]", "1630"),
        ("June 1973", "1973-06", "June 1973"),
        ("3. März 1973", "1973-03-03", "3 March 1973"),
        ("Wednesday, May 3rd, 2023", "2023-05-03", "3 May 2023"),
        ("03-May-23", "2023-05-03", "3 May 2023"),
        ("2023:05:03 10:11:12", "2023-05-03T10:11:12", "3 May 2023"),
        ("2023-05-03T23:11:12.345-04:00", "2023-05-03T23:11:12-04:00", "3 May 2023"),
        ("5/31/2023 1:05 PM", "2023-05-31T13:05:00", "31 May 2023"),
        ("Wed May 03 10:11:12 +0000 2023", "2023-05-03T10:11:12+00:00", "3 May 2023"),
        ("03.05.2023", "2023-05-03", "3 May 2023"),
        ("2023年5月3日", "2023-05-03", "3 May 2023"),
        ("1938–41", "1938–41", "1938 to 1941"),
        ("1930s", "1930s", "1930 to 1939"),
        ("17th century", "17th century", "1600 to 1699"),
        ("3–5 May 2023", "3–5 May 2023", "3–5 May 2023"),
        ("2023-04-28 to 2023-05-02", "2023-04-28 to 2023-05-02", "28 April – 2 May 2023"),
        ("500 BC", "500 BC", "500 BC"),
    ],
)
def test_dates_as_people_write_them(written, text, words):
    date = parse_date(written)
    assert (date.text, span_in_words(date.start, date.end)) == (text, words)


@pytest.mark.parametrize(
    "written", ["2023-02-30", "2023:13:01 10:00:00", "31 June 1973", "2023-05-03 25:00", "1/2/2024"]
)
def test_impossible_and_ambiguous_dates_are_refused(written):
    with pytest.raises(BadDate):
        parse_date(written)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.datetimes(datetime(1000, 1, 1)), st.sampled_from(["%Y-%m-%d %H:%M", "%d %B %Y %H:%M", "%d.%m.%Y %H:%M"]))
def test_a_written_moment_is_read_back(at, form):
    assert moment(parse_date(at.strftime(form)).start) == at.replace(second=0, microsecond=0)


def test_a_column_settles_the_order_of_day_and_month_or_says_that_it_cannot():
    assert values(column("01/02/2024", "13/02/2024")) == ["2024-02-01", "2024-02-13"]
    assert values(column("01/02/2024", "02/13/2024")) == ["2024-01-02", "2024-02-13"]
    unsure = column("01/02/2024", "03/03/2024")
    assert values(unsure) == ["01/02/2024", "2024-03-03"]
    assert list(unsure.flaws) == [0]
    assert "day and month" in unsure.flaws[0].reason


@pytest.mark.parametrize(
    ("name", "cells", "kind", "expected"),
    [
        ("price", ["1,5", "1.200,25", ""], "number", [1.5, 1200.25, None]),
        ("price", ["$1,200.50", "-3"], "number", [1200.5, -3]),
        ("price", ["1,200", "3"], "text", ["1,200", "3"]),
        ("loss", ["(3.5)", "2-", "１２"], "number", [-3.5, -2, 12]),
        ("date", ["45049", "45049.5"], "date", ["2023-05-03", "2023-05-03T12:00:00"]),
        ("box", ["007", "12"], "text", ["007", "12"]),
        ("width", ["1920", "1080"], "number", [1920, 1080]),
        ("Year", ["1920.0", "n.d."], "date", ["1920", None]),
        ("size", ["3", "large", "4", "small"], "text", ["3", "large", "4", "small"]),
        ("tags", ["a, b", "['b', 'c']"], "list", [["a", "b"], ["b", "c"]]),
    ],
)
def test_columns_are_typed_without_giving_a_wrong_value(name, cells, kind, expected):
    field = column(*cells, name=name)
    assert (field.kind, values(field)) == (kind, expected)


def test_a_stray_cell_is_empty_with_the_reason():
    field = column("1", "2", "3", "4", "five")
    assert values(field) == [1, 2, 3, 4, None]
    assert field.flaws[4].written == "five"
    assert "not a number" in field.flaws[4].reason


@pytest.mark.parametrize("written", ["-9.14", "-9,14", "9° 8' 24\" W", "9,8.4W", "9 deg 8' 24.00\" W", "W 9.14"])
def test_coordinates(written):
    assert parse_degrees(written, 180) == pytest.approx(-9.14)


@pytest.fixture
def table():
    return FieldTable(
        [
            column("1938", "June 1940", "2023-05-03T10:00:00", "", name="date"),
            column("1", "2.5", "4", "5", name="rating"),
            column("a", "a/b", "ab", "c", name="folder"),
            column("x, y", "y", "", "z", name="tags"),
        ]
    )


@pytest.mark.parametrize(
    ("condition", "images"),
    [
        ("date=1938..1940", [0, 1]),
        ("date=2023-05-03", [2]),
        ("Date=..1939", [0]),
        ("date=", [3]),
        ("rating=2.5..", [1, 2, 3]),
        ("rating=4", [2]),
        ("folder=A", [0, 1]),
        ("tags=y", [0, 1]),
    ],
)
def test_where(table, condition, images):
    assert np.flatnonzero(table.where(condition)).tolist() == images


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("ratng=4", "Did you mean 'rating'"),
        ("rating", "FIELD=VALUE"),
        ("rating=high", "takes a number"),
        ("rating=5..1", "backwards"),
        ("date=2023-02-30", "takes a date"),
        ("folder=1..2", "no range"),
    ],
)
def test_a_bad_condition_names_the_cause(table, condition, message):
    with pytest.raises(UserError, match=message):
        table.where(condition)
