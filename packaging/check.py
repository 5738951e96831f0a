"""Try a built application: its command, its model worker, its list of towns and its window.

python packaging/check.py dist/msnn-gui
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLE = Path(__file__).resolve().parent.parent / "resources" / "sample"
IMAGES = 16
PATIENCE = 600  # seconds


def check(programs: Path, scratch: Path) -> None:
    (photos := scratch / "photos").mkdir()
    images = sorted(path for path in SAMPLE.rglob("*") if path.suffix in (".png", ".jpg", ".webp"))[:IMAGES]
    for image in images:
        shutil.copy(image, photos)
    rows = [f"{image.name},A drawing of {image.stem},38.72,-9.14" for image in images]
    (photos / "metadata.csv").write_text("\n".join(["file_name,caption,latitude,longitude", *rows]), "utf-8")
    os.environ.update(MSNN_CACHE_DIR=str(scratch / "cache"), MSNN_DATA_DIR=str(scratch / "data"))
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

    subprocess.run([programs / "msnn", "cluster", photos, "--out", scratch / "out.json"], check=True, timeout=PATIENCE)
    result = json.loads((scratch / "out.json").read_bytes())
    if missing := {"hsv", "words", "meaning", "subject", "concept"} - set(result["settings"]["sources"]):
        sys.exit(f"These sources did not work: {', '.join(sorted(missing))}.")
    if "Portugal" not in result["images"][0]["fields"].get("place", ""):
        sys.exit("Coordinates were not turned into a place.")

    # The window has opened the folder once it has saved a project for it.
    window, deadline = subprocess.Popen([programs / "msnn-gui", photos]), time.monotonic() + PATIENCE
    try:
        while not any(scratch.glob("data/projects/*.msnn")):
            if window.poll() is not None or time.monotonic() > deadline:
                sys.exit("The window did not open the folder.")
            time.sleep(0.5)
    finally:
        window.kill()
        window.wait()
    print("The command, its models and the window work.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        check(Path(sys.argv[1]).resolve(), Path(folder))
