import csv

from msnn_gui.qt.features.tags.panel import TagPanel

MAKERS = {"a": "Lee, Russell", "f": "Lange", "o": "Lange", "l": "Évans"}


def test_an_archive_is_searched_narrowed_headed_corrected_and_handed_over(user, steps, photos, tmp_path):
    with (photos / "captions.csv").open(newline="") as table:
        rows = [
            {"file": file, "title": title, "creator": MAKERS[file[0]], "date": str(1930 + int(file[1:3]))}
            | {"shelf": f"00{number}"}
            for number, (file, title) in enumerate(list(csv.reader(table))[1:])
        ]
    (photos / "captions.csv").unlink()
    with (photos / "catalogue.csv").open("w", newline="", encoding="utf-8") as table:
        writer = csv.DictWriter(table, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    user.open(photos)

    user.search("ocean")
    creators, dates = steps.field("creator"), steps.field("date")
    user.click(next(choice.box for choice in creators.choices if choice.box.accessibleName() == "Lange"))
    assert dates.typed.placeholderText() == "Or type 1941..1953"
    dates.typed.setFocus()
    user.type("1940s")
    user.press("Return")
    forties = [f"o{number}.png" for number in range(10, 20)]
    assert sorted(user.files(user.listed)) == forties
    user.grid.setFocus()
    steps.tag("Places/Sea")
    user.click(user.browser.filter_bar.clear_button)

    tags = user.window.findChild(TagPanel)
    next(action for action in user.window.menus["Edit"].actions() if "New tags" in action.text()).trigger()
    steps.type_in_dialog("Places/Forest, Fruit/Apple, Fruit/Lemon")
    steps.finish()
    user.click(tags.suggest)
    sections = {section.key: number for number, section in enumerate(user.listing.sections)}
    assert user.listing.parent_of(user.listing.sections[sections["Fruit/Apple"]]) == "Fruit"
    user.click_image(sections["Fruit/Apple"], 4)
    user.press("Shift+Y", "Esc", "Esc")
    apples = steps.tagged("Fruit/Apple")
    assert len(apples) == 5 and {file[0] for file in apples} == {"a"}

    steps.select("l03.png")
    user.press("E")
    steps.type_in_dialog("A <lime>, really", "Ctrl+Return")

    user.restart()
    user.open(photos)
    steps.export("csv", tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(newline="", encoding="utf-8-sig") as table:
        written = {row["file"]: row for row in csv.DictReader(table)}
    assert all(row.items() <= written[row["file"]].items() for row in rows)
    assert written["l03.png"]["caption"] == "A <lime>, really"
    assert sorted(file for file, row in written.items() if row["tags"] == "Places/Sea") == forties
    steps.export("html", tmp_path / "gallery.html", by="Tags")
    page = (tmp_path / "gallery.html").read_text("utf-8")
    assert all(text in page for text in ("Places", "Sea", "Lee, Russell", *apples, *forties))
