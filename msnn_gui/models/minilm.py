"""Sentence embeddings from all-MiniLM-L6-v2."""

import json
import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msnn_gui.models.runtime import load_once, open_session
from msnn_gui.progress import Progress

WIDTH = 384
LONGEST_TEXT = 128  # tokens


def load_minilm(progress: Progress) -> "MiniLM":
    return load_once("meaning", MiniLM, progress)


def is_readable(text: str) -> bool:
    """Whether most letters are Latin. To this model, any two texts in another script mean the same."""
    if text.isascii():
        return any(map(str.isalpha, text))
    latin = ["LATIN" in unicodedata.name(letter, "") for letter in text[:500] if letter.isalpha()]
    return 2 * sum(latin) > len(latin)


class MiniLM:
    def __init__(self, network: bytes, vocabulary: bytes) -> None:
        from tokenizers import Tokenizer

        settings = json.loads(vocabulary)
        settings["padding"], settings["truncation"]["max_length"] = None, LONGEST_TEXT
        tokenizer = Tokenizer.from_str(json.dumps(settings))
        # tokenizers 1.0 has this step; transformers, if it shares the environment, holds it at an older release.
        self._tokenizer: Any = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._session = open_session(network)

    def encode(self, text: str) -> NDArray[np.float32]:
        """One text at a time: in a batch, 8-bit rounding would make a vector depend on its companions."""
        if not is_readable(text):
            return np.zeros(WIDTH, np.float32)
        ids = np.array([self._tokenizer.encode(text.encode(errors="ignore").decode()).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, inputs)[0][0].mean(axis=0)
