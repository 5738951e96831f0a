"""A name for each feature: by the concept model from masked crops, or else from colour, texture and position."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import softmax

from msnn_gui.contexts.blobworld import enlarge
from msnn_gui.contexts.cutouts import on_grey
from msnn_gui.contexts.kmeans import Floats, Indices, turns, unit
from msnn_gui.contexts.regions import Regions
from msnn_gui.contexts.store import MASK_KIND
from msnn_gui.explore.colours import COLOURS, colour_shares
from msnn_gui.explore.parts.words import part_prompts, part_words
from msnn_gui.explore.vocabulary import stored_vectors
from msnn_gui.models.inference import BATCH, encode_images
from msnn_gui.models.siglip import LOGIT_SCALE
from msnn_gui.models.weights import MODELS, Unavailable
from msnn_gui.progress import Progress, parallel_map, spans

STAGE = "Naming the parts"
CROP_KIND = f"{MASK_KIND}/crop/{MODELS['concept'].revision[:12]}"
FEWEST_CROPS, MOST_CROPS = 96, 2000  # and between these, one for each image
CENTRING = 0.7  # of the crops' mean vector: some of it says "a shape on grey", and some what the folder is about
RIDGE = 2.0
UNNAMED, BACKGROUND = SAYING_NOTHING = "other", "background"
SURE_ENOUGH = 0.06  # of the votes
SURROUNDING = 0.55  # of an image's rim
ROUGH = 5  # the mean step in brightness between neighbouring pixels, of 255


@dataclass(frozen=True, eq=False)
class Naming:
    regions: Regions
    names: tuple[str, ...]  # of the features
    sureness: Floats  # of each name, from 0 to about 1
    by_model: bool


def name_features(regions: Regions, progress: Progress, use_model: bool = True) -> Naming:
    examples = _examples(regions)
    firsts = examples[np.unique(regions.features[examples], return_index=True)[1]].tolist()
    if use_model:
        # The model would name a blank ground after the shape of the hole in it.
        blank = np.array(list(parallel_map(partial(_is_blank, regions), firsts, progress)))
        shown = examples[~blank[regions.features[examples]] | blank.all()]
        with suppress(Unavailable):
            names, sureness = _by_model(
                regions, shown[: np.clip(len(regions.covered), FEWEST_CROPS, MOST_CROPS)], progress
            )
            return Naming(regions, tuple(np.where(blank, BACKGROUND, names).tolist()), sureness, by_model=True)
    looks = tuple(parallel_map(partial(_look, regions), firsts, progress, STAGE))
    return Naming(regions, looks, np.ones(len(looks), np.float32), by_model=False)


def _examples(regions: Regions) -> Indices:
    """Every region: a large and typical one of each feature, the most widespread first, then a second of each...."""
    best = np.argsort(-regions.typicality * np.sqrt(np.minimum(regions.areas, 0.2)), kind="stable")
    features = regions.features[best]
    return best[np.lexsort((-np.bincount(regions.features, regions.areas)[features], turns(features)))].astype(np.int32)


def _by_model(regions: Regions, examples: Indices, progress: Progress) -> tuple[np.ndarray, Floats]:
    """One crop alone is often misread, so kernel ridge regression lets all those that are like a feature vote on it."""
    crops, stored = _crop_vectors(regions, examples, progress), stored_vectors()
    crops -= CENTRING * crops.sum(axis=0) / max(len(crops), FEWEST_CROPS)
    logits = LOGIT_SCALE * crops @ unit(np.array([stored[word] for word in part_prompts()])).T
    firsts = np.cumsum([0, *map(len, part_words().values())])[:-1]
    votes = softmax(np.maximum.reduceat(logits, firsts, axis=1), axis=1)
    codes = unit(regions.codes[examples])
    weights = np.linalg.solve(_kernel(codes, codes) + RIDGE * np.eye(len(codes)), votes)
    shares = np.maximum(_kernel(regions.centres, codes) @ weights, 1e-9)
    sureness = (shares.max(axis=1) / shares.sum(axis=1)).astype(np.float32)
    return np.where(sureness >= SURE_ENOUGH, np.array(list(part_words()))[shares.argmax(axis=1)], UNNAMED), sureness


def _kernel(rows: Floats, others: Floats) -> Floats:
    return np.exp(2 * (rows @ others.T - 1))


def _crop_vectors(regions: Regions, examples: Indices, progress: Progress) -> Floats:
    def crop(place: int) -> np.ndarray:
        picture, number = wanted[place]
        return on_grey(regions.store.thumbnails.pixels(picture), regions.store.mask(picture), number)

    def compute(missing: list[int]) -> Iterator[bytes]:
        for start, stop in spans(len(missing), BATCH):
            vectors = encode_images("concept", [crop(place) for place in missing[start:stop]], progress)
            yield from (vector.tobytes() for vector in vectors.astype(np.float16))

    wanted = [(regions.picture(region), regions.number(region)) for region in examples.tolist()]
    keys = [f"{picture.digest}/{number}" for picture, number in wanted]
    batches = regions.store.cache.computed(CROP_KIND, keys, compute, progress, STAGE)
    return np.array([np.frombuffer(value, np.float16) for batch in batches for value in batch], np.float32)


def _located(regions: Regions, region: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The region's image, and the rows and columns of its pixels there."""
    picture = regions.picture(region)
    pixels, mask = regions.store.thumbnails.pixels(picture), regions.store.mask(picture)
    rows, columns = np.nonzero(enlarge(mask, pixels.shape[1], pixels.shape[0]) == regions.number(region))
    return pixels, rows, columns


def _is_blank(regions: Regions, region: int) -> bool:
    """Whether it is plain white or black, and lies around the rest of its image."""
    if regions.rims[region] < SURROUNDING:
        return False
    pixels, rows, columns = _located(regions, region)
    inside = pixels[rows, columns]
    return max((inside.min(axis=1) > 245).mean(), (inside.max(axis=1) < 10).mean()) > 0.8


def _look(regions: Regions, region: int) -> str:
    """Such as "smooth blue at the top"."""
    pixels, rows, columns = _located(regions, region)
    sample = np.linspace(0, len(rows) - 1, 32 * 32).astype(int).reshape(32, 32)
    colour = COLOURS[colour_shares(pixels[rows[sample], columns[sample]]).argmax()]
    light = pixels.mean(axis=2)
    steps = np.mean([np.abs(np.diff(light, axis=axis, prepend=light.take([0], axis))) for axis in (0, 1)], axis=0)
    height = (rows.mean() + 0.5) / len(pixels)
    place = " at the top" if height < 0.3 else " at the bottom" if height > 0.7 else ""
    return f"{'textured' if np.median(steps[rows, columns]) > ROUGH else 'smooth'} {colour}{place}"
