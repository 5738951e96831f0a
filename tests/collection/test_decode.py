import base64
import io
import struct
import sys
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin, TiffImagePlugin

from msnn_gui.collection.images import heif
from msnn_gui.collection.images.decode import Unreadable, decode
from msnn_gui.collection.images.thumbnails import Thumbnails, thumbnail_of

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.*")

CORNERS = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]]
SCENE = Image.fromarray(np.array(CORNERS, np.uint8).reshape(2, 2, 3)).resize((96, 64), Image.Resampling.NEAREST)
RAMP = np.tile(np.arange(256), (8, 1))
T = Image.Transpose
STORED_AS = {2: T.FLIP_LEFT_RIGHT, 3: T.ROTATE_180, 4: T.FLIP_TOP_BOTTOM, 5: T.TRANSPOSE, 6: T.ROTATE_90}
STORED_AS |= {7: T.TRANSVERSE, 8: T.ROTATE_270}

# SCENE stored on its side, with the turn given twice as phones do. No permissively licensed library writes HEIC.
TURNED_HEIC = """
    AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAaFtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAADRpbG9jAAAA
    AERAAAIAAQAAAAABxQABAAAAAAAAAKsAAgAAAAACcAABAAAAAAAAAD4AAAA4aWluZgAAAAAAAgAAABVpbmZlAgAAAAABAABodmMxAAAAABVpbmZl
    AgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAAA4GlwcnAAAADAaXBjbwAAAHhodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH/
    /wNwAAADAJAAAAMAAAMAHroCQGEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoCCBhZbqSSmubgIaDAgAAAMAyAAAAwAIQGIAAQAHRAHBcrAiQAAAABNj
    b2xybmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAABAAAAAYAAAABBwaXhpAAAAAAMICAgAAAAJaXJvdAMAAAAYaXBtYQAAAAAAAAABAAEFgQIDBIUA
    AAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAAPFtZGF0AAAApygBrxOAeSUTVEfUPRk2//Jw8f/F5oYlW/IZe/+GJxfz73yN/L/+AbRHW+2/zo2r
    bnWgtB9uQnE2icG143k3C046KDvzU8NcBczN/m9DEkwHsEmpTBqskD47JhYrZYV4DTagJBx9IBwwYKo3Z3/8Em7/zQPr88XdFvIFVSxKsvs9/g+o
    pWl0JOFpSZcGf9xRf3YvTzWJxyVZN7X/9zquBZZL/tk77zIDAAAABkV4aWYAAE1NACoAAAAIAAIBDgACAAAADQAAACYBEgADAAAAAQAGAAAAAAAA
    Rm91ciBjb2xvdXJzAAA=
"""


def encoded(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def assert_is_scene(pixels, tolerance=25):
    height, width, _ = pixels.shape
    assert width / height == pytest.approx(1.5, abs=0.02)
    corners = [pixels[y * height // 4, x * width // 4] for y in (1, 3) for x in (1, 3)]
    np.testing.assert_allclose(corners, CORNERS, atol=tolerance)


def png_claiming(width, height):
    data = encoded(SCENE, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def jpeg_claiming(width, height):
    data = encoded(SCENE, "JPEG")
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + struct.pack(">HH", height, width) + data[at + 4 :]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF"])
def test_a_format_opens_under_any_name(folder, format):
    names = sorted([f"a.{format}", "b.jpg", "c.Png", "d.cr2", "e.download", "f"])
    for name in names:
        folder.write(name, encoded(SCENE, format))
    assert folder.files() == names
    for name in names:
        assert_is_scene(decode(folder.path / name, 256))


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG", "TIFF"])
def test_an_animation_gives_its_first_frame(folder, format):
    data = encoded(SCENE, format, save_all=True, append_images=[SCENE.rotate(180)])
    assert_is_scene(decode(folder.write("a.gif", data), 256))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_image_is_turned_upright_exactly_once(folder, format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = SCENE.transpose(STORED_AS[orientation]) if orientation > 1 else SCENE
    path = folder.write("a.jpg", encoded(stored, format, exif=exif))
    (picture,) = folder.open().pictures
    assert (picture.width, picture.height) == SCENE.size
    assert_is_scene(Thumbnails(folder.path, folder.cache).pixels(picture))
    assert_is_scene(decode(path, 48))


def test_a_heic_decoder_that_dies_costs_one_file(folder, monkeypatch):
    folder.images("b.png").write("a.heic", base64.b64decode(TURNED_HEIC))
    with monkeypatch.context() as patch:
        patch.setattr(heif, "_idle", [])
        patch.setattr(heif, "_COMMAND", [sys.executable, "-c", "input()"])
        assert [(entry.file, entry.reason) for entry in folder.open().skipped] == [
            ("a.heic", "the HEIC decoder failed on it")
        ]
    assert folder.files() == ["a.heic", "b.png"]
    assert "pi_heif" not in sys.modules


def test_a_turned_heic_is_upright_and_keeps_its_caption(folder):
    path = folder.write("a.HEIC", base64.b64decode(TURNED_HEIC))
    (picture,) = folder.open().pictures
    assert (picture.width, picture.height, picture.caption) == (*SCENE.size, "Four colours")
    assert_is_scene(thumbnail_of(path))


@pytest.mark.parametrize(("format", "dtype"), [("PNG", "<u2"), ("TIFF", "<u2"), ("TIFF", ">u2"), ("TIFF", "<i4")])
def test_16_bit_grey_is_scaled(folder, format, dtype):
    path = folder.write("a.tif", encoded(Image.fromarray((RAMP * 257).astype(dtype)), format))
    np.testing.assert_array_equal(decode(path, 256)[..., 0], RAMP)


@pytest.mark.parametrize("values", [(RAMP * 16).astype(np.uint16), (RAMP / 255).astype(np.float32)])
def test_12_bit_and_floating_point_grey_use_the_whole_range(folder, values):
    path = folder.write("a.tif", encoded(Image.fromarray(values), "TIFF"))
    np.testing.assert_allclose(decode(path, 256)[..., 0], RAMP, atol=1)


@pytest.mark.parametrize("extension", [".png", ".tif"])
def test_16_bit_colour_is_scaled(folder, extension):
    data = cv2.imencode(extension, np.asarray(SCENE)[..., ::-1].astype(np.uint16) * 257)[1].tobytes()
    assert_is_scene(decode(folder.write("a" + extension, data), 256), tolerance=0)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
@pytest.mark.parametrize(("ink", "background"), [(0, 255), (255, 96)])
def test_a_drawing_that_is_only_in_its_transparency_shows(folder, mode, ink, background):
    shape = np.zeros((16, 16), np.uint8)
    shape[4:12, 4:12] = 1
    if mode == "P":
        image = Image.fromarray(shape)
        image.putpalette([ink] * 6)
        image.info["transparency"] = 0
    else:
        image = Image.new("L", (16, 16), ink).convert(mode)
        image.putalpha(Image.fromarray(shape * 255))
    pixels = decode(folder.write("a.png", encoded(image, "PNG")), 256)
    np.testing.assert_array_equal(pixels[..., 0], np.where(shape, ink, background))


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk_has_its_colours(folder, format):
    assert_is_scene(decode(folder.write("a.jpg", encoded(SCENE.convert("CMYK"), format)), 256))


def test_a_colour_profile_is_applied(folder):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    stored = Image.fromarray(np.asarray(SCENE)[..., ::-1])
    assert_is_scene(decode(folder.write("a.png", encoded(stored, "PNG", icc_profile=swapped)), 256))


def big_text_chunk():
    info = PngImagePlugin.PngInfo()
    info.add_text("workflow", "x" * 3_000_000, zip=True)
    return encoded(SCENE, "PNG", pnginfo=info)


def with_bad_checksum():
    info = PngImagePlugin.PngInfo()
    info.add_text("Software", "old")
    return encoded(SCENE, "PNG", pnginfo=info).replace(b"Software\0old", b"Software\0new")


FLAWED = {
    "broken profile": lambda: encoded(SCENE, "JPEG", icc_profile=b"nonsense" * 30),
    "mismatched profile": lambda: encoded(
        SCENE, "JPEG", icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()
    ),
    "no last bytes": lambda: encoded(SCENE, "JPEG")[:-6],
    "progressive with no last bytes": lambda: encoded(SCENE, "JPEG", progressive=True)[:-20],
    "png with no last bytes": lambda: encoded(SCENE, "PNG")[:-14],
    "broken exif": lambda: encoded(SCENE, "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\xff\xff" + b"\x12" * 40),
    "exif that is not exif": lambda: encoded(SCENE, "WEBP", exif=b"Exif\0\0nonsense"),
    "broken xmp": lambda: encoded(SCENE, "JPEG", xmp=b"<x:xmpmeta><unclosed"),
    "large text chunk": big_text_chunk,
    "text chunk with a bad checksum": with_bad_checksum,
}


@pytest.mark.parametrize("flaw", FLAWED)
def test_the_pixels_of_a_flawed_file_are_used(folder, flaw):
    assert_is_scene(thumbnail_of(folder.write("a.jpg", FLAWED[flaw]())))
    assert folder.files() == ["a.jpg"]


@pytest.mark.parametrize(("size", "shape"), [((1, 1), (1, 1)), ((9000, 2), (1, 256)), ((3000, 1500), (128, 256))])
@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_extreme_sizes_give_a_thumbnail_and_keep_their_full_size(folder, size, shape, format):
    path = folder.write("a.jpg", encoded(Image.new("L", size, 128), format))
    (picture,) = folder.open().pictures
    assert (picture.width, picture.height) == size
    np.testing.assert_array_equal(thumbnail_of(path), np.full((*shape, 3), 128))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (png_claiming(100_000, 100_000), "limit of 500 megapixels"),
        (png_claiming(30_000, 20_000), "limit of 500 megapixels"),
        (jpeg_claiming(65_000, 65_000), "limit of 500 megapixels"),
        (jpeg_claiming(20_000, 20_000), "cut short"),
        (png_claiming(20_000, 20_000), "damaged"),
        (b"", "empty"),
        (b"<!DOCTYPE html><html>404</html>", "web page"),
        (encoded(SCENE, "JPEG")[:100], "damaged"),
        (encoded(SCENE, "PNG")[:60], "damaged"),
        (b"just words", "not an image"),
    ],
    ids=range(10),
)
def test_a_file_that_is_no_image_is_skipped_with_the_reason(folder, content, reason):
    path = folder.images("good.jpg").write("bad.jpg", content)
    (skipped,) = folder.open().skipped
    assert skipped.file == "bad.jpg"
    assert reason in skipped.reason
    with pytest.raises(Unreadable, match=reason):
        decode(path, 256)


def dng(orientation):
    """A grey mosaic with no preview."""
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    for tag, kind, value in [
        (50706, 1, b"\1\4\0\0"),
        (33421, 3, (2, 2)),
        (33422, 1, b"\0\1\1\2"),
        (274, 3, orientation),
    ]:
        tags.tagtype[tag], tags[tag] = kind, value
    mosaic = np.zeros((64, 96), np.uint16)
    mosaic[:32] = 50_000
    data = encoded(Image.fromarray(mosaic), "TIFF", tiffinfo=tags)
    return data.replace(struct.pack("<HHIH", 262, 3, 1, 1), struct.pack("<HHIH", 262, 3, 1, 32803))


def test_a_raw_file_opens_upright(folder):
    path = folder.write("a.DNG", dng(orientation=6))
    (picture,) = folder.open().pictures
    pixels = decode(path, 256)
    assert (picture.width, picture.height) == (64, 96)
    assert pixels[:, :8].mean() < 20 < 200 < pixels[:, -8:].mean()


@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_a_raw_file_gives_its_embedded_preview_and_its_caption(folder, orientation):
    stored = SCENE.transpose(STORED_AS[orientation])
    xmp = b'<x:xmpmeta xmlns:x="x" xmlns:dc="http://purl.org/dc/elements/1.1/" dc:title="A heron"></x:xmpmeta>'
    raw, preview = dng(orientation) + xmp, encoded(stored, "JPEG")
    entries = [(254, 4, 1), (256, 4, stored.width), (257, 4, stored.height), (258, 3, 8), (259, 3, 7), (262, 3, 6)]
    entries += [(273, 4, len(raw)), (277, 3, 3), (279, 4, len(preview))]
    directory = struct.pack("<H", len(entries)) + b"".join(struct.pack("<HHII", *e[:2], 1, e[2]) for e in entries)
    first = raw[:4] + struct.pack("<I", len(raw) + len(preview))
    assert_is_scene(decode(folder.write("a.dng", first + raw[8:] + preview + directory + raw[4:8]), 256))
    assert folder.captions() == {"a.dng": "A heron"}


def test_an_avif_with_a_property_map_for_each_plane_opens(folder):
    translucent = SCENE.convert("RGBA")
    translucent.putalpha(254)
    data = bytearray(encoded(translucent, "AVIF"))

    def grow(at):
        data[at : at + 4] = (int.from_bytes(data[at : at + 4]) + 16).to_bytes(4)

    start = data.index(b"ipma") - 4
    end = start + int.from_bytes(data[start : start + 4])
    cut = start + 19 + data[start + 18]
    entries = (data[start + 16 : cut], data[cut:end])
    data[start:end] = b"".join(struct.pack(">I4sII", 16 + len(entry), b"ipma", 0, 1) + entry for entry in entries)
    locations = data.index(b"iloc")
    for at in (data.index(b"meta") - 4, data.index(b"iprp") - 4, locations + 18, locations + 32):
        grow(at)
    with pytest.raises(OSError, match="cannot identify"):
        Image.open(io.BytesIO(data))
    assert_is_scene(decode(folder.write("a.avif", data), 256))
