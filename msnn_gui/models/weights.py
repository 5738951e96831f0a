"""Which networks there are, and where their weights are: in the Hugging Face cache, or a folder that the user chose."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from msnn_gui.errors import UserError
from msnn_gui.paths import data_folder
from msnn_gui.progress import Progress

LARGE_BYTES = 200_000_000


class Unavailable(UserError):
    """A model cannot be fetched, or cannot be run."""


@dataclass(frozen=True)
class WeightsFile:
    path: str  # in the repository
    size_bytes: int
    sha256: str


@dataclass(frozen=True)
class Weights:
    name: str
    title: str
    purpose: str  # what "you can" do with it
    repository: str
    revision: str
    files: tuple[WeightsFile, ...]

    @property
    def size_bytes(self) -> int:
        return sum(file.size_bytes for file in self.files)

    @property
    def size_text(self) -> str:
        return f"{self.size_bytes / 1e9:.1f} GB" if self.size_bytes >= 1e9 else f"{self.size_bytes / 1e6:.0f} MB"


MODELS = {
    weights.name: weights
    for weights in (
        Weights("subject", "DINOv2-small", "group pictures by subject",
                "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", (
            WeightsFile("model.safetensors", 88249960,
                        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"),
        )),
        Weights("concept", "SigLIP 2", "search pictures by description, and get better clusters and names",
                "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2", (
            WeightsFile("model.safetensors", 1500800904,
                        "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
            WeightsFile("tokenizer.json", 34363039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"),
        )),
        Weights("meaning", "all-MiniLM-L6-v2", "group English captions by meaning",
                "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", (
            WeightsFile("onnx/model_quantized.onnx", 22972370,
                        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
            WeightsFile("tokenizer.json", 711661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
        )),
        Weights("multilingual", "Multilingual MiniLM", "group captions in other languages by meaning",
                "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
                "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", (
            WeightsFile("model.safetensors", 470641600,
                        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
            WeightsFile("tokenizer.json", 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
        )),
    )
}  # fmt: skip

ask_first = False  # the window sets this: a large download then needs a yes

_found: dict[tuple[Path, WeightsFile], Path] = {}  # in a chosen folder, which is slow to search
_checked: set[str] = set()


def answer(name: str) -> bool | None:
    """What the person said to downloading this model, or None if they were never asked."""
    return {"yes": True, "no": False}.get(_setting(f"download-{name}"))


def set_answer(name: str, allowed: bool) -> None:
    _set(f"download-{name}", "yes" if allowed else "no")


def is_skipped(name: str | None) -> bool:
    """Whether MSNN_SKIP_MODELS, a list with commas or "all", says to do without this model."""
    return name is not None and bool({name, "all"} & set(os.environ.get("MSNN_SKIP_MODELS", "").split(",")))


def is_ready(name: str) -> bool:
    """Whether a model can be loaded without the network."""
    return not is_skipped(name) and all(_on_disk(MODELS[name], file) for file in MODELS[name].files)


def is_withheld(name: str | None) -> bool:
    """Whether it needs a large download that the person has not agreed to."""
    return name is not None and not _may_download(name) and not is_ready(name)


def use_folder(folder: Path) -> list[str]:
    """Take weights from `folder` or its subfolders from now on. Returns the names of the models found there."""
    found = [name for name, weights in MODELS.items() if all(_in_folder(folder, file) for file in weights.files)]
    if not found:
        wanted = ", ".join(weights.repository for weights in MODELS.values())
        raise UserError(f"{folder} holds none of the models. Copy these into it from huggingface.co: {wanted}.")
    _set("weights-folder.txt", str(folder.resolve()))
    return found


def locate(name: str, progress: Progress) -> list[Path]:
    """A model's files, checked. Those that are missing or damaged are downloaded."""
    weights, paths = MODELS[name], []
    if is_skipped(name):
        raise Unavailable(f"MSNN_SKIP_MODELS says to do without {weights.title}")
    for file in weights.files:
        path = _on_disk(weights, file)
        if not (path and _is_intact(path, file, progress)):
            if not _may_download(name):
                raise Unavailable(f"{weights.title} ({weights.size_text}) has not been downloaded")
            path = _download(weights, file, progress)
        paths.append(path)
    return paths


def prepared_folder() -> Path:
    """For what is derived from the weights, beside them."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE) / "msnn-gui"


def _is_intact(path: Path, file: WeightsFile, progress: Progress) -> bool:
    """Reads the file only if it has changed since it was last found to be right."""
    status = path.stat()
    mark = prepared_folder() / f"{file.sha256[:16]}-{status.st_size}-{status.st_mtime_ns}.checked"
    if mark.name in _checked or mark.exists():
        return True
    digest = hashlib.sha256()
    with path.open("rb") as content:
        while piece := content.read(1 << 22):
            progress.report("Checking a model", content.tell() // 1000, status.st_size // 1000)
            digest.update(piece)
    if digest.hexdigest() != file.sha256:
        return False
    _checked.add(mark.name)
    with suppress(OSError):
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()
    return True


def _may_download(name: str) -> bool:
    return not ask_first or MODELS[name].size_bytes < LARGE_BYTES or bool(answer(name))


def _setting(name: str) -> str:
    path = data_folder() / name
    return path.read_text(encoding="utf-8", errors="surrogateescape") if path.exists() else ""


def _set(name: str, value: str) -> None:
    data_folder().mkdir(parents=True, exist_ok=True)
    (data_folder() / name).write_text(value, encoding="utf-8", errors="surrogateescape")


def _in_folder(folder: Path, file: WeightsFile) -> Path | None:
    known = [_found[folder, file]] if (folder, file) in _found else []
    nearby = (path for depth in range(5) for path in folder.glob("*/" * depth + Path(file.path).name))
    for path in chain(known, nearby):
        if path.is_file() and path.stat().st_size == file.size_bytes:
            _found[folder, file] = path
            return path
    return None


def _in_cache(weights: Weights, file: WeightsFile) -> Path:
    """Where any program that uses Hugging Face keeps this file."""
    from huggingface_hub import constants

    repository = f"models--{weights.repository.replace('/', '--')}"
    return Path(constants.HF_HUB_CACHE, repository, "snapshots", weights.revision, file.path)


def _on_disk(weights: Weights, file: WeightsFile) -> Path | None:
    if (cached := _in_cache(weights, file)).is_file():
        return cached
    folder = _setting("weights-folder.txt")
    return _in_folder(Path(folder), file) if folder else None


def _download(weights: Weights, file: WeightsFile, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_url

    from msnn_gui.models.download import Failed, download

    url, path = hf_hub_url(weights.repository, file.path, revision=weights.revision), _in_cache(weights, file)
    model = f"{weights.title} ({weights.size_text})"
    try:
        download(
            url, path, file.size_bytes, lambda part: _is_intact(part, file, progress), progress, f"Downloading {model}"
        )
    except Failed as error:
        raise Unavailable(f"{model} is not on this computer, and {error}") from error
    return path
