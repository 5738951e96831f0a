import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from msnn_gui.collection import describing
from msnn_gui.collection.fields.bins import bins_of
from msnn_gui.collection.images import reading
from msnn_gui.collection.report import collection_json


def camera(taken="2023:05:03 10:00:00", north=38.0, **tags):
    exif = Image.Exif()
    exif.update({Base.Make: "NIKON CORPORATION", Base.Model: "NIKON D70"} | {Base[k]: v for k, v in tags.items()})
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = taken
    exif.get_ifd(IFD.GPSInfo).update(
        {GPS.GPSLatitude: (north, 42.0, 36.0), GPS.GPSLongitude: (9.0, 8.0, 24.0), GPS.GPSLongitudeRef: "W"}
    )
    return exif.tobytes()


def xmp(**properties):
    attributes = " ".join(f'{name.replace("_", ":")}="{value}"' for name, value in properties.items())
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:lr="http://ns.adobe.com/lightroom/1.0/" {attributes}/></rdf:RDF></x:xmpmeta>"""


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif"])
def test_exif_gives_fields_in_the_report(folder, kind):
    folder.images(f"trip/a.{kind}", exif=camera(ImageDescription="A tram on a hill"))
    image = collection_json(folder.open())["images"][0]
    assert image["caption"] == "A tram on a hill"
    assert image["fields"].items() >= {
        ("folder", "trip"),
        ("taken", "2023-05-03T10:00:00"),
        ("camera", "NIKON D70"),
        ("latitude", 38.71),
        ("longitude", -9.14),
        ("place", "Lisbon, Portugal"),
    }


def test_an_impossible_date_or_coordinate_is_empty_with_the_reason(folder):
    collection = folder.images("a.jpg", exif=camera("2023:02:30 10:00:00", north=138.0)).open()
    assert not collection.fields.of(0).keys() & {"taken", "latitude", "longitude", "place"}
    reasons = {field.name: field.flaws[0].reason for field in collection.fields.flawed}
    assert (reasons["taken"], reasons["latitude"]) == ("there is no such date", "it is not within ±90°")


def test_sidecars_and_the_image_are_merged_field_by_field(folder):
    folder.images("a.jpg", exif=camera(ImageDescription="A tram on a hill"))
    folder.write("a.jpg.xmp", xmp(xmp_Rating=4, lr_hierarchicalSubject="Things|Tram"))
    folder.write("a.xmp", xmp(xmp_Rating=1, dc_title="Line 28"))
    folder.write("a.mov", "")
    assert folder.captions() == {"a.jpg": "Line 28\nA tram on a hill\nTram"}
    assert [folder.fields()["a.jpg"][name] for name in ("rating", "keyword paths")] == [4, ["Things|Tram"]]
    assert folder.open().companions(0) == ["a.jpg.xmp", "a.xmp", "a.mov"]


def test_takeout_fills_gaps_but_leaves_the_cameras_clock(folder):
    folder.images("a.jpg", exif=camera()).images("b.jpg")
    for name, north in (("a", 0.0), ("b", 48.8584)):
        said = {"photoTakenTime": {"timestamp": "1683104400"}, "geoData": {"latitude": north, "longitude": north / 21}}
        folder.write(f"{name}.jpg.json", json.dumps(said | {"creationTime": {"timestamp": "1700000000"}}))
    assert [(fields["taken"], fields["place"]) for fields in folder.fields().values()] == [
        ("2023-05-03T10:00:00", "Lisbon, Portugal"),
        ("2023-05-03T09:00:00+00:00", "Paris, France"),
    ]


def test_every_table_gives_fields_and_one_is_joined_by_an_id(folder, monkeypatch):
    folder.images("1.jpg", "2.jpg").write("labels.csv", "file,label\n1.jpg,cat\n2.jpg,dog")
    folder.write("images.csv", "file;object_id;folder;Lat;Lon\n1.jpg;2;Box 4;38,71;-9,14\n2.jpg;1;Box 5;;")
    folder.write("objects.csv", "id,maker,date\n1,Lee,c. 1630\n2,Lange,June 1973")
    first = folder.fields()
    assert first["1.jpg"].items() >= {
        ("label", "cat"),
        ("maker", "Lange"),
        ("date", "1973-06"),
        ("folder", ""),
        ("folder (images.csv)", "Box 4"),
        ("place", "Lisbon, Portugal"),
    }
    assert not folder.captions()
    assert "label" not in folder.fields(ignore_tables=True)["1.jpg"]
    monkeypatch.delattr(describing, "gathered_fields")
    assert folder.fields() == first


def test_an_unforeseen_fault_in_one_image_costs_only_that_image(folder, monkeypatch):
    encode = reading.thumbnails.encode
    monkeypatch.setattr(reading.thumbnails, "encode", lambda image: encode(image) if image.width > 1 else 1 / 0)
    Image.new("RGB", (1, 1)).save(folder.images("a.png").path / "b.png")
    collection = folder.open()
    assert [[entry.file for entry in part] for part in (collection.pictures, collection.skipped)] == [
        ["a.png"],
        ["b.png"],
    ]


def test_the_other_columns_say_what_a_point_means(folder):
    folder.images("a.jpg").write("stock.csv", "file;price;count\na.jpg;12,25;1.400")
    assert folder.fields()["a.jpg"].items() >= {("price", 12.25), ("count", 1400)}


KEYS = st.sampled_from(
    [
        "taken",
        "date",
        "lat",
        "lon",
        "latitude",
        "gps",
        "place",
        "country",
        "city",
        "make",
        "note",
        "dated",
        "tags",
        "rating",
        "folder",
        "x",
    ]
)  # noqa: SIM905
WORDS = "1 0 -9,5 1e308 12,000 / - . : , c. BC may 31 9999 2023 02 T ° N ( ) [ ] ' ² ٣ \u00a0".split(" ")  # noqa: SIM905
CELLS = st.lists(st.sampled_from([*WORDS, " "]), max_size=6).map("".join)
RECORDS = st.dictionaries(KEYS, CELLS | st.lists(CELLS, max_size=2) | st.floats() | st.integers(), max_size=8)


@settings(max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(RECORDS, RECORDS, RECORDS)
def test_no_value_stops_the_folder(folder, sidecar, first, second):
    folder.images("a.png", "b.png").write("a.json", json.dumps(sidecar))
    folder.write("table.json", json.dumps([{"file": "a.png"} | first, {"file": "b.png"} | second]))
    collection = folder.open()
    json.dumps(collection_json(collection), allow_nan=False)
    for field in collection.fields:
        assert all(map(field.text, field.images))
        assert not field.is_ordered or bins_of(field).counts().sum() == len(field.images)
