import csv
import io
import json
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from msnn_gui.collection.limits import MAX_CAPTION_CHARACTERS
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.errors import UserError

A, B = "A café, très près de la gare", "Two dogs; one runs"
BOTH = {"a.jpg": A, "b.jpg": B}
COCO = {
    "info": {"description": "a set"},
    "images": [{"id": 7, "file_name": "b.jpg"}, {"id": 9, "file_name": "a.jpg"}],
    "annotations": [{"id": 7, "image_id": 9, "caption": A}, {"id": 9, "image_id": 7, "caption": B}],
}
PLAIN = f'file,caption\na.jpg,"{A}"\nb.jpg,{B}\n'
FORMS = {
    "metadata.csv": f'file_name,text\na.jpg,"{A}"\nb.jpg,{B}',
    "metadata.jsonl": "\n\n".join(json.dumps({"file_name": f, "text": t}) for f, t in BOTH.items()),
    "kaggle.txt": f"image,caption\na.jpg,{A}\nb.jpg,{B}",
    "results.csv": f"image_name| comment_number| comment\na.jpg| 0| {A}\nb.jpg| 0| {B}",
    "Flickr8k.token.txt": f"a.jpg#0\t{A}\nb.jpg#0\t{B}",
    "spaces.txt": f"a.jpg {A}\nb.jpg: {B}",
    "no header.csv": f"a.jpg,{A}\nb.jpg,{B}",
    "german.csv": f'sep=;\r\nFotos, 2024;;\r\n;;\r\nNr;DATEI;Beschreibung\r\n1;A.JPG;{A}\r\n;;\r\n2;b;"{B}"\r\n',
    "caption first.tsv": f"Caption\tLabel\tImage Path\r{A}\tx\tC:\\p\\a.jpg\r{B}\ty\tC:\\p\\b.jpg",
    "unknown headings.csv": f'kuva,teksti\n"a.jpg" , "{A}"\nb.jpg,{B}',
    "bom.csv": PLAIN.encode("utf-8-sig"),
    "unicode.txt": PLAIN.encode("utf-16"),
    "windows.csv": PLAIN.encode("cp1252"),
    "annotations/coco.json": json.dumps(COCO),
    "object.json": json.dumps(BOTH, indent=2),
    "lists.json": json.dumps({file: [text] for file, text in BOTH.items()}),
    "records.json": json.dumps([{"image": file, "caption": text} for file, text in BOTH.items()]),
    "karpathy.json": json.dumps({"images": [{"filename": f, "sentences": [{"raw": t}]} for f, t in BOTH.items()]}),
}


@pytest.fixture
def pair(folder):
    return folder.images("a.jpg", "b.jpg", "uncaptioned.jpg")


@pytest.mark.parametrize("name", FORMS)
def test_each_form_is_found_and_can_be_chosen(pair, name):
    path = pair.write(name, FORMS[name])
    assert pair.captions() == pair.captions(file=path) == BOTH
    assert pair.open().captions.summary(3) == f"Captions for 2 of 3 images, from {name}"
    assert not pair.open().captions.unmatched
    assert pair.captions(ignore_tables=True) == {}


def test_a_workbook_with_notes_a_title_and_numbers_for_names(folder):
    book = openpyxl.Workbook()
    book.active.append(["Read", "me"])
    for name, rows in {"one": [["Photo", "Caption"], [12, A]], "two": [["Photo", "Caption"], [13, B]]}.items():
        sheet = book.create_sheet(name)
        for row in [["My photos"], [], *rows]:
            sheet.append(row)
    book.save(folder.images("0012.jpg", "0013.jpg").path / "list.xlsx")
    assert folder.captions() == {"0012.jpg": A, "0013.jpg": B}


def test_rows_for_one_image_are_joined_and_other_rows_are_listed(pair):
    pair.images("x/c.jpg", "y/c.jpg")
    pair.write("captions.csv", "file,caption\nz.jpg,lost\na.jpg,one\n\nc.jpg,which\na.jpg,two\n,nameless")
    assert pair.captions() == {"a.jpg": "one\ntwo"}
    assert list(map(str, pair.open().captions.unmatched)) == [
        "captions.csv, row 2: no such image (z.jpg)",
        "captions.csv, row 5: several images have this name (c.jpg)",
        "captions.csv, row 7: no file name",
    ]


def test_rows_about_a_namesake_in_another_folder_are_not_used(pair):
    table = pair.write("../all.csv", "file,caption\nother/a.jpg,no\nphotos/a.jpg,yes\nother/b.jpg,no")
    assert pair.captions(file=table) == {"a.jpg": "yes"}


def test_quotes_line_breaks_and_formulas_stay_as_written(pair):
    pair.write(
        "captions.tsv", 'file\tcaption\na.jpg\t"Stop he said\nb.jpg\t"=1+1\r\n""<b>"""\nuncaptioned.jpg\t"A" or B'
    )
    assert pair.captions() == {"a.jpg": '"Stop he said', "b.jpg": '=1+1\n"<b>"', "uncaptioned.jpg": '"A" or B'}


def test_what_programs_write_for_nothing_is_no_caption(pair):
    pair.write("captions.csv", "file,caption\na.jpg,nan\nb.jpg,a\xa0cat\nuncaptioned.jpg,#N/A")
    assert pair.captions() == {"b.jpg": "a cat"}


def test_one_stray_byte_does_not_garble_the_rest(pair):
    pair.write("captions.csv", PLAIN.encode() + b"uncaptioned.jpg,caf\xe9")
    assert pair.captions() == BOTH | {"uncaptioned.jpg": "caf\ufffd"}


def test_a_whole_article_is_cut_at_the_limit(pair):
    pair.write("captions.csv", "file,caption\na.jpg," + "word " * 50_000)
    assert len(pair.captions()["a.jpg"]) == MAX_CAPTION_CHARACTERS


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("caption,title", "one"),
        ("title,description", "one\ntwo"),
        ("caption_1,caption_2", "one\ntwo"),
        ("artist,text", "two"),
    ],
)
def test_columns_are_known_by_their_headings(pair, header, expected):
    pair.write("table.csv", f"id,file,{header}\n1,a.jpg,one,two")
    assert pair.captions() == {"a.jpg": expected}


def test_unclear_columns_are_asked_about(pair):
    pair.write("table.csv", "file,caption_en,caption_de\na.jpg,a cat,eine Katze")
    assert pair.captions() == {}
    assert "caption_en or caption_de" in pair.open().captions.question
    assert (
        pair.captions(caption_columns=("CAPTION_DE",))
        == pair.captions(caption_columns=("3",))
        == {"a.jpg": "eine Katze"}
    )


@pytest.mark.parametrize(("name", "content"), [("a.txt", "a cat"), ("t.csv", "file,text\na.jpg,a cat")])
def test_what_only_looks_like_captions_gives_way_to_what_says_so(pair, name, content):
    pair.write("todo.txt", "a.jpg needs a tighter crop\nb.jpg is too dark")
    pair.write(name, content)
    assert pair.captions() == {"a.jpg": "a cat"}


def test_tables_may_share_the_images_but_not_disagree(folder):
    for split in ("train", "test"):
        folder.images(f"{split}/1.jpg").write(f"{split}/metadata.csv", f"file_name,text\n1.jpg,in {split}")
    assert folder.captions() == {"test/1.jpg": "in test", "train/1.jpg": "in train"}
    folder.write("old.csv", "file,caption\ntest/1.jpg,another")
    assert folder.open().captions.question == "The captions could come from old.csv or test/metadata.csv."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("labels.csv", "file,label\na.jpg,big cat\nb.jpg,small dog"),
        ("train.txt", "a.jpg 3\nb.jpg 4"),
        ("kinds.csv", "file,kind\na.jpg,cat\nb.jpg,dog"),
        ("README.txt", "These are my photos, all of them.\nSee a.jpg first"),
        ("scan.json", json.dumps({"format": 1, "images": [{"file": "a.jpg", "caption": "stale"}]})),
        ("clusters.csv", "\ufefffile,cluster,name,caption\na.jpg,0,Cats,stale"),
    ],
)
def test_labels_notes_and_our_own_results_are_not_captions(pair, name, content):
    pair.write(name, content)
    report = pair.open().captions
    assert (report.origins, report.unmatched, report.question) == ((), (), "")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"file,caption\nz.jpg,lost", "no row names an image in this folder .one has 'z.jpg'"),
        (b"file,width\na.jpg,3", "none of its columns"),
        (b'{"a.jpg": "one",\n"b.jpg": }', "line 2 is not valid JSON"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_bad_table_is_an_error_if_chosen_and_a_listed_problem_if_found(pair, content, message):
    path = pair.write("captions.csv", content)
    with pytest.raises(UserError, match=message):
        pair.open(file=path)
    assert [row.source for row in pair.open().captions.unmatched] == ["captions.csv"]


def test_a_remembered_table_that_is_gone_does_not_keep_the_folder_shut(pair):
    table = pair.write("../mine.csv", PLAIN)
    recalled = CaptionChoice(table, "file", ("caption",), is_recalled=True)
    assert pair.captions(**vars(recalled)) == BOTH
    table.unlink()
    (problem,) = pair.open(**vars(recalled)).captions.unmatched
    assert str(problem) == f"{table}: it does not exist"


PIECES = ["a.jpg", "b", "file", "caption", "image_id", "images", "annotations", "text é", "1", "\\ud800"]
texts = st.lists(st.sampled_from([*PIECES, *',;|\t"\n\r\0 :{}[]\\']), max_size=30).map("".join)
values = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from([*PIECES, "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(PIECES), inner, max_size=3),
)
contents = (
    st.binary() | (texts | values.map(json.dumps)).map(str.encode) | texts.map(lambda text: text.encode("utf-16"))
)
seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


@settings(seeded, max_examples=250)
@given(contents)
def test_any_bytes_give_captions_or_a_clear_error(pair, content):
    for name in ("a.txt", "b.json", "uncaptioned.xmp", "captions.json"):
        pair.write(name, content)
    assert all(caption.encode() for caption in pair.captions().values())
    with suppress(UserError):
        assert all(caption.encode() for caption in pair.captions(file=pair.write("../table.csv", content)).values())


@seeded
@given(
    st.lists(st.text('ab é猫,;|\t"\n', min_size=1).map(lambda text: f"x{text}y"), min_size=2, max_size=2),
    st.sampled_from(",;|\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_writes_is_read_back(pair, captions, separator, quoting):
    expected = dict(zip(("a.jpg", "b.jpg"), captions, strict=True))
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("file", "caption"), *expected.items()])
    assert pair.captions(file=pair.write("../table.csv", text.getvalue())) == expected
