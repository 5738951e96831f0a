"""What a caption means, as a sentence embedding. Captions that are not in English get a larger model."""

import re
from collections.abc import Sequence

from msnn_gui.collection.model import Collection
from msnn_gui.models.minilm import is_latin
from msnn_gui.sources.extractor import Embedding, Extractor

OTHER_SHARE = 0.2  # of the captions; English ones have a few cafés and Los Angeleses
# The commonest words of widespread languages in Latin letters, which English does not have.
SMALL_WORDS = re.compile(
    "der|das|und|eine?[mnr]?|mit|auf|im|ist|von|les?|une?|et|du|des|dans|sur|avec|est|el|los|una|con|en|y|del|la|de|il|"
    "di|che|della|sul|uma?|em|na|het|een|op|och|ett|med|og|av|w|z|ve|bir|yang|ng|ang"
)


def looks_foreign(caption: str) -> bool:
    """Capitalised words in Latin letters do not count, since names come from any language."""
    words = re.findall(r"[^\W\d_]+", caption[:300])
    return any(
        SMALL_WORDS.fullmatch(word) or not (word.isascii() or word.istitle() and is_latin(word)) for word in words
    )


class Meaning(Embedding):
    reads_captions = True
    stage = "Working out what the captions mean"

    def choices(self, collection: Collection) -> Sequence[Extractor]:
        captions = [*dict.fromkeys(picture.caption for picture in collection.pictures if picture.caption)]
        sample = captions[:: 1 + len(captions) // 1000]
        foreign = sum(map(looks_foreign, sample)) > OTHER_SHARE * len(sample)
        return [MULTILINGUAL] * foreign + [EXTRACTOR] * any(map(is_latin, sample))


EXTRACTOR = Meaning("meaning", 1, model="meaning")
MULTILINGUAL = Meaning("meaning", 1, model="multilingual")
