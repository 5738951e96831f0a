"""Copies, variants, bursts and poor pictures made from real photos, for benchmarks.review."""

import io
import json
from datetime import datetime, timedelta

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

BICUBIC = Image.Resampling.BICUBIC
FRAMES = 5


def scaled(image, factor):
    return image.resize((round(image.width * factor), round(image.height * factor)), BICUBIC)


def cropped(image, area, random):
    across = area ** random.uniform(0.2, 0.8)
    width, height = round(image.width * across), round(image.height * area / across)
    left, top = random.integers([image.width - width + 1, image.height - height + 1]).tolist()
    return image.crop((left, top, left + width, top + height))


def blurred(image, pixels):
    """The radius is for a picture 256 pixels long."""
    return image.filter(ImageFilter.GaussianBlur(pixels * max(image.size) / 256))


def shaken(image, pixels, random):
    step = pixels * max(image.size) / 512 * np.exp(1j * random.uniform(0, np.pi))
    ends = [(round(20 + end.real), round(20 + end.imag)) for end in (step, -step)]
    streak = cv2.line(np.zeros((41, 41), np.float32), *ends, 1)
    return Image.fromarray(cv2.filter2D(np.asarray(image), -1, streak / streak.sum()))


def watermarked(image, random):
    marked = image.copy()
    at = image.width * random.uniform(0.05, 0.4), image.height * random.uniform(0.3, 0.8)
    ink = (255, 255, 255, int(random.integers(140, 256)))
    ImageDraw.Draw(marked, "RGBA").text(
        at, "© Stock photo", ink, font_size=image.width / 11, stroke_width=1, stroke_fill="grey"
    )
    return marked


def exposed(image, gain):
    return ImageEnhance.Brightness(image).enhance(gain)


COPIES = {  # the scale, and the JPEG quality
    "quality 60": (1, 60),
    "quality 20": (1, 20),
    "half size": (0.5, 80),
    "quarter size": (0.25, 80),
}
VARIANTS = {
    "mirrored": lambda image, random: ImageOps.mirror(image),
    "turned": lambda image, random: image.rotate(int(random.choice([90, 180, 270])), expand=True),
    "tilted 3° to 10°": lambda image, random: image.rotate(random.uniform(3, 10) * random.choice([-1, 1]), BICUBIC),
    "cropped to 80%": lambda image, random: cropped(image, 0.8, random),
    "cropped to 60%": lambda image, random: cropped(image, 0.6, random),
    "darker or lighter": lambda image, random: exposed(image, random.choice([0.45, 0.7, 1.3])),
    "grey or sepia": lambda image, random: ImageOps.colorize(
        image.convert("L"), "black", "white", random.choice(["#808080", "#a07850"])
    ),
    "blurred": lambda image, random: blurred(image, random.uniform(1, 3)),
    "bordered": lambda image, random: ImageOps.expand(
        image, int(min(image.size) * random.uniform(0.04, 0.15)), str(random.choice(["white", "black", "red"]))
    ),
    "watermarked": watermarked,
}
POOR = {
    "blurred": lambda image, random: blurred(image, random.uniform(1.5, 4)),
    "shaken": lambda image, random: shaken(image, random.uniform(10, 18), random),
    "dark": lambda image, random: exposed(image, random.uniform(0.08, 0.25)),
    "blown out": lambda image, random: exposed(image, random.uniform(2.5, 4)),
    "blank": lambda image, random: Image.new("RGB", image.size, tuple(random.integers(0, 256, 3).tolist())),
    "tiny": lambda image, random: scaled(image, random.uniform(24, 64) / max(image.size)),
    "cut short": lambda image, random: image,
}


def burst(image, random):
    """Hand-held frames with a moving part and uneven exposure, and which one is not shaken."""
    sharp, frames = int(random.integers(FRAMES)), []
    side = min(image.size) // 4
    part = image.crop((side, side, 2 * side, 2 * side))
    for number in range(FRAMES):
        frame = image.copy()
        frame.paste(part, (side + number * side // 4, 2 * side))
        frame = cropped(frame.rotate(random.uniform(-2, 2), BICUBIC), 0.85, random).resize(image.size, BICUBIC)
        if number != sharp:
            frame = (
                shaken(frame, random.uniform(3, 9), random) if number % 2 else blurred(frame, random.uniform(0.6, 2.5))
            )
        frames.append(exposed(frame, random.uniform(0.92, 1.08)))
    return frames, sharp


def plant(photos, folder, each):
    """Fill `folder`/repeats and `folder`/poor, unless an earlier run did. Returns what was planted."""
    if (record := folder / "planted.json").exists():
        return json.loads(record.read_text())
    random = np.random.default_rng(0)
    photos = [photos[at] for at in random.permutation(len(photos))]
    truth = {"copies": {}, "variants": {}, "bursts": [], "poor": {}}
    for name in ("repeats", "poor"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    names = (f"{number:05}.jpg" for number in random.permutation(100_000))

    def keep(data, within):
        (folder / within / (name := next(names))).write_bytes(data)
        return name

    def jpeg(image, quality=88, **options):
        image.save(data := io.BytesIO(), "JPEG", quality=quality, **options)
        return data.getvalue()

    def take(count):
        return [(path, Image.open(path).convert("RGB")) for path in (photos.pop() for _ in range(count))]

    for kind, (scale, quality) in COPIES.items():
        truth["copies"][kind] = [
            (keep(path.read_bytes(), "repeats"), keep(jpeg(scaled(image, scale), quality), "repeats"))
            for path, image in take(each)
        ]
    for kind, alter in VARIANTS.items():
        truth["variants"][kind] = [
            (keep(path.read_bytes(), "repeats"), keep(jpeg(alter(image, random)), "repeats"))
            for path, image in take(each)
        ]
    moment = datetime(2024, 5, 1, 9)
    for _, image in take(each):
        frames, sharp = burst(image, random)
        files = []
        for frame in frames:
            moment += timedelta(seconds=random.uniform(0.2, 1.2))
            exif = Image.Exif()
            exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{moment:%Y:%m:%d %H:%M:%S}"
            files.append(keep(jpeg(frame, exif=exif), "repeats"))
        moment += timedelta(seconds=int(random.choice([2, 600])))  # half of them follow another at once
        truth["bursts"].append([files.pop(sharp), *files])
    for kind, spoil in POOR.items():
        spoilt = [jpeg(spoil(image, random)) for _, image in take(each)]
        if kind == "cut short":
            spoilt = [data[: int(len(data) * random.uniform(0.3, 0.8))] for data in spoilt]
        truth["poor"][kind] = [keep(data, "poor") for data in spoilt]
    for path in photos[: 50 * each]:
        keep(path.read_bytes(), "poor")
        keep(path.read_bytes(), "repeats")
    record.write_text(json.dumps(truth))
    return json.loads(record.read_text())
