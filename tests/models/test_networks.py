"""The real networks, against what transformers gives. Without their weights and a network these tests are skipped."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from msnn_gui.models import runtime, siglip
from msnn_gui.models.inference import encode_images, encode_patches, encode_texts
from msnn_gui.models.transformer import linear, linear_by_token
from msnn_gui.models.weights import Unavailable, locate
from msnn_gui.progress import Progress
from msnn_gui.resources import sample_folder

REFERENCE = dict(np.load(Path(__file__).with_name("reference_outputs.npz")))  # from scripts/make_reference_outputs.py
ENGLISH, OTHERS = REFERENCE["english"].tolist(), REFERENCE["others"].tolist()


def need(model):
    try:
        return locate(model, Progress())
    except Unavailable as error:
        pytest.skip(str(error))


def squares(side):
    images = (Image.open(sample_folder() / file).convert("RGB") for file in REFERENCE["files"])
    return [np.asarray(image.resize((side, side))) for image in images]


def least_cosine(rows, name):
    rows, expected = np.array(rows), REFERENCE[name].astype(np.float32)
    return ((rows * expected).sum(axis=1) / np.linalg.norm(rows, axis=1) / np.linalg.norm(expected, axis=1)).min()


def test_dinov2():
    need("subject")
    assert least_cosine(encode_images("subject", squares(168), Progress()), "subject") > 0.97
    assert least_cosine([grid[5, 7] for _, grid in encode_patches(squares(168), Progress())], "subject_patch") > 0.95


def test_siglip_on_images():
    need("concept")
    rows = encode_images("concept", squares(160), Progress())
    assert least_cosine(rows, "concept") > 0.95
    assert least_cosine(rows, "concept_224") > 0.9
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-4)
    assert pytest.approx(REFERENCE["logits"], abs=0.01) == [siglip.LOGIT_SCALE, siglip.LOGIT_BIAS]


def test_siglip_in_32_bits_as_an_accelerator_runs_it(monkeypatch):
    def in_full(name, network, trial):
        graph = runtime.Graph(quantised=False)
        return runtime.Session(graph.finished(network(graph)))

    monkeypatch.setattr(siglip, "open_network", in_full)
    encoder = siglip.ImageEncoder(*need("concept"))
    assert least_cosine([*map(encoder.encode, squares(160))], "concept") > 0.99


@pytest.mark.parametrize(
    ("model", "texts", "name"),
    [("concept", ENGLISH + OTHERS, "concept_texts"), ("meaning", ENGLISH, "meaning"),
     ("multilingual", ENGLISH + OTHERS, "multilingual")],
)  # fmt: skip
def test_texts(model, texts, name):
    need(model)
    assert least_cosine(encode_texts(model, texts, Progress()), name) > 0.97


def test_a_caption_that_a_model_cannot_read_is_silent():
    need("meaning")
    rows = encode_texts("meaning", ["Café au lait \ud800", "公园里的小狗", "1234", ""], Progress())
    assert rows.any(axis=1).tolist() == [True, False, False, False]


@pytest.fixture
def prepared(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "prepared_folder", lambda: tmp_path)
    return tmp_path


def test_the_largest_products_do_not_overflow(prepared):
    weight = np.ones((16, 64), np.float32)
    session = runtime.open_network("toy", lambda graph: linear(graph, graph.input("x"), weight))
    assert session({"x": np.ones((1, 8, 64), np.float32)}) == pytest.approx(64, rel=0.01)


def test_one_huge_token_does_not_drown_the_others(prepared):
    random = np.random.default_rng(0)
    weight, x = random.normal(size=(16, 64)).astype("f4"), random.random((1, 8, 64), "f4")
    x[0, 0] *= 1000
    session = runtime.open_network("toy", lambda graph: linear_by_token(graph, graph.input("x"), weight, weight[:, 0]))
    assert session({"x": x})[1:] == pytest.approx(x[0, 1:] @ weight.T + weight[:, 0], abs=0.3)


def test_a_prepared_network_is_built_once_and_again_if_damaged(prepared):
    built = []

    def network(graph):
        built.append(graph)
        return graph.add("Neg", graph.input("x"))

    for _ in range(2):
        runtime.open_network("toy", network)
    (path,) = prepared.glob("*.onnx")
    path.write_bytes(path.read_bytes().replace(b"Neg", b"Abs"))
    assert runtime.open_network("toy", network)({"x": np.ones(1, np.float32)}) == -1
    assert len(built) == 2


@pytest.mark.parametrize(
    ("seconds", "fault", "chosen"),
    [(0.001, None, True), (9, None, False), (0.001, "wrong", False), (0, "no driver", False)],
)
def test_an_accelerator_is_used_only_if_it_is_right_and_faster(prepared, monkeypatch, seconds, fault, chosen):
    class Pretended(runtime.Session):
        def __init__(self, model, provider=runtime.CPU):
            super().__init__(model)
            self.accelerated = provider != runtime.CPU
            if self.accelerated and fault == "no driver":
                raise RuntimeError(fault)

        def __call__(self, inputs):
            return super().__call__(inputs) * (-1 if self.accelerated and fault == "wrong" else 1)

    monkeypatch.setattr(runtime, "Session", Pretended)
    monkeypatch.setattr(runtime, "accelerators", lambda: ["GPU"])
    monkeypatch.setattr(runtime.timeit, "repeat", lambda run, **_: [seconds if run.func.accelerated else 1])
    weight = np.random.default_rng(0).normal(size=(16, 64)).astype("f4")
    trial = {"x": np.ones((1, 8, 64), np.float32)}
    assert (
        runtime.open_network("toy", lambda graph: linear(graph, graph.input("x"), weight), trial).accelerated == chosen
    )
