"""Which files are images."""


def _set_of(extensions: str) -> frozenset[str]:
    return frozenset(extensions.split())


PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "JPEG2000", "PPM", "PSD", "QOI", "TGA")

RAW_EXTENSIONS = _set_of("3fr arw cr2 cr3 crw dcr dng erf iiq kdc mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw")
# What a camera writes beside a RAW file.
CAMERA_EXTENSIONS = _set_of("jpg jpeg heic heif hif")
# Images that cannot be read here. They are listed as skipped, so that nobody wonders where they went.
UNSUPPORTED_EXTENSIONS = _set_of("jxl svg exr xcf")
IMAGE_EXTENSIONS = (
    RAW_EXTENSIONS
    | CAMERA_EXTENSIONS
    | UNSUPPORTED_EXTENSIONS
    | _set_of("jpe jfif mpo png apng webp gif bmp tif tiff avif jp2 j2k ppm pgm pbm pnm psd qoi tga")
)
TABLE_EXTENSIONS = _set_of("txt js json csv tsv tab psv xlsx xlsm jsonl ndjson token parquet")
# A live photo's video, and the list of edits that an iPhone keeps.
COMPANION_EXTENSIONS = _set_of("mov mp4 aae")
# Never looked into: backups and partial downloads of images, and what commonly lies among them in bulk.
IGNORED_EXTENSIONS = _set_of("bak tmp part crdownload thm jpg_original aae mov mp4 npy npz xml md pdf html icloud")


def extension(file: str) -> str:
    """In lower case and without the dot; empty if there is none."""
    _, dot, last = file.rpartition(".")
    return last.lower() if dot and "/" not in last else ""


def without_extension(file: str) -> str:
    stem, dot, last = file.rpartition(".")
    return stem if dot and "/" not in last else file


def starts_like_image(head: bytes) -> bool:
    """Whether the first 12 bytes of a file with no telling extension are those of a common image format."""
    return (
        head.startswith((b"\xff\xd8\xff", b"\x89PNG", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"))
        or head[8:12] == b"WEBP"
        or head[4:12] in (b"ftypavif", b"ftypheic", b"ftypheix", b"ftypmif1")
        or (head.startswith(b"BM") and head[6:10] == bytes(4))
    )


def looks_like_image_name(text: str) -> bool:
    """Flickr8k writes `name.jpg#0` for an image's first caption."""
    return extension(text[-12:]).partition("#")[0] in IMAGE_EXTENSIONS
