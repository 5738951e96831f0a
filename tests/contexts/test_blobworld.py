import cv2
import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from msnn_gui.contexts.blobworld import SMALLEST_REGION, enlarge, region_means, segment
from msnn_gui.contexts.blobworld.mixture import best_mixture, fit_mixture, posteriors
from msnn_gui.contexts.blobworld.pixel_features import pixel_features, to_lab
from msnn_gui.contexts.cutouts import cut_out, outlines, spotlight
from msnn_gui.contexts.descriptors import areas, describe_look, describe_subject, placement
from tests.contexts.scenery import SCENES, landscape

FLOOR = np.full(3, 0.01)


def blobs(count):
    random = np.random.default_rng(count)
    centres = 8 * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])[:count]
    return np.ascontiguousarray((centres.repeat(200, axis=0) + random.normal(size=(200 * count, 3))).T, np.float32)


def purity(mask, parts):
    return sum(np.bincount(parts[mask == region]).max() for region in np.unique(mask)) / mask.size


def test_em_matches_the_textbook():
    points = blobs(3)
    start = np.ascontiguousarray(np.random.default_rng(0).dirichlet([1, 1, 1], 600).T, np.float32)
    shares = start.astype(float)
    for _ in range(4):
        logs = []
        for share in shares:
            covariance = np.cov(points, aweights=share, bias=True) + np.diag(FLOOR)
            density = multivariate_normal(np.average(points, axis=1, weights=share), covariance)
            logs.append(np.log(share.mean()) + density.logpdf(points.T))
        shares = np.exp(logs - logsumexp(logs, axis=0))
    mixture, likelihood = fit_mixture(points, start, FLOOR, 4)
    assert likelihood == pytest.approx(logsumexp(logs, axis=0).sum(), rel=1e-4)
    np.testing.assert_allclose(posteriors(points, mixture), shares, atol=1e-3)


@pytest.mark.parametrize("count", [2, 3, 4])
def test_description_length_finds_the_number_of_components(count):
    assert len(best_mixture(blobs(count), range(2, 6), FLOOR).weights) == count


def test_texture_tells_an_edge_from_stripes_from_speckle():
    def middle(grey):
        planes = pixel_features(to_lab(np.dstack([grey] * 3).astype(np.uint8)))[3:, 12:20, 15:17].mean(axis=(1, 2))
        return planes[0] / planes[2], planes[1] / planes[2]

    x = np.indices((64, 64))[1]
    edge, stripes = middle(60 + 120 * (x >= 32)), middle(120 + 60 * np.sin(x * np.pi / 3))
    speckle = middle(np.random.default_rng(0).integers(60, 180, (64, 64)))
    assert min(edge[0], stripes[0]) > 0.9 and speckle[0] < 0.6  # anisotropy
    assert edge[1] > 0.9 and max(stripes[1], speckle[1]) < 0.4  # polarity


@pytest.mark.parametrize("scene", SCENES)
def test_regions_follow_the_things_in_a_picture(scene):
    pixels, parts = landscape(scene, 0)
    mask = segment(pixels).mask
    assert purity(mask, parts) > 0.98 and 3 <= mask.max() + 1 <= 5


def test_texture_alone_parts_regions_of_one_mean_colour():
    y, x = np.indices((96, 128))
    parts = (np.hypot(y - 48, x - 64) < 36).astype(np.uint8)
    grey = (128 + parts * 50 * np.sin(x * np.pi / 2.5)).astype(np.uint8)
    assert purity(segment(np.dstack([grey] * 3)).mask, parts) > 0.93


@pytest.mark.parametrize("shape", [(1, 1), (2, 256), (256, 5), (11, 11), (12, 12), (13, 255), (171, 256)])
@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (200, 30, 90)])
def test_a_blank_or_tiny_image_is_one_region(shape, colour):
    pixels = np.full((*shape, 3), colour, np.uint8)
    segmentation = segment(pixels)
    assert not segmentation.mask.any() and np.isfinite(describe_look(segmentation)).all()
    assert spotlight(pixels, segmentation.mask, 0, 40).shape == (40, 40, 4)


@pytest.mark.parametrize("seed", range(12))
def test_any_image_gives_connected_regions_largest_first(seed):
    random = np.random.default_rng(seed)
    coarse = random.integers(0, 256, (*random.integers(2, 60, 2), 3), np.uint8)
    pixels = cv2.resize(coarse, random.integers(12, 257, 2).tolist())
    mask = segment(pixels).mask
    shares = areas(mask)
    assert (np.diff(shares) <= 0).all() and shares[-1] > SMALLEST_REGION
    for region in range(len(shares)):
        assert cv2.connectedComponents((mask == region).astype(np.uint8))[0] == 2
    assert np.array_equal(mask, segment(pixels).mask)
    np.testing.assert_allclose(areas(enlarge(mask, 700, 500)), shares, atol=0.03)


def test_a_region_is_described_and_shown_by_its_own_pixels():
    pixels, parts = landscape("beach", 0)
    planes = np.ascontiguousarray(np.moveaxis(pixels, -1, 0), np.float32)
    np.testing.assert_allclose(region_means(parts, planes), [pixels[parts == part].mean(axis=0) for part in range(3)])
    patches = np.eye(3, dtype=np.float32)[parts[4::8, 4::8]]
    assert (np.diag(describe_subject(parts, patches)) > 0.95).all()
    assert placement(parts)[2].tolist() == [(parts == 2).mean(), 0] and placement(parts)[1, 1] > 0.5
    thing = cut_out(pixels, parts, 2)
    assert max(thing.shape) < 32 and thing[0, 0, 3] == 0
    np.testing.assert_allclose(thing[thing[..., 3] > 0, :3].mean(axis=0), SCENES["beach"][1], atol=8)
    assert [parts[y, x] for _, (x, y) in outlines(parts)] == [0, 1, 2]
