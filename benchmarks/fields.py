"""Fields: how well Events finds generated trips and occasions, and what fields cost.

python -m benchmarks.fields events [--libraries 10]
python -m benchmarks.fields scan PHOTOS [--images 2000] [--megapixels 12]
python -m benchmarks.fields filter FOLDER [--sources hsv]
"""

import argparse
import csv
import io
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from sklearn.metrics import adjusted_rand_score

from msnn_gui.collection import describing
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.fields.dates import Date, moment
from msnn_gui.collection.fields.table import Field, FieldTable
from msnn_gui.collection.images import decode
from msnn_gui.collection.model import CaptionChoice, Collection, Picture
from msnn_gui.collection.opening import describe_folder, read_folder
from msnn_gui.collection.walk import walk
from msnn_gui.pipeline import analyse, score
from msnn_gui.progress import CORES, Progress

HOME = np.array([51.45, -2.59])


def generated_events(seed: int, events: int = 30) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each photo's event, hour and position (NaN without GPS).

    An event has 8 to 400 photos, taken in bursts. A third are trips of 2 to 8 days, which pause at night and move
    between sights; the rest last some hours, at or near home. Two days to three months lie between events.
    """
    random = np.random.default_rng(seed)

    def log_uniform(low: float, high: float) -> float:
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    labels, hours, places, day = [], [], [], 18_000
    for event in range(events):
        is_trip = random.random() < 1 / 3
        size = round(log_uniform(30, 400) if is_trip else log_uniform(8, 150))
        days = int(random.integers(2, 9)) if is_trip else 1
        start, length = (9, 12) if is_trip else (random.uniform(9, 18), random.uniform(1, 6))
        bursts = max(2 * days, size // 6)
        burst_hours = 24 * (day + np.arange(bursts) % days) + start + length * random.random(bursts)
        centre = random.uniform((-40, -120), (60, 140)) if is_trip else HOME + random.normal(0, 0.1, 2) * (event % 2)
        sights = centre + random.normal(0, 0.05 if is_trip else 0.001, (bursts, 2))
        burst = random.permutation(np.arange(size) % bursts)
        located = random.random(size) < random.choice([0, 0.3, 1, 1])
        labels += [event] * size
        hours.append(burst_hours[burst] + random.exponential(0.03, size))
        places.append(np.where(located[:, None], sights[burst] + random.normal(0, 1e-4, (size, 2)), np.nan))
        day += days + round(log_uniform(2, 90))
    return np.array(labels), np.concatenate(hours), np.concatenate(places)


def events_collection(hours: np.ndarray, places: np.ndarray) -> Collection:
    size, seconds = len(hours), (hours * 3600).round().tolist()
    dates = {image: Date(moment(second).isoformat(), second, second + 1) for image, second in enumerate(seconds)}
    fields = [Field.of("taken", "date", size, dates)]
    for name, column in zip(("latitude", "longitude"), places.T, strict=True):
        fields.append(Field.of(name, "number", size, {n: x for n, x in enumerate(column.tolist()) if np.isfinite(x)}))
    return Collection(Path(), tuple(Picture(f"{n}.jpg", str(n), 1, 1) for n in range(size)), fields=FieldTable(fields))


def events(arguments: argparse.Namespace, cache: Cache) -> None:
    for sources in (["time", "place"], ["time"]):
        found = []
        for seed in range(arguments.seed, arguments.seed + arguments.libraries):
            truth, hours, places = generated_events(seed)
            *_, analysis = analyse(events_collection(hours, places), cache, Progress(), sources)
            scores = score(analysis, cache, Progress())
            labels = -1 - np.arange(len(truth))  # each photo in no cluster is a cluster of its own
            for number, cluster in reversed(list(enumerate(scores.select(scores.defaults).clusters))):
                labels[cluster.members] = number
            found.append(adjusted_rand_score(truth, labels))
        print(f"{'+'.join(sources)}: ARI mean {np.mean(found):.3f}, least {min(found):.3f}")


def scan(arguments: argparse.Namespace, cache: Cache) -> None:
    """Copies of the photos, enlarged to a camera's size, with EXIF and a table of ten columns."""
    folder = cache.folder / "photos"
    folder.mkdir(parents=True)
    _, hours, places = generated_events(0, events=arguments.images // 20)
    side = round((arguments.megapixels * 1e6 / 12) ** 0.5)
    originals = [io.BytesIO() for _ in range(8)]
    for original, path in zip(originals, sorted(arguments.photos.glob("*.jpg")), strict=False):
        Image.open(path).convert("RGB").resize((4 * side, 3 * side)).save(original, "JPEG", quality=90)
    with (folder / "catalogue.csv").open("w", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["file", "date", "price", *(f"label {n}" for n in range(8))])
        for n in range(arguments.images):
            exif = Image.Exif()
            exif.update({Base.Make: "Acme", Base.Model: f"Mark {n % 3}"})
            exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{moment(hours[n] * 3600):%Y:%m:%d %H:%M:%S}"
            if np.isfinite(places[n, 0]):
                exif.get_ifd(IFD.GPSInfo).update(
                    {GPS.GPSLatitude: abs(places[n, 0]), GPS.GPSLongitude: abs(places[n, 1])}
                )
            jpeg, block = originals[n % len(originals)].getvalue(), exif.tobytes()
            (folder / f"{n}.jpg").write_bytes(jpeg[:2] + b"\xff\xe1" + (len(block) + 2).to_bytes(2) + block + jpeg[2:])
            table.writerow([f"{n}.jpg", f"June {1900 + n % 90}", n / 4, *(f"kind {n % (5 + k)}" for k in range(8))])
    spent = {"metadata": [], "table": []}

    def timed(part: str, work: Callable[..., object], *given: object) -> object:
        start = time.thread_time()
        result = work(*given)
        spent[part].append(time.thread_time() - start)
        return result

    decode.embedded_metadata = partial(timed, "metadata", decode.embedded_metadata)
    describing.gathered_fields = partial(timed, "table", describing.gathered_fields)
    start, began = time.process_time(), time.perf_counter()
    collection = describe_folder(read_folder(folder, cache, Progress()), CaptionChoice(), cache, Progress())
    cpu, wall = time.process_time() - start, time.perf_counter() - began
    metadata, table = map(sum, spent.values())
    print(f"{len(collection.fields.names)} fields: {metadata:.2f} s reading metadata, {table:.2f} s building the table")
    print(f"Of {cpu:.1f} s of processor time, they add {(metadata + table) / (cpu - metadata - table):.1%}")
    print(f"Of {wall:.1f} s on the clock, they add {(added := metadata / CORES + table) / (wall - added):.1%}")


def filtering(arguments: argparse.Namespace, cache: Cache) -> None:
    """In the real window, with a table that brings the fields to 30 and all of them open in the side bar."""
    os.environ["MSNN_DATA_DIR"] = str(cache.folder / "data")
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")) and sys.platform == "linux":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from msnn_gui.qt.app import make_application

    application = make_application()
    from msnn_gui.qt.features.fields.panel import FieldsPanel
    from msnn_gui.qt.jobs import stop_all
    from msnn_gui.qt.window import MainWindow

    files, random = sorted(walk(arguments.folder, Progress()).images), np.random.default_rng(0)
    columns = {"file": files, "caption": ["a picture"] * len(files)}
    columns["taken"] = [moment(second).isoformat() for second in random.integers(1e9, 1.7e9, len(files)).tolist()]
    columns |= {f"number {n}": random.lognormal(n, 1, len(files)).round(2) for n in range(8)}
    columns |= {f"label {n}": [f"kind {k}" for k in random.integers(0, 3 + n**3, len(files))] for n in range(16)}
    with (table := cache.folder / "fields.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([columns, *zip(*columns.values(), strict=True)])
    window = MainWindow()
    window.show()
    session = window.session

    def painted(act: Callable[[], object]) -> float:
        start = time.perf_counter()
        act()
        while session.busy:
            application.processEvents()
            time.sleep(0.001)
        application.processEvents()
        window.repaint()
        return time.perf_counter() - start

    session.runner.default_sources = tuple(arguments.sources.split(","))
    painted(lambda: window.files.open(arguments.folder.resolve(), table))
    painted(lambda: window.browser.side.sections["Fields"].set_open(True))
    sections = window.findChild(FieldsPanel).sections
    painted(lambda: [section.set_open(True) for section in sections.values()])
    bars, boxes = sections["taken"].chooser.histogram, sections["label 1"].chooser.choices
    acts = {
        "Drag across dates": [partial(bars.chosen.emit, (bars.bins.lows[0], high)) for high in bars.bins.highs],
        "Tick a value": [boxes[n % 3].box.click for n in range(24)],
    }
    print(f"{len(files):,} images, {len(session.collection.fields.names)} fields")
    for title, steps in acts.items():
        times = 1000 * np.array([painted(step) for step in steps])
        print(f"{title}: median {np.median(times):.0f} ms, worst {times.max():.0f} ms")
    window.close()
    stop_all()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("events")
    command.add_argument("--libraries", type=int, default=10)
    command.add_argument("--seed", type=int, default=0)
    command.set_defaults(run=events)
    command = commands.add_parser("scan")
    command.add_argument("photos", type=Path)
    command.add_argument("--images", type=int, default=2000)
    command.add_argument("--megapixels", type=float, default=12)
    command.set_defaults(run=scan)
    command = commands.add_parser("filter")
    command.add_argument("folder", type=Path)
    command.add_argument("--sources", default="hsv")
    command.set_defaults(run=filtering)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache = Cache(Path(scratch))
        arguments.run(arguments, cache)
        cache.close()


if __name__ == "__main__":
    main()
