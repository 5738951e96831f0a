"""From any pixel format to the 8-bit sRGB that a viewer would show."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms, ImageStat

_DEEP_SIDE = 4096  # deep images are thinned to about this before any arithmetic on them
_SRGB = ImageCms.createProfile("sRGB")


def resizable(image: Image.Image) -> Image.Image:
    """The image with 8 bits a channel and no palette, any transparency being an alpha channel."""
    if image.mode.startswith(("I", "F")):
        return _eight_bit_grey(image)
    if image.has_transparency_data:
        return image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    if image.mode in ("RGB", "L", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def as_shown(image: Image.Image, profile: object) -> Image.Image:
    """Apply a colour profile to a `resizable` image, and put what is transparent on a background."""
    alpha = image.getchannel("A") if image.mode in ("RGBA", "LA") else None
    if alpha:
        image = image.convert(image.mode[:-1])
    transform = _to_srgb(profile, image.mode) if isinstance(profile, bytes) else None
    image = transform.apply(image) if transform else image.convert("RGB")
    if alpha is None or not alpha.getbbox():  # some programs leave an unused alpha channel at zero
        return image
    is_white_drawing = ImageStat.Stat(image.convert("L"), alpha).mean[0] > 245 and alpha.histogram()[0] > 0
    return Image.composite(image, Image.new("RGB", image.size, "#606060" if is_white_drawing else "white"), alpha)


def _eight_bit_grey(image: Image.Image) -> Image.Image:
    step = max(1, max(image.size) // _DEEP_SIDE)
    values = np.nan_to_num(np.asarray(image)[::step, ::step].astype(np.float32), posinf=0, neginf=0)
    black, peak = min(0.0, float(values.min())), float(values.max())
    if black < 0 or peak > 65535:
        white = max(peak, black + 1e-6)
    elif image.mode == "F" and peak <= 1:
        white = 1
    elif peak < 4096:  # a sensor's 8 to 12 bits in a 16-bit file, which would otherwise be black
        white = max(255, 2 ** int(peak).bit_length() - 1)
    else:
        white = 65535
    grey = Image.fromarray(np.rint((values - black) * (255 / (white - black))).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


@lru_cache(maxsize=32)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile changes nothing, is broken, or is for another kind of pixel."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "RGB" and ImageCms.getProfileDescription(source).startswith("sRGB IEC"):
            return None
        return ImageCms.buildTransform(source, _SRGB, mode, "RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
