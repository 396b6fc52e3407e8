"""Every keyword reaches the library. OpenCV and plain NumPy judge."""

import cv2
import numpy as np
import pytest
from helpers import assert_same, assert_same_points

import keenpoint as kp

cv2.ipp.setUseIPP(False)


def test_to_grey(colour):
    assert_same(kp.to_grey(colour), cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY))
    assert_same(kp.to_grey(colour, color="bgr"), cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY))


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "float32", "float64"])
@pytest.mark.parametrize("mode", ["binary", "binary_inv", "trunc", "to_zero", "to_zero_inv"])
def test_threshold(colour, dtype, mode):
    image = colour.astype(dtype)
    flag = getattr(cv2, "THRESH_" + mode.upper().replace("TO_", "TO"))
    assert_same(kp.threshold(image, 99.5, 7, mode=mode), cv2.threshold(image, 99.5, 7, flag)[1])


@pytest.mark.parametrize(("dtype", "top"), [("uint32", 2**32 - 1), ("int32", 2**31 - 1), ("f", 1)])
def test_threshold_defaults_to_the_maximum_of_the_type(noise, dtype, top):
    expected = np.where(noise > 9, top, 0).astype(dtype)
    assert_same(kp.threshold(noise.astype(dtype), np.float32(9)), expected)


@pytest.mark.parametrize("method", ["otsu", "triangle"])
def test_levels(photo, method):
    level, binary = cv2.threshold(photo, 0, 255, getattr(cv2, "THRESH_" + method.upper()))
    assert kp.threshold_level(photo, method) == level
    assert_same(kp.threshold(photo, method), binary)


@pytest.mark.parametrize(("size", "dtype"), [(3, "int16"), (5, "int16"), (7, "int32")])
@pytest.mark.parametrize("border", ["reflect101", "reflect", "replicate", "constant"])
def test_sobel(noise, size, dtype, border):
    flag = getattr(cv2, "BORDER_" + border.upper())
    for ours, axis in zip(kp.sobel(noise, size=size, border=border), [(1, 0), (0, 1)], strict=True):
        theirs = cv2.Sobel(noise, cv2.CV_64F, *axis, ksize=size, borderType=flag)
        assert_same(ours, theirs.astype(dtype))


def test_canny(photo):
    assert_same(kp.canny(photo, 50, 150), cv2.Canny(photo, 50, 150))
    theirs = cv2.Canny(photo, 600, 1800, apertureSize=5, L2gradient=True)
    assert_same(kp.canny(photo, 600, 1800, size=5, norm="l2"), theirs)


def test_corner_response(photo):
    for ours, theirs in [
        (kp.corner_response(photo, block=5, size=7, k=0.1), cv2.cornerHarris(photo, 5, 7, 0.1)),
        (kp.corner_response(photo, "shi_tomasi"), cv2.cornerMinEigenVal(photo, 3)),
    ]:
        np.testing.assert_allclose(ours, theirs, atol=1e-4 * theirs.max())
    whole = kp.corner_response(photo)
    assert_same(kp.corner_response(photo, threshold=0), np.where(whole > 0, whole, 0))


def test_nms_and_peaks(noise):
    kept = np.where(noise == cv2.dilate(noise, np.ones((5, 5))), noise, 0)
    assert_same(kp.nms(noise, 2, ties="all"), kept)
    peaks = kp.peaks(noise, 2, threshold=250, ties="all")
    assert peaks.xy.tolist() == np.argwhere(kept > 250)[:, ::-1].tolist()
    assert peaks.score.tolist() == kept[kept > 250].tolist()


@pytest.mark.parametrize("nms", [True, False])
def test_fast(photo, nms):
    theirs = cv2.FastFeatureDetector_create(35, nms).detect(photo)
    assert_same(kp.fast(photo, 35, nms=nms, ties="strict").xy, cv2.KeyPoint_convert(theirs))


def test_good_features(photo):
    mask = np.zeros_like(photo)
    mask[100:400, 50:300] = 1
    ours = {"block": 5, "size": 5, "quality": 0.05, "max_points": 30, "min_distance": 9}
    theirs = {"mask": mask, "blockSize": 5, "gradientSize": 5}
    assert_same(
        kp.shi_tomasi(photo, ties="all", mask=mask, **ours).xy,
        cv2.goodFeaturesToTrack(photo, 30, 0.05, 9, **theirs)[:, 0],
    )
    assert_same(
        kp.harris(photo, k=0.1, ties="all", mask=mask, **ours).xy,
        cv2.goodFeaturesToTrack(photo, 30, 0.05, 9, useHarrisDetector=True, k=0.1, **theirs)[:, 0],
    )


@pytest.mark.parametrize("detect", [kp.harris, kp.shi_tomasi])
def test_absolute_threshold_and_border(photo, detect):
    every = detect(photo, quality=0)
    wanted = (every.score > 0.004) & ((every.xy >= 160) & (every.xy < 352)).all(axis=1)
    assert wanted.any()
    assert_same(detect(photo, threshold=0.004, border=160).xy, every.xy[wanted])


def test_colour_is_turned_to_grey(colour):
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    for detect in kp.fast, kp.harris, kp.shi_tomasi:
        assert_same_points(detect(colour, color="bgr"), detect(grey))
    assert_same(kp.sobel(colour, color="bgr")[1], kp.sobel(grey)[1])
    assert_same(kp.corner_response(colour, color="bgr"), kp.corner_response(grey))
