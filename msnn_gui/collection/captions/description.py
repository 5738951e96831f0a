"""What is said about one image, wherever it is kept, and how several such accounts become one."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from msnn_gui.collection.captions.prompts import without_json
from msnn_gui.collection.fields.dates import BadDate, parse_date
from msnn_gui.collection.images.formats import looks_like_image_name
from msnn_gui.collection.text import joined, plain, tidy

# Text, or a list of texts, by the name of a field. These keys are special:
#   caption              the whole caption, to which nothing is joined
#   title, description   with `keywords`, the parts of a caption
#   note, comment        EXIF's description and a file's comment, which programs often fill by themselves
#   dated                a date that is less surely when the picture was taken
#   make, city           serve to judge `note`, and to name the place
Metadata = dict[str, Any]
ONE_TEXT = ("note", "comment", "dated", "make", "city", "position")  # never lists

_WIDEST_ZONE = 14 * 3600
_NO_DATE = re.compile(r"[0: T-]*")
SPLIT = re.compile(r"train(ing)?|val(id(ation)?)?|test(ing)?|dev|eval", re.IGNORECASE)
_PATH = re.compile(r"[a-z]:\\.*|\\\\\w.*|\w+://\S*|/?([^\s/\\]+[/\\]){2,}\S*[\d_.]\S*", re.IGNORECASE)
_SETTINGS = re.compile(r"<\?xml |([\w .-]+=\S*[\n;] ?){2}|(?i:prompt|workflow):\{")
_CORPORATE = re.compile(
    r"(corp(oration)?|company|co|ltd|inc|ag|imaging|optical|electronics|eastman|[.,])+", re.IGNORECASE
)
_CODE_WORD = re.compile(r"\w*_\w*|[b-df-hj-np-tv-xz]+", re.ASCII)

_BOILERPLATE = re.compile(
    r"""
      (?-i:[A-Z ]*DIGITAL\ (STILL\ )?CAMERA) | digital\ (still\ ?)?(camera|image) | (olympus|sanyo)\ digital\ camera
    | sony\ dsc | samsung(\ camera\ pictures|\ csc)? | <[^<>]{0,40}(samsung|digimax|kenox)[^<>]{0,40}>
    | default | untitled | no\ description | my\ beautiful\ picture | picture | camera | screenshot | exif_jpeg_\w+
    | (created\ with\ (the\ )?gimp | processed\ with\ vsco | file\ written\ by\ adobe | lead\ technologies).*
    | dcim[\\/].* | (img|dsc[nf]?|pict|p|dji|gopr|pxl)[_-]?[\d_]{4,}(\.\w+)? | [0-9a-f]{24,}
    | cof|dav|sdr|hdr|rhdr|mde|nor|ptr|rbt|oznor|bst|btf|fbt|smart|mmexport\d+
    | binary\ comment | (novel)?ai\ generated\ image | user\ comments? | [\s?.*_\ufffd\x00-\x1f-]*
    """,
    re.IGNORECASE | re.VERBOSE,
)


def merged(accounts: Iterable[Metadata]) -> Metadata:
    """Each field comes from the first account that has it."""
    said: Metadata = {}
    for account in accounts:
        clean: Metadata = {key: value for key, given in account.items() if given and (value := _cleaned(key, given))}
        position = [clean.get(key, "") for key in ("latitude", "longitude")]
        if "latitude" in said or not all(position) or not "".join(position).strip("0.,- NSEW"):  # 0, 0 is for "unknown"
            clean = {key: value for key, value in clean.items() if key not in ("latitude", "longitude")}
        if "taken" in said and "taken" in clean and _says_more(clean["taken"], said["taken"]):
            del said["taken"]
        if "description" in said:
            clean.pop("caption", None)
        said = clean | said
    return said


def caption_of(said: Metadata) -> str:
    if "caption" in said:
        return said["caption"]
    text = said.get("description") or _note(said) or said.get("comment", "")
    title = said.get("title", "")
    parts = ["" if is_camera_name(part, said) else part for part in (title, text)]
    return joined([*parts, ", ".join(said.get("keywords", ()))])


def is_camera_name(text: str, said: Metadata) -> bool:
    camera, make = said.get("camera", "").casefold(), said.get("make", "").casefold()
    return text.casefold() in (camera, make, camera.partition(" ")[2], f"{make} {camera}")


def is_no_caption(text: str) -> bool:
    """A path, an address, or a program's settings."""
    is_file = looks_like_image_name(text) and (" " not in text or "/" in text or "\\" in text)
    return is_file or (len(text) < 1000 and bool(_PATH.fullmatch(text))) or bool(_SETTINGS.match(text))


def camera_name(make: str, model: str) -> str:
    """`NIKON CORPORATION` and `NIKON D70` are one `NIKON D70`."""
    brand = [word for word in tidy(make).split() if not _CORPORATE.fullmatch(word)]
    is_named = any(word.casefold() in model.casefold() for word in brand)
    return " ".join([*([] if is_named else brand), *tidy(model).split()])


def _cleaned(key: str, given: str | list[str]) -> str | list[str]:
    if isinstance(given, list):
        return list(dict.fromkeys(filter(None, map(plain, given))))
    if key in ("taken", "dated"):
        return "" if _NO_DATE.fullmatch(tidy(given)) else tidy(given)
    if key not in ("caption", "title", "description", "note", "comment"):
        return plain(given)
    text = plain(without_json(given))
    is_file_name = key == "title" and looks_like_image_name(text) and " ." not in text
    return "" if is_file_name or is_no_caption(text) or (key != "caption" and _BOILERPLATE.fullmatch(text)) else text


def _note(said: Metadata) -> str:
    """Phones leave the code of a shooting mode here, or their maker's slogan."""
    note, make = said.get("note", ""), said.get("make", "")
    is_slogan = note.isupper() and " " not in note and make[:4].upper() in note
    return "" if make and (is_slogan or _CODE_WORD.fullmatch(note)) else note


def _says_more(later: str, first: str) -> bool:
    """Whether `later` is the moment that `first` gives only roughly, or only in UTC, on the camera's own clock."""
    with suppress(BadDate):
        if (mine := parse_date(later)) and (theirs := parse_date(first)):
            slack = _WIDEST_ZONE * theirs.text.endswith("+00:00")
            is_finer = mine.end - mine.start < theirs.end - theirs.start or slack > 0
            return is_finer and theirs.start - slack <= mine.start < theirs.end + slack
    return False
