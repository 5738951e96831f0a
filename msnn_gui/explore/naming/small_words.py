"""Words that may well set a cluster apart, and still say nothing as its name."""

from collections.abc import Mapping

from msnn_gui.sources.terms import STOP_WORDS, key_of

IN_USE = 0.01  # of all the captions' words, for a language's list to apply

_ANYWHERE = """image photo photograph picture pic foto bild imagen imagem immagine jpg jpeg png img dsc untitled www
http https com view close closeup shot background foreground front next near behind beside around through along across
above below against inside outside side top between seen shown shows showing taken one two three four five several many
other another each both all no not i my we our you your me us so than then can will what where when how about also just
like large small big little looking looks sitting sits standing stands holding holds wearing wears riding rides posing
poses laying lying parked der das dem ein eine einem einer und mit auf le les une des du et sur dans avec el los las
una del di che uma het een back new old"""
_BY_LANGUAGE = {
    "German": """der die das den dem des ein eine einen einem einer eines und oder mit auf im in am an von vom vor zu
    zum zur bei beim aus für über unter neben hinter durch ist sind hat haben wird sich es er sie sein seine ihre ihrem
    nicht auch zwei drei steht sitzt liegt""",
    "French": """le la les l un une des du de d et ou en sur sous dans avec sans au aux pour par près devant derrière
    est sont qui que qu se ce cette ces son sa ses leur il elle ils deux trois""",
    "Spanish": """el la los las un una unos unas y o de del en con sin sobre por para al junto entre es son está están
    que se su sus este esta dos tres""",
    "Italian": """il lo la i gli le un uno una e ed di del della dei delle da dal dalla in con su sul sulla per tra al
    alla nel nella è sono che si suo sua due tre""",
    "Portuguese": """o os as um uma e de do da dos das em no na nos nas com sem por para ao sobre é são está que se seu
    sua dois duas três""",
    "Dutch": """de het een en of van met op in aan bij voor naar uit door onder naast is zijn die dat er te twee drie
    staat zit ligt""",
    "Swedish, Danish and Norwegian": """en ett et och og på med av af till til för vid ved som är er har den det de
    från fra två to tre""",
    "Polish and Czech": """i w we z ze na do od po przy przed pod nad za dla jest są się to oraz v ve s se je jsou u k
    pro před dwa dwie dva""",
    "Russian and Ukrainian": """и в во на с со у к по из за под над перед для от о а не это его её их два две три і й з
    із та біля під це фото""",
    "Turkish": "bir ve ile bu şu için da de üzerinde içinde yanında önünde olan iki üç",
    "Indonesian": "sebuah seorang seekor yang dan di ke dari dengan untuk pada ini itu atas dalam sedang dua",
    "Finnish and Hungarian": "ja on ovat ei se joka kanssa kaksi az egy és van nem hogy két",
    "Greek": "ο η το οι τα του της των τον την ένα ένας μια και σε στο στη στην στον με από για που είναι",
    "Arabic and Hebrew": "في على من إلى مع عن و هذا هذه التي الذي صورة של על עם את זה ליד",
    "Hindi": "एक और का की के में पर से को है हैं यह रहा रही रहे",
    "Chinese": "的 了 在 是 和 有 一 个 只 着 上 里 中 这 那 与 一个 一只 一张 照片 图片",
}


def small_words(counts: Mapping[str, float]) -> frozenset[str]:
    """The keys to leave out, given how often each key occurs. "van", "hat" and "pie" stay in English captions."""
    found, total = set(map(key_of, [*STOP_WORDS, *_ANYWHERE.split()])), sum(counts.values())
    for text in _BY_LANGUAGE.values():
        keys = set(map(key_of, text.split()))
        # The commonest is left out of the count, as it may be a noun of another language.
        if sum(sorted(counts.get(key, 0) for key in keys - STOP_WORDS)[:-1]) > IN_USE * total:
            found |= keys
    return frozenset(found)
