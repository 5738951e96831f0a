"""Make the text vectors of the words for pictures and for parts: python scripts/make_vocabulary.py [--all]

Only words that have no vector yet are encoded. Use --all after a change to the text model.
"""

import argparse

import numpy as np

from msnn_gui.explore.parts.words import part_prompts
from msnn_gui.explore.vocabulary import VECTORS_FILE, stored_vectors, vocabulary
from msnn_gui.models.inference import encode_texts
from msnn_gui.progress import Progress, spans

SAVE_EVERY = 256


def save(vectors: dict[str, np.ndarray]) -> None:
    rows = np.array(list(vectors.values()), np.float32)
    mean = rows.mean(axis=0)
    scales = np.abs(rows - mean).max(axis=1) / 127
    steps = np.round((rows - mean) / scales[:, None]).astype(np.int8)
    np.savez_compressed(VECTORS_FILE, prompts=list(vectors), mean=mean, scales=scales, steps=steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="encode every word again")
    known = {} if parser.parse_args().all or not VECTORS_FILE.exists() else stored_vectors()
    prompts = list(dict.fromkeys([*(word.prompt for word in vocabulary().words), *part_prompts()]))
    vectors = {prompt: known[prompt] for prompt in prompts if prompt in known}
    missing = [prompt for prompt in prompts if prompt not in known]
    for start, stop in spans(len(missing), SAVE_EVERY):
        rows = encode_texts("concept", missing[start:stop], Progress())
        vectors.update(zip(missing[start:stop], rows / np.linalg.norm(rows, axis=1, keepdims=True), strict=True))
        save(vectors)
        print(f"{stop} of {len(missing)}", flush=True)
    if not missing and len(vectors) < len(known):
        save(vectors)


if __name__ == "__main__":
    main()
