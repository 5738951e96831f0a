from msnn_gui.collection.captions.forms import READERS


def test_a_new_form_takes_one_line(folder, monkeypatch):
    folder.images("a.png", "b.png").write("a.desc", "a quiet lake")
    assert not folder.captions()
    monkeypatch.setitem(READERS, "desc", lambda text: {"caption": text.upper()})
    assert folder.captions() == {"a.png": "A QUIET LAKE"}
