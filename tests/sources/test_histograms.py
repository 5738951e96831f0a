import numpy as np
import pytest

from msnn_gui.sources.extractor import extractor_of


def stripes(colour=(200, 40, 40), period=16, upright=True, shift=0):
    wave = np.tile((np.arange(128) + shift) % period < period // 2, (128, 1))
    return ((wave if upright else wave.T)[..., None] * np.array(colour)).astype(np.uint8)


def describe(name, pixels):
    return extractor_of(name).describe(pixels).astype(float)


@pytest.mark.parametrize(
    ("name", "alike", "unlike"),
    [
        ("hsv", stripes(upright=False), stripes(colour=(40, 40, 200))),
        ("rgb", stripes(upright=False), stripes(colour=(40, 40, 200))),
        ("edges", stripes(colour=(40, 120, 40)), stripes(upright=False)),
        ("hough", stripes(colour=(40, 120, 40)), stripes(upright=False)),
        ("fourier", stripes(colour=(40, 120, 40), shift=5), stripes(period=4)),
    ],
)
def test_each_histogram_sees_its_own_modality(name, alike, unlike):
    near, far = (np.abs(describe(name, stripes()) - describe(name, other)).sum() for other in (alike, unlike))
    assert near < far / 3


@pytest.mark.parametrize("name", ["hsv", "rgb", "edges", "hough", "fourier"])
@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 256, 3), (200, 256, 3)])
def test_a_blank_image_has_a_finite_histogram(name, shape):
    assert np.isfinite(describe(name, np.full(shape, 255, dtype=np.uint8))).all()
