"""Record what transformers gives for each network, for tests/models/test_networks.py to compare with.

pip install -e ".[benchmarks]"
python scripts/make_reference_outputs.py
"""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel, AutoTokenizer

from msnn_gui.models import dino, siglip
from msnn_gui.models.weights import MODELS
from msnn_gui.resources import sample_folder

OUT = Path(__file__).parents[1] / "tests" / "models" / "reference_outputs.npz"
FILES = ["a-teapot.webp", "acoustic-guitar.webp", "aircraft1.webp"]
ENGLISH = ["A teapot", "a young dog is running in the grass.", "word " * 200]
OTHERS = ["Eine Gitarre", "un avion dans le ciel", "公园里的小狗"]


def load(name):
    # The English model is downloaded as an export of this one.
    if name == "meaning":
        return [kind.from_pretrained("sentence-transformers/all-MiniLM-L6-v2") for kind in (AutoModel, AutoTokenizer)]
    source = {"pretrained_model_name_or_path": MODELS[name].repository, "revision": MODELS[name].revision}
    return AutoModel.from_pretrained(**source), None if name == "subject" else AutoTokenizer.from_pretrained(**source)


def squares(side, mean, deviation):
    images = [Image.open(sample_folder() / file).convert("RGB").resize((side, side)) for file in FILES]
    return torch.tensor((np.array(images) / 255 - mean) / deviation, dtype=torch.float32).permute(0, 3, 1, 2)


def sentences(name, texts):
    model, tokenizer = load(name)
    each = (tokenizer(text, truncation=True, max_length=128, return_tensors="pt") for text in texts)
    return torch.cat([model(**tokens).last_hidden_state.mean(dim=1) for tokens in each])


@torch.no_grad()
def main():
    found = {"meaning": sentences("meaning", ENGLISH), "multilingual": sentences("multilingual", ENGLISH + OTHERS)}
    tokens = load("subject")[0](squares(168, dino.MEAN, dino.DEVIATION)).last_hidden_state
    found |= {"subject": tokens[:, 0], "subject_patch": tokens[:, 1 + 5 * 12 + 7]}

    model, tokenizer = load("concept")
    texts = [text.lower().strip() for text in ENGLISH + OTHERS]
    ids = tokenizer(texts, padding="max_length", truncation=True, max_length=64, return_tensors="pt").input_ids
    found["concept_texts"] = model.text_model(ids).pooler_output
    found["concept_224"] = model.vision_model(squares(224, 0.5, 0.5)).pooler_output
    embeddings = model.vision_model.embeddings
    table = embeddings.position_embedding.weight.T.reshape(1, -1, 14, 14)
    table = torch.nn.functional.interpolate(table, siglip.GRID, mode="bicubic", align_corners=True)
    embeddings.interpolate_pos_encoding = lambda *_: table.flatten(2).transpose(1, 2)
    found["concept"] = model.vision_model(squares(160, 0.5, 0.5), interpolate_pos_encoding=True).pooler_output

    logits = np.array([model.logit_scale.exp().item(), model.logit_bias.item()])
    outputs = {name: values.numpy().astype(np.float16) for name, values in found.items()}
    np.savez_compressed(OUT, files=FILES, english=ENGLISH, others=OTHERS, logits=logits, **outputs)


if __name__ == "__main__":
    main()
