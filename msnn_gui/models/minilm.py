"""Sentence embeddings: all-MiniLM-L6-v2 for English, and a multilingual MiniLM for some fifty languages.

One text at a time: in a batch, 8-bit rounding would make a vector depend on its companions.
"""

import unicodedata
from pathlib import Path

import numpy as np

from msnn_gui.models.runtime import Floats, Graph, Session, Tensors, open_network, open_tokenizer
from msnn_gui.models.transformer import linear, linear_by_token, norm

WIDTH = 384
LONGEST_TEXT = 128  # tokens


def is_latin(text: str) -> bool:
    """Whether most letters are Latin. To the English model, any two texts in another script mean the same."""
    if text.isascii():
        return any(map(str.isalpha, text))
    latin = ["LATIN" in unicodedata.name(letter, "") for letter in text[:500] if letter.isalpha()]
    return 2 * sum(latin) > len(latin)


class English:
    def __init__(self, network: Path, tokenizer: Path) -> None:
        self._tokens = open_tokenizer(tokenizer, LONGEST_TEXT)
        self._session = Session(network, may_overflow=True)

    def encode(self, text: str) -> Floats:
        if not is_latin(text):
            return np.zeros(WIDTH, np.float32)
        ids = np.array([self._tokens(text)], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session(inputs).mean(axis=0)


class Multilingual:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        self._tensors, self._tokens = Tensors(weights), open_tokenizer(tokenizer, LONGEST_TEXT)
        self._positions = self._tensors["embeddings.position_embeddings.weight"]
        self._session = open_network("multilingual-minilm", self._network)

    def encode(self, text: str) -> Floats:
        if not any(map(str.isalpha, text)):
            return np.zeros(WIDTH, np.float32)
        tokens = self._tensors.rows("embeddings.word_embeddings.weight", self._tokens(text))
        return self._session({"tokens": (tokens + self._positions[: len(tokens)])[None]}).mean(axis=0)

    def _network(self, graph: Graph) -> str:
        """BERT, which normalises after each step."""
        pair = self._tensors.pair
        x = graph.add("Add", graph.input("tokens"), self._tensors["embeddings.token_type_embeddings.weight"][0])
        x = norm(graph, x, *pair("embeddings.LayerNorm"))
        for layer in (f"encoder.layer.{number}" for number in range(12)):
            roles = [linear(graph, x, *pair(f"{layer}.attention.self.{role}")) for role in ("query", "key", "value")]
            mixed = graph.add("com.microsoft.MultiHeadAttention", *roles, num_heads=12)
            x = graph.add("Add", x, linear(graph, mixed, *pair(f"{layer}.attention.output.dense")))
            x = norm(graph, x, *pair(f"{layer}.attention.output.LayerNorm"))
            hidden = graph.add("com.microsoft.Gelu", linear(graph, x, *pair(f"{layer}.intermediate.dense")))
            x = graph.add("Add", x, linear_by_token(graph, hidden, *pair(f"{layer}.output.dense")))
            x = norm(graph, x, *pair(f"{layer}.output.LayerNorm"))
        return x
