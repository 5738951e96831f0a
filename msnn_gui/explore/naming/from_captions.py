"""Names made of the words that set some captions apart."""

from functools import cache, lru_cache

from msnn_gui.explore.colours import COLOURS
from msnn_gui.explore.naming.caption_words import CaptionWords, Term
from msnn_gui.explore.naming.from_pictures import is_people
from msnn_gui.explore.vocabulary import vocabulary
from msnn_gui.sources.terms import key_of

SECOND_WORD = 0.5  # of the first word's weight, for a second to be part of the name
PHRASE_SHARE = 0.7  # of the captions with the first word, for another to make a phrase with it


def _keys(text: str) -> frozenset[str]:
    return frozenset(map(key_of, text.split()))


_SYNONYMS = """plane airplane aeroplane aircraft airliner jet; bicycle bike; motorcycle motorbike bike; sofa couch;
tv television; car automobile; boat ship; cow cattle; sea ocean; train locomotive; road street; rock stone; shop store;
forest wood"""
SYNONYMS = [_keys(entry) for entry in _SYNONYMS.split(";")]
COLOUR_WORDS = _keys(f"""{" ".join(COLOURS)} gray tan dark light pale schwarz schwarze schwarzer weiss weisse weisser
    rot rote roter blau blaue grün grüne gelb gelbe braun grau noir noire blanc blanche rouge bleu bleue vert verte
    jaune gris negro negra blanco blanca rojo roja azul verde amarillo nero bianco rosso blu giallo preto branco
    vermelho""")
PEOPLE_WORDS = _keys("""people person man woman guy lady boy girl child kid baby mann männer frau frauen menschen leute
    homme femme gens personne hombre mujer mujeres gente persona uomo donna pessoa homem mulher""")


def tell_of_people(terms: list[Term]) -> bool:
    return any(key_of(term.word) in PEOPLE_WORDS and term.weight >= SECOND_WORD * terms[0].weight for term in terms)


def neutral(terms: list[Term]) -> list[Term]:
    """Those that may name people. A list of what is allowed holds in any language, which one of slurs would not."""
    return [term for term in terms if key_of(term.word) in _neutral_keys()]


def worded(terms: list[Term], size: int, captions: CaptionWords) -> tuple[list[str], float]:
    """A name, then others for when it is taken; and the share of the captions that have its main word."""
    distinct, colours = [], []
    said: set[int] = set()
    for term in terms:
        key = key_of(term.word)
        if key in COLOUR_WORDS:
            colours.append(term)
        elif said.isdisjoint(_senses(key)) and key not in PEOPLE_WORDS:
            distinct.append(term)
        said |= _senses(key)
    if not distinct:
        return [], 0
    best, *rest = distinct
    name = best.word
    for term in rest + colours:
        phrase = captions.phrase(best, term, size) or captions.phrase(term, best, size)
        is_second = term in rest[:1] and term.weight >= SECOND_WORD * best.weight
        if phrase and (is_second or term.inside >= PHRASE_SHARE * best.inside):
            name = phrase
            (rest if term in rest else colours).remove(term)
            break
    else:
        if rest and rest[0].weight >= SECOND_WORD * best.weight:
            name = f"{name}, {rest.pop(0).word}"
    return [name, *(f"{name}, {term.word}" for term in terms if term in rest or term in colours)], best.inside


@cache
def _neutral_keys() -> frozenset[str]:
    words = enumerate(vocabulary().words)
    return frozenset(key_of(word.singular) for number, word in words if word.is_shown and is_people(number))


@lru_cache(maxsize=1 << 16)
def _senses(key: str) -> frozenset[int]:
    """The sets of synonyms that have the word."""
    return frozenset(number for number, synonyms in enumerate(SYNONYMS) if key in synonyms)
