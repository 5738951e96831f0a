"""Folders with known groups that the labelled collections lack: mixed kinds, one-offs, and useless captions."""

import shutil

import numpy as np
from PIL import Image, ImageOps

from benchmarks.suite import QUIET, Photos, photos, shared_cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.sources.catalogue import describe

GROUP = 25
KINDS = ["subject"] * 4 + ["text"] * 4 + ["colour"] * 3
TOPICS = [0, 1, 2, 3, 5, 7, 9, 11, 12, 13, 16, 18]  # PASCAL's animals and vehicles, which their captions name
TINTS = ["#d02020", "#20a040", "#2050d0"]
TEMPLATES = {
    "credits": ["© {maker}, all rights reserved", "Photo by {maker}", "Courtesy of the {maker} collection"],
    "brands": ["{maker} DIGITAL CAMERA", "Shot on {maker}"],
    "German templates": [
        "Ein Foto von {thing}",
        "Auf diesem Bild sieht man {thing}",
        "{thing}, von {maker}",
    ],
    "French templates": ["Une photo de {thing}", "Sur cette image on voit {thing}", "Voici {thing}, prise par {maker}"],
}
THINGS = [
    "Anker",
    "Birne",
    "Drache",
    "Eimer",
    "Feder",
    "Gabel",
    "Hafen",
    "Insel",
    "Jacke",
    "Kerze",
]  # a word for each class
MAKERS = ["Olympus", "Canon", "Nikon", "Leica", "Pentax"]


def groups_of(case, count, random, classes=None):
    large = classes or np.flatnonzero(np.bincount(case.labels) >= GROUP)
    chosen = random.choice(large, count, replace=False)
    return [random.choice(np.flatnonzero(case.labels == label), GROUP, replace=False) for label in chosen]


def paths(case, images):
    return [case.collection.folder / case.collection.pictures[image].file for image in images]


def folder_of(folder, files, labels, tints=()):
    folder.mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files):
        if number in tints:
            with Image.open(file) as image:
                ImageOps.colorize(image.convert("L"), "black", "white", tints[number]).save(folder / f"{number:04}.jpg")
        else:
            shutil.copy(file, folder / f"{number:04}.jpg")
    return Photos(open_collection(folder, shared_cache(), QUIET), np.array(labels))


def mixed(data, folder, seed):
    """Eleven groups, of the `KINDS`. With an odd seed, the others have captions too, which say nothing of them."""
    random = np.random.default_rng(seed)
    subjects, strays = photos(data, "caltech_a"), photos(data, "one_offs")
    sentences = photos(data, "pascal_sentences", "captions.csv")
    files = paths(subjects, np.concatenate(groups_of(subjects, 4, random)))
    files += paths(strays, [*75 + random.permutation(len(strays.labels) - 75)[:100], *range(75)])
    tints = {200 + number: TINTS[number // GROUP] for number in range(75)}
    case = folder_of(folder / f"mixed{seed}", files, np.arange(275) // GROUP, tints)
    topics = np.concatenate(groups_of(sentences, 4, random, TOPICS))
    others = random.permutation(np.flatnonzero(~np.isin(sentences.labels, sentences.labels[topics])))
    captions = [sentences.collection.pictures[image].caption if seed % 2 else "" for image in others[:275]]
    captions[100:200] = [sentences.collection.pictures[image].caption for image in topics]
    return case.captioned(captions)


def among_one_offs(data, folder, seed):
    """Six groups, and 150 images labelled -1."""
    random = np.random.default_rng(seed)
    subjects, strays = photos(data, ["caltech_a", "corel1000"][seed % 2]), photos(data, "one_offs")
    files = paths(subjects, np.concatenate(groups_of(subjects, 6, random)))
    files += paths(strays, random.permutation(len(strays.labels))[:150])
    return folder_of(folder / f"one_offs{seed}", files, [*np.arange(150) // GROUP, *[-1] * 150])


def templated(case, kind, seed=0):
    random = np.random.default_rng(seed)
    forms, makers = (random.choice(choices, len(case.labels)) for choices in (TEMPLATES[kind], MAKERS))
    texts = [
        form.format(maker=maker, thing=THINGS[label])
        for form, maker, label in zip(forms, makers, case.labels, strict=True)
    ]
    return case.captioned(texts)


def matches(labels, clustering, sources):
    """For each true group: the F1 of its best cluster, and that cluster's first modality."""
    for label in range(labels.max() + 1):
        size = np.count_nonzero(labels == label)
        f1s = [2 * np.sum(labels[one.members] == label) / (len(one.members) + size) for one in clustering.clusters]
        best = clustering.clusters[np.argmax(f1s)] if f1s else None
        yield max(f1s, default=0), describe(sources[best.sources[0]]).modality if best else ""
