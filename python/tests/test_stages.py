"""Pixel types other than uint8, colour Canny and the stages."""

import cv2
import numpy as np
import pytest
from helpers import assert_same, assert_same_points

import keenpoint as kp

cv2.ipp.setUseIPP(False)

TYPES = ["uint8", "uint16", "float16", "float32", "float64"]
WHITE = {"uint8": 255, "uint16": 65535}


@pytest.mark.parametrize("dtype", TYPES)
def test_colour_canny(colour, dtype):
    expected = cv2.Canny(colour, 50, 150)
    image = colour.astype(dtype)
    assert_same(kp.canny(image, 50, 150), expected)
    assert_same(kp.canny(image.transpose(2, 0, 1).copy(), 50, 150, layout="CHW")[0], expected)


@pytest.mark.parametrize(("dtype", "result"), [("uint16", "int32"), ("float16", "float32")])
def test_wider_pixels_of_the_same_values(photo, dtype, result):
    image = photo.astype(dtype)
    assert_same(kp.sobel(image, size=7)[0], kp.sobel(photo, size=7)[0].astype(result))
    assert_same(kp.fast(image, 30).xy, kp.fast(photo, 30).xy)


def test_floats_agree_with_opencv(colour):
    image = colour.astype("float32") / 255
    grey = kp.to_grey(image)
    np.testing.assert_allclose(grey, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), atol=1e-6)
    theirs = cv2.cornerHarris(grey, 3, 3, 0.04)
    np.testing.assert_allclose(kp.corner_response(grey), theirs, atol=1e-4 * theirs.max())
    assert_same_points(kp.fast(image.astype("float64"), 0.1), kp.fast(grey, 0.1))


def test_threshold_keeps_float16(noise):
    image = (noise / 255).astype("float16")
    expected = np.where(image > np.float16(0.4), image, 0)
    assert_same(kp.threshold(image, 0.4, mode="to_zero"), expected)


@pytest.mark.parametrize("dtype", TYPES)
def test_edge_stages_give_canny(colour, dtype):
    image = colour.astype(dtype)
    classes = kp.edge_classes(*kp.gradient(image, size=5, norm="l2"), 600**2, 1800**2)
    assert np.unique(classes).tolist() == [0, 127, 255]
    assert_same(kp.hysteresis(classes), kp.canny(image, 600, 1800, size=5, norm="l2"))


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("method", ["harris", "shi_tomasi"])
def test_corner_stages_give_the_response(noise, dtype, method):
    image = noise.astype(dtype)
    unit = 1 / (WHITE.get(dtype, 1) * 5 * 4)
    scale = (unit * unit) * (unit * unit if method == "harris" else 1)
    expected = kp.corner_response(image, method, block=5, k=0.1, threshold=0)
    options = {"method": method, "k": 0.1, "scale": scale, "threshold": 0}
    gx, gy = kp.sobel(image)
    assert_same(kp.response_from_gradients(gx, gy, block=5, **options), expected)
    assert_same(kp.response_from_tensor(*kp.structure_tensor(gx, gy, block=5), **options), expected)
    products = kp.structure_tensor(gx, gy, block=1)
    assert_same(kp.response_from_tensor(*products, block=5, **options), expected)


def test_stages_keep_the_kind_of_array(kind, noise):
    edges = kp.hysteresis(kp.edge_classes(*kp.gradient(kind.put(noise)), 300, 700))
    assert_same(kind.get(edges), kp.canny(noise, 300, 700))


def test_stages_take_lists_and_outputs(noise):
    gx, gy = kp.sobel(noise)
    out = [tuple(np.empty(shape, "int64") for _ in range(3)) for shape in [(64, 96), (9, 96)]]
    results = kp.structure_tensor([gx, gx[:9]], [gy, gy[:9]], block=1, out=out)
    assert results[1][1] is out[1][1]
    assert_same(out[1][1], gx[:9].astype("int64") * gy[:9])
