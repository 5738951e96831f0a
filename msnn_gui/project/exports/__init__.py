"""Ways to take the clusters elsewhere. A new one is a file that defines a `Format`, and a line here."""

from msnn_gui.project.exports import document, folders, gallery, table, xmp

FORMATS = {
    each.name: each
    for each in (
        folders.COPIES,
        folders.LINKS,
        folders.HARD_LINKS,
        table.CSV,
        document.JSON,
        gallery.HTML,
        xmp.DIGIKAM,
        xmp.LIGHTROOM,
    )
}
