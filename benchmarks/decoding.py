"""Reading folders: thumbnails of 12-megapixel JPEGs against Pillow alone, and opening a folder again.

python -m benchmarks.decoding DATA [--quick]
"""

import argparse
import io
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import SIDE
from msnn_gui.collection.opening import open_collection
from msnn_gui.pipeline import analyse
from msnn_gui.progress import Progress, parallel_map

HISTOGRAMS = ["hsv", "rgb", "hough", "edges", "fourier"]
AN_HOUR_AGO = (time.time() - 3600,) * 2  # the cache reads again whatever is only seconds old


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def jpeg(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    os.utime(path, AN_HOUR_AGO)


def camera_jpeg(photo: Path) -> bytes:
    """Enlarged, with grain, so that it has as many bytes as a phone's."""
    pixels = np.asarray(Image.open(photo).convert("RGB").resize((4000, 3000), Image.Resampling.BICUBIC))
    grain = np.random.default_rng(0).integers(-7, 8, (3000, 4000, 1), dtype=np.int16)
    return jpeg(Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)))


def large_photos(photos: list[Path], count: int, scratch: Path) -> None:
    folder, originals = scratch / "large", [camera_jpeg(photo) for photo in photos[:6]]
    for number in range(count):  # a comment makes each a different file
        original = originals[number % len(originals)]
        write(folder / f"{number}.jpg", original[:2] + b"\xff\xfe\0\x08" + b"%06d" % number + original[2:])

    def pillow_alone(path: Path) -> None:
        with Image.open(path) as image:
            image.draft("RGB", (SIDE, SIDE * 3 // 4))
            image.load()

    def ours(sources: list[str]) -> None:
        cache = Cache(Path(tempfile.mkdtemp(dir=scratch)))
        collection = open_collection(folder, cache, Progress())
        if sources:
            list(analyse(collection, cache, Progress(), sources))

    works = {
        "Pillow's reduced decoding alone": lambda: list(parallel_map(pillow_alone, folder.iterdir())),
        "Thumbnails, cached": lambda: ours([]),
        "Thumbnails, five histograms and their neighbours": lambda: ours(HISTOGRAMS),
    }
    rounds = [[seconds(work) for work in works.values()] for _ in range(3)]
    rates = count / np.min(rounds, axis=0)
    print(f"| {count} JPEGs of 12 MP and {np.mean([len(o) for o in originals]) / 1e6:.1f} MB | Images/s | Of Pillow |")
    print("| --- | ---: | ---: |")
    for name, rate in zip(works, rates, strict=True):
        print(f"| {name} | {rate:.0f} | {rate / rates[0]:.0%} |")


def reopening(photos: list[Path], count: int, scratch: Path) -> None:
    """Small files: only their number matters once they are cached."""
    folder, cache = scratch / str(count), Cache(scratch / f"cache-{count}")
    small = [jpeg(Image.open(photo).convert("RGB").resize((16, 16))) for photo in photos]
    captions = {f"{n // 1000}/IMG_{n:06}.jpg": f"Photo {n} shows a brown dog beside a red bus" for n in range(count)}
    for number, file in enumerate(captions):
        write(folder / file, small[number % len(small)] + b"%d" % number)

    def opening() -> float:
        return seconds(lambda: open_collection(folder, cache, Progress()))

    def report(form: str) -> None:
        print(f"| {count:,} | {form} | {opening():.2f} | {min(opening() for _ in range(3)):.2f} |", flush=True)

    opening()
    write(folder / "captions.csv", "\n".join(map(",".join, [("file", "caption"), *captions.items()])).encode())
    report("one CSV")
    (folder / "captions.csv").unlink()
    for file, caption in captions.items():
        write((folder / file).with_suffix(".txt"), caption.encode())
    report("a .txt each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    photos = sorted((arguments.data / "pascal_sentences" / "images").iterdir())[:50]
    with tempfile.TemporaryDirectory() as scratch:
        large_photos(photos, 60 if arguments.quick else 240, Path(scratch))
        print("\n| Images | Captions | Open with new captions (s) | Open unchanged (s) |\n| ---: | --- | ---: | ---: |")
        for count in [10_000] if arguments.quick else [10_000, 100_000]:
            reopening(photos, count, Path(scratch))


if __name__ == "__main__":
    main()
