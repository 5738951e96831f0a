"""Folders as other programs lay them out."""

import json
from types import SimpleNamespace

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from PIL import Image, PngImagePlugin
from PIL.ExifTags import Base

from msnn_gui.collection import walk

A, B = "A ferry leaving the quay", "Snow on the pass"
GRAPH = {
    "1": {"class_type": "Sampler", "inputs": {"negative": ["2", 0], "positive": ["3", 0]}},
    "2": {"class_type": "Encode", "inputs": {"text": "blurry"}},
    "3": {"class_type": "Encode", "inputs": {"text": ["4", 0]}},
    "4": {"class_type": "Primitive", "inputs": {"value": A}},
}
LAYOUTS = {  # the files other than images, and each image's caption
    "records at any depth": (
        {"export.json": {"site": {"pages": [{"items": [{"src": "/m/a.jpg", "content": A}]}]}}},
        {"a.jpg": A},
    ),
    "a parent's text": (
        {"posts.json": [{"title": A, "media": [{"uri": "a.jpg"}, {"uri": "b.jpg", "title": ""}]}]},
        {"a.jpg": A, "b.jpg": A},
    ),
    "not a user's text": (
        {"posts.json": [{"text": A, "photo": "a.jpg", "user": {"description": B, "avatar": "me.png"}}]},
        {"a.jpg": A},
    ),
    "an annotation beside the data": (
        {"tasks.json": [{"data": {"image": "/up/1/8f3a2b1c-ferry.jpg"}, "notes": [{"value": {"text": [A]}}]}]},
        {"ferry.jpg": A},
    ),
    "ids in a list": (
        {"diary.json": {"entries": [{"text": A, "photos": [{"md5": "ab12"}, {"md5": "cd34"}]}]}},
        {"ab12.jpg": A, "cd34.jpg": A},
    ),
    "a script's data": (
        {"posts.js": "window.data = " + json.dumps([{"post": {"full_text": A, "media": [{"url": "//x/QwErTy.jpg"}]}}])},
        {"media/1234567890-QwErTy.jpg": A},
    ),
    "a chat": (
        {
            "chat.json": {
                "name": "Us",
                "messages": [{"text": "hi"}, {"photo": "p/a.jpg", "text": A}, {"photo": "p/b.jpg", "text": ""}],
            }
        },
        {"p/a.jpg": A, "p/b.jpg": ""},
    ),
    "an author with a picture": (
        {"log.json": [{"content": A, "author": {"avatar": "me.png"}, "attachments": [{"url": "f/a.jpg"}]}]},
        {"f/a.jpg": A},
    ),
    "linked data": (
        {"items.json": [{"dcterms:title": [{"@value": A}], "o:media": [{"o:source": "a.jpg"}]}]},
        {"a.jpg": A},
    ),
    "a heading with a long namespace": (
        {"items.csv": f"Dublin Core:Title,Dublin Core:Creator,file\n{A},Jo Lee,a.jpg"},
        {"a.jpg": A},
    ),
    "a record in each folder": (
        {"x/metadata.json": {"name": "a", "description": A}, "y/metadata.json": {"name": "a", "description": B}},
        {"x/a.jpg": A, "y/a.jpg": B},
    ),
    "attributes": ({"via.json": {"a.jpg123": {"filename": "a.jpg", "file_attributes": {"caption": A}}}}, {"a.jpg": A}),
    "a real train": ({"list.csv": "file,tags\na.jpg,train\nb.jpg,bus"}, {"a.jpg": "train", "b.jpg": "bus"}),
    "splits beside the images": ({"a.txt": "train", "b.txt": "val"}, {"a.jpg": "", "b.jpg": ""}),
    "a program's settings": ({"a.txt": "ImageJ=1.53\nimages=3\nunit=um"}, {"a.jpg": ""}),
    "a list of one record": ({"a.jpg.json": [{"SourceFile": "a.jpg", "XMP:Description": A}]}, {"a.jpg": A}),
    "a namespace": ({"items.csv": f"file,dc:description,dc:creator\na.jpg,{A},Jo Lee"}, {"a.jpg": A}),
    "an id": ({"info/photo_4412345678.json": {"description": A}}, {"pics/ferry_4412345678_o.jpg": A}),
    "a suffix": ({"list.csv": f"image_id,caption\n42,{A}\n43,{B}"}, {"val_000042.jpg": A, "val_000043.jpg": B}),
    "an ambiguous suffix": ({"list.csv": f"image_id,caption\n42,{A}"}, {"a_000042.jpg": "", "b_000042.jpg": ""}),
    "a query": ({"list.csv": f"image,caption\n/get?size=2&f=x%2Fa.jpg,{A}"}, {"x/a.jpg": A}),
    "several names": ({"list.csv": f"files,caption\na.jpg; b c.jpg,{A}"}, {"a.jpg": A, "b c.jpg": A}),
    "a series": ({"p.txt": A, "q.txt": B}, {"p_1.jpg": A, "p_2.jpg": A, "q.jpg": B}),
    "a series in a table": ({"list.csv": f"id,caption\np,{A}\nq,{B}"}, {"p_1.jpg": A, "p_2.jpg": A, "q.jpg": B}),
    "a sibling folder": ({"words/x/a.txt": A}, {"pics/x/a.jpg": A, "pics/y/a.jpg": ""}),
    "a missing separator": ({"r.csv": f"image| n| comment\na.jpg| 0| {A}\nb.jpg| 0  {B}"}, {"a.jpg": A, "b.jpg": B}),
    "html": ({"a.txt": "<p>Tea &amp; <i>cake</i></p>x < y <lora:z>"}, {"a.jpg": "Tea & cake\nx < y <lora:z>"}),
    "encoded twice": ({"a.json": {"caption": "Größe".encode().decode("latin-1")}}, {"a.jpg": "Größe"}),
    "short Windows-1252": ({"a.txt": "così è".encode("cp1252")}, {"a.jpg": "così è"}),
    "splits": ({"list.csv": "filepath,tags\na.jpg,train\nb.jpg,test"}, {"a.jpg": "", "b.jpg": ""}),
    "a path": ({"a.txt": "D:\\Scans\\box 1\\a.tif", "b.txt": '{"seed": 1}'}, {"a.jpg": "", "b.jpg": ""}),
    "a generator's sidecar": ({"a.json": GRAPH}, {"a.jpg": A}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(folder, layout):
    files, expected = LAYOUTS[layout]
    for name, content in files.items():
        folder.write(name, content if isinstance(content, str | bytes) else json.dumps(content))
    assert folder.images(*expected).captions() == {file: text for file, text in expected.items() if text}


def test_parquet(folder):
    columns = {"file_name": ["a.jpg", "b.jpg"], "text": [A, B]}
    table = Table.from_pydict({name: Array(cells, DataType.string()) for name, cells in columns.items()})
    write_parquet(table, folder.images("a.jpg", "b.jpg").path / "metadata.parquet")
    assert folder.captions() == {"a.jpg": A, "b.jpg": B}


def test_comments_and_prompts_inside_images(folder):
    info = PngImagePlugin.PngInfo()
    info.add_text("prompt", json.dumps(GRAPH))
    folder.images("a.png", pnginfo=info).images("b.jpg", comment=B).images("c.jpg", comment="Optimized by Squeezer")
    assert folder.captions() == {"a.png": A, "b.jpg": B}


def test_the_same_word_on_every_photo_of_a_camera_is_no_caption(folder):
    for model, names in (("One", ["a.jpg", "b.jpg", "c.jpg"]), ("Two", ["d.jpg"])):
        exif = Image.Exif()
        exif.update({Base.Make: "Acme", Base.Model: model, Base.ImageDescription: "Landscape"})
        folder.images(*names, exif=exif)
    assert folder.captions() == {"d.jpg": "Landscape"}


def test_only_originals_are_photos(folder):
    folder.images("P.photoslibrary/originals/a.jpg", "P.photoslibrary/resources/a.jpg", "X.app/icon.png", "cache/a.jpg")
    folder.write("cache/CACHEDIR.TAG", "")
    assert folder.files() == ["P.photoslibrary/originals/a.jpg"]


def test_a_cloud_placeholder_is_listed_and_not_read(folder):
    folder.images("a.jpg").write(".b.jpg.icloud", "")
    assert [(entry.file, "cloud" in entry.reason) for entry in folder.open().skipped] == [("b.jpg", True)]
    assert walk._is_placeholder(SimpleNamespace(st_file_attributes=0x400020))
    assert not walk._is_placeholder(SimpleNamespace(st_file_attributes=0x20, st_flags=0))


@pytest.mark.parametrize("files", [{"x.txt": A, "y.txt": B}, {"list.csv": f"file,description\nz.jpg,{A}"}])
def test_captions_that_match_nothing_are_named(folder, files):
    for name, content in files.items():
        folder.write(name, content)
    report = folder.images("a.jpg").open().captions
    assert [row.source for row in report.unmatched] == list(files)
    assert report.summary(1) != "No captions"
