"""Where the networks' weights come from: a folder that the user chose, the Hugging Face cache, or a download."""

import hashlib
import io
import os
import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path

from msnn_gui.errors import UserError
from msnn_gui.paths import data_folder
from msnn_gui.progress import Progress

PATIENCE_SECONDS = 6  # for the first byte; a network that drops packets must not hold up the clusters


class Unavailable(UserError):
    """The weights are not on this machine and could not be fetched."""


@dataclass(frozen=True)
class WeightsFile:
    path: str  # in the repository
    size_bytes: int
    sha256: str


@dataclass(frozen=True)
class Weights:
    name: str
    title: str
    repository: str
    revision: str
    files: tuple[WeightsFile, ...]

    @property
    def size_bytes(self) -> int:
        return sum(file.size_bytes for file in self.files)


MODELS = {
    weights.name: weights
    for weights in (
        Weights("subject", "DINOv2-small", "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", (
            WeightsFile("model.safetensors", 88249960,
                        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"),
        )),
        Weights("concept", "SigLIP 2", "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2", (
            WeightsFile("model.safetensors", 1500800904,
                        "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
            WeightsFile("tokenizer.json", 34363039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"),
        )),
        Weights("meaning", "all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", (
            WeightsFile("onnx/model_quantized.onnx", 22972370,
                        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
            WeightsFile("tokenizer.json", 711661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
        )),
        Weights("names", "ResNet-50", "microsoft/resnet-50", "34c2154c194f829b11125337b98c8f5f9965ff19", (
            WeightsFile("model.safetensors", 102482854,
                        "9c6061af1f450bb0847e529fd742aa5066017be379c71bbf5546b198e5b13a1e"),
            WeightsFile("config.json", 69556, "a1be0f56d516d0b55f9844ce0fbfe5fb359195cba6c6c102d41ae6c202c84d5e"),
        )),
    )
}  # fmt: skip


def is_skipped(name: str | None) -> bool:
    """Whether MSNN_SKIP_MODELS, a list with commas or "all", says to do without this model."""
    return name is not None and bool({name, "all"} & set(os.environ.get("MSNN_SKIP_MODELS", "").split(",")))


def is_ready(name: str) -> bool:
    """Whether a model can be loaded without the network."""
    return not is_skipped(name) and all(_on_disk(MODELS[name], file) for file in MODELS[name].files)


def use_folder(folder: Path) -> list[str]:
    """Take weights from `folder` or its subfolders from now on. Returns the names of the models found there."""
    found = [name for name, weights in MODELS.items() if all(_in_folder(folder, file) for file in weights.files)]
    if not found:
        wanted = ", ".join(weights.repository for weights in MODELS.values())
        raise UserError(f"{folder} holds none of the models. Copy these into it from huggingface.co: {wanted}.")
    _choice_file().parent.mkdir(parents=True, exist_ok=True)
    _choice_file().write_text(str(folder.resolve()), encoding="utf-8", errors="surrogateescape")
    return found


def fetch(name: str, progress: Progress) -> list[bytes]:
    """The checked contents of a model's files, downloading those that are missing or damaged."""
    weights = MODELS[name]
    contents = []
    for file in weights.files:
        path = _on_disk(weights, file)
        content = _intact(path, file) if path else None
        content = content or _intact(_download(weights, file, progress), file)
        if content is None:
            raise Unavailable(f"the download of {weights.title} was damaged")
        contents.append(content)
    return contents


def locate(name: str, progress: Progress) -> list[Path]:
    weights = MODELS[name]
    return [_on_disk(weights, file) or _download(weights, file, progress) for file in weights.files]


def _intact(path: Path, file: WeightsFile) -> bytes | None:
    content = path.read_bytes()
    return content if hashlib.sha256(content).hexdigest() == file.sha256 else None


def _choice_file() -> Path:
    return data_folder() / "weights-folder.txt"


def _in_folder(folder: Path, file: WeightsFile) -> Path | None:
    name = Path(file.path).name
    nearby = (path for depth in range(5) for path in folder.glob("*/" * depth + name))
    return next((path for path in nearby if path.is_file() and path.stat().st_size == file.size_bytes), None)


def _on_disk(weights: Weights, file: WeightsFile) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(weights.repository, file.path, revision=weights.revision)
    if isinstance(cached, str):
        return Path(cached)
    if _choice_file().exists():
        return _in_folder(Path(_choice_file().read_text(encoding="utf-8", errors="surrogateescape")), file)
    return None


def _download(weights: Weights, file: WeightsFile, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    received: list[int] = []
    abandoned = threading.Event()
    result: Future[str] = Future()

    class Counter(tqdm):
        def __init__(self, *args: object, **options: object) -> None:
            super().__init__(file=io.StringIO(), disable=True)
            received.append(0)

        def update(self, n: float | None = 1) -> None:
            if abandoned.is_set():
                raise InterruptedError
            received.append(int(n or 0))

    def transfer() -> None:
        try:
            result.set_result(
                hf_hub_download(
                    weights.repository,
                    file.path,
                    revision=weights.revision,
                    force_download=True,
                    token=False,
                    tqdm_class=Counter,
                )
            )
        except Exception as error:
            result.set_exception(error)

    # The transfer blocks on its socket, so it gets a thread that Cancel can leave behind.
    threading.Thread(target=transfer, daemon=True).start()
    stage = f"Downloading {weights.title} ({weights.size_bytes / 1e6:.0f} MB)"
    ticks = 0
    try:
        while not wait([result], timeout=0.1).done:
            progress.report(stage, min(sum(received), file.size_bytes) // 1000, file.size_bytes // 1000)
            ticks += 1
            if not received and ticks > 10 * PATIENCE_SECONDS:
                break
    finally:
        abandoned.set()
    if result.done() and not result.exception():
        return Path(result.result())
    cause = "the download was cut short or could not be saved" if received else "huggingface.co cannot be reached"
    raise Unavailable(f"{weights.title} ({weights.size_bytes / 1e6:.0f} MB) is not on this computer, and {cause}")
