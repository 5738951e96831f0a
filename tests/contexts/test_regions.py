import numpy as np
import pytest

from msnn_gui.contexts import regions as regions_module
from msnn_gui.contexts.regions import find_regions
from msnn_gui.errors import Cancelled
from msnn_gui.pipeline import analyse
from msnn_gui.progress import Progress
from tests.contexts.scenery import count_segmentations, make_folder, opened, truth, use_model


def test_an_image_is_segmented_once_and_cancel_keeps_the_work(tmp_path, monkeypatch):
    use_model(monkeypatch)
    collection, cache = opened(make_folder(tmp_path))
    calls = count_segmentations(monkeypatch)
    progress = Progress(lambda stage, done, total: done >= 5 and progress.cancel())
    with pytest.raises(Cancelled):
        find_regions(collection, cache, progress)
    assert len(calls) >= 5
    first = find_regions(collection, cache, Progress())
    use_model(monkeypatch, available=False)  # what is cached needs no model
    assert np.array_equal(find_regions(collection, cache, Progress()).features, first.features)
    assert np.array_equal(find_regions(collection, cache, Progress(), "look").areas, first.areas)
    assert len(calls) == len(collection.pictures)


def test_streaming_keeps_each_region_with_its_image_and_mask(tmp_path, monkeypatch):
    use_model(monkeypatch)
    collection, cache = opened(make_folder(tmp_path))
    whole = find_regions(collection, cache, Progress())
    monkeypatch.setattr("msnn_gui.collection.cache.COMPUTED_AT_ONCE", 5)
    monkeypatch.setattr(regions_module, "_BATCHES_TO_LEARN_FROM", 2)
    regions = find_regions(collection, cache, Progress())
    assert np.array_equal(regions.scenes, whole.scenes)
    cache.clear()
    for image, picture in enumerate(collection.pictures):
        mask = regions.store.mask(picture)
        np.testing.assert_allclose(regions.areas[regions.of(image)], np.bincount(mask.ravel()) / mask.size, atol=1e-3)


def test_file_names_change_no_feature(tmp_path):
    def features():
        collection, cache = opened(tmp_path)
        regions = find_regions(collection, cache, Progress(), "look")
        return {p.digest: regions.features[regions.of(image)].tolist() for image, p in enumerate(collection.pictures)}

    make_folder(tmp_path)
    before = features()
    for path in list(tmp_path.iterdir()):
        path.rename(tmp_path / f"{path.stem[::-1]}.png")
    assert features() == before


def test_the_regions_source_finds_images_with_the_same_parts(tmp_path, monkeypatch):
    make_folder(tmp_path)
    lists = []
    for online in (False, True):
        use_model(monkeypatch, online)
        collection, cache = opened(tmp_path)
        *_, analysis = analyse(collection, cache, Progress(), ["regions"])
        lists.append(analysis.neighbours("regions"))
        scenes = np.array(truth(collection))
        assert (scenes[lists[-1][:, 1:4]] == scenes[:, None]).mean() > 0.85
    assert not np.array_equal(*lists)  # the model's arrival is not hidden by the cache
