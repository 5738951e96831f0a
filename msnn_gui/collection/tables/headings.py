"""What the heading of a column, or the key of a record, says that it holds."""

import re
from functools import lru_cache

from msnn_gui.collection.images.formats import looks_like_image_name

BLANKS = frozenset(["", "nan", "NaN", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-", "?"])

_FILE = re.compile(
    r"(source ?)?(image|img|photo|picture|file|bild|datei|fichier|archivo|imagen)?s? ?(file)? ?(name|path|id|url)?"
)
_CAPTION = r"captions?|bildunterschrift|légende|leyenda|legenda|didascalia|подпись|キャプション"
_DESCRIPTION = (
    r"descriptions?|desc|text|full text|content|body|body html|sentences?|prompt|alt|alt text|caption abstract"
    r"|beschreibung|descripción|descrição|descrizione|beschrijving|opis|описание|描述|说明|説明|설명"
)
_TITLE = r"title|headline|object name|titel|titre|título|titolo|标题|タイトル"
_KEYWORDS = r"keywords?|tags?|subjects?|stichwörter"
# The first of these that any heading fits decides, and all the columns that fit it are joined.
CAPTION_HEADINGS = [
    re.compile(rf"(image |img |photo )?({words})( \d+| text| rendered| content)?")
    for words in (_CAPTION, f"{_DESCRIPTION}|{_TITLE}|{_KEYWORDS}", "comments?")
]
CAPTION_LIKE = re.compile(rf"\b({_CAPTION}|{_DESCRIPTION.replace('|content|body|', '|')})\b")
_MEANINGS = {
    "caption": CAPTION_HEADINGS[0].pattern,
    "description": rf"(image |img |photo )?({_DESCRIPTION})( rendered| content)?",
    "title": rf"({_TITLE})( rendered| content)?",
    "keywords": _KEYWORDS,
    "taken": r"(date |photo )?taken( at| on| date| time)?( timestamp)?|date ?time original|captured? (date|time|at)",
    "dated": r"creat(e|ion) (date|timestamp)|date created",
    "latitude": r"(.* )?(decimal ?)?lat(itude)?",
    "longitude": r"(.* )?(decimal ?)?(lon|lng|longitude)|long",
    "position": r"gps|gps position|coordinates|coords|lat (lon|lng|long)",
    "rating": r"rating|stars",
    "camera": r"camera( model)?( name)?",
    "creator": r"creator|artist|by line|photographer",
    "people": r"people|person in image",
}
_MEANING = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _MEANINGS.items()))
_OTHERS = re.compile(r"\b(user|owner|author|account|profile|comments?|licen[cs]es?|info|negative|categor(y|ies))\b")


@lru_cache(maxsize=4096)
def plain_heading(heading: str) -> str:
    """`Image_Name`, `imageName`, `# image name` and `XMP:ImageName` are all `image name`."""
    bare = re.sub(r"^(\{.*\}|([\w -]+:)+(?=\w)|(dc|dcterms|metadata|meta|data|fields)\.)", "", heading[:100])
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)", " ", bare)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def is_file_heading(heading: str) -> bool:
    plain = plain_heading(heading)
    return len(plain) > 1 and not looks_like_image_name(heading) and bool(_FILE.fullmatch(plain))


def is_about_other(heading: str) -> bool:
    """`user.description` describes a user, and `negative_prompt` what is not there."""
    return bool(_OTHERS.search(plain_heading(heading.rpartition(".")[0])) or "negative" in heading.lower())


@lru_cache(maxsize=4096)
def meaning_of(heading: str) -> str | None:
    """The standard field that goes by this heading, if any."""
    found = None if is_about_other(heading) else _MEANING.fullmatch(plain_heading(heading))
    return next(name for name in _MEANINGS if found[name]) if found else None


def is_text_heading(heading: str) -> bool:
    return meaning_of(heading) in ("caption", "description", "title")
