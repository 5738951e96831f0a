"""Which files are images."""

PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "JPEG2000", "PPM", "PSD", "QOI", "TGA")

RAW_EXTENSIONS = frozenset(
    "3fr arw cr2 cr3 crw dcr dng erf iiq kdc mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw".split()
)
# What a camera writes beside a RAW file.
CAMERA_EXTENSIONS = frozenset("jpg jpeg heic heif hif".split())
# Images that cannot be read here. They are listed as skipped, so that nobody wonders where they went.
UNSUPPORTED_EXTENSIONS = frozenset("jxl svg exr xcf".split())
IMAGE_EXTENSIONS = (
    RAW_EXTENSIONS
    | CAMERA_EXTENSIONS
    | UNSUPPORTED_EXTENSIONS
    | frozenset("jpe jfif mpo png apng webp gif bmp tif tiff avif jp2 j2k ppm pgm pbm pnm psd qoi tga".split())
)
CAPTION_EXTENSIONS = frozenset("txt caption json xmp csv tsv tab psv xlsx xlsm jsonl ndjson token".split())
# Never looked into: backups and partial downloads of images, and what commonly lies among them in bulk.
IGNORED_EXTENSIONS = frozenset("bak tmp part crdownload thm jpg_original aae mov mp4 npy npz xml md pdf html".split())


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
