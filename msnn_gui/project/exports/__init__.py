"""Ways to take the clusters elsewhere. A new one is a file that defines a `Format`, and a line here."""

from msnn_gui.project.exports import captions, dataset, document, folders, gallery, table
from msnn_gui.project.exports.xmp import sidecars

FORMATS = {
    each.name: each
    for each in (
        folders.COPIES,
        folders.LINKS,
        folders.HARD_LINKS,
        dataset.DATASET,
        gallery.HTML,
        table.CSV,
        document.JSON,
        sidecars.DIGIKAM,
        sidecars.LIGHTROOM,
        captions.TEXT_FILES,
    )
}
