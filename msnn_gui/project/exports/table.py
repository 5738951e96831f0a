"""A table with one row for each image."""

import csv
from pathlib import Path

from msnn_gui.progress import Progress
from msnn_gui.project.exports.model import Contents, Format, Output

COLUMNS = ("file", "cluster", "name", "score", "sources", "other_clusters", "caption")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def plan(contents: Contents, destination: Path) -> list[Output]:
    def write(path: Path, progress: Progress) -> None:
        # Excel reads UTF-8 only after a byte order mark.
        with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
            table = csv.writer(file)
            table.writerow(COLUMNS)
            for image, ids in contents.homes.items():
                progress.check()
                picture = contents.collection.pictures[image]
                cells = [""] * 5
                if ids:
                    best, *others = (contents.groups[position] for position in ids)
                    texts = (";".join(best.sources), "; ".join(group.name for group in others))
                    cells = [str(ids[0]), inert(best.name), f"{best.score:.2f}", *map(inert, texts)]
                table.writerow([inert(picture.file, "./"), *cells, inert(picture.caption)])

    return [Output(destination, write)]


def inert(text: str, prefix: str = "'") -> str:
    """A spreadsheet would run some texts as formulas."""
    return prefix + text if text.lstrip(" ").startswith(FORMULA_STARTS) else text


CSV = Format("csv", "Table (CSV)", "One row for each image, with its cluster, sources and caption.", ".csv", plan)
