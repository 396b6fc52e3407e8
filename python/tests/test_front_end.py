"""Cells, tracks to avoid, pyramids, ORB and sub-pixel points."""

import pickle
from collections import Counter

import cv2
import numpy as np
import pytest
from helpers import assert_same, assert_same_points

import keenpoint as kp

SPACED = {"max_points": 60, "min_distance": 12}
TRACKS = [(287, 332), (310, 331), (179, 208), (260, 176)]


def clear_of(tracks, shape, distance=SPACED["min_distance"]):
    y, x = np.indices(shape)
    return np.all([np.hypot(x - u, y - v) >= distance for u, v in tracks], axis=0)


@pytest.mark.parametrize("detect", [kp.fast, kp.harris, kp.shi_tomasi, kp.peaks])
def test_avoid_acts_as_a_mask_with_discs_cleared(kind, photo, detect):
    expected = detect(photo, mask=clear_of(TRACKS, photo.shape), **SPACED)
    assert expected.found != detect(photo, **SPACED).found
    for tracks in TRACKS, kind.put(np.float32(TRACKS)):
        assert_same_points(detect(kind.put(photo), avoid=tracks, **SPACED), expected, kind.get)


@pytest.mark.parametrize(
    "form",
    [
        lambda kind: kind.put(np.float64(TRACKS)),
        lambda kind: kind.put(np.int32(TRACKS)),
        lambda kind: kind.put(np.float32(TRACKS)[:, None]),
        lambda kind: kind.put(np.float32(TRACKS).T).T,
        lambda kind: kind.put(np.float32(TRACKS).repeat(2, axis=1))[:, ::2],
        lambda kind: kp.Keypoints(kind.put(np.float32(TRACKS)), kind.put(np.zeros(4, "f4")), 4),
    ],
)
def test_points_come_in_any_array_and_go_back_in_its_kind(kind, photo, form):
    points, plain = form(kind), np.float32(TRACKS)
    for image, get in (photo, np.asarray), (kind.put(photo), kind.get):
        found = kp.fast(image, avoid=points, **SPACED)
        assert_same_points(found, kp.fast(photo, avoid=plain, **SPACED), get)
        assert_same(kind.get(kp.refine(image, points)), kp.refine(photo, plain))
        assert_same_points(kp.describe_orb(image, points), kp.describe_orb(photo, plain), kind.get)


@pytest.mark.parametrize(
    "points",
    [
        TRACKS,
        tuple(np.float32(TRACKS)),
        np.array(TRACKS, ">f4"),
        np.frombuffer(b"." + np.float32(TRACKS).tobytes(), "f4", offset=1).reshape(4, 2),
        [cv2.KeyPoint(x, y, 7) for x, y in TRACKS],
    ],
)
def test_points_come_in_other_forms_on_the_host(photo, points):
    plain = np.float32(TRACKS)
    assert_same(kp.refine(photo, points), kp.refine(photo, plain))
    assert_same(kp.describe_orb(photo, points).angle, kp.describe_orb(photo, plain).angle)


def test_no_points_give_zero_rows(kind, photo):
    image = kind.put(photo)
    blank = kp.orb(kind.put(photo * 0))
    for none in kind.put(np.empty((0, 2), "f4")), kind.put([]), blank:
        assert_same_points(kp.fast(image, avoid=none, **SPACED), kp.fast(photo, **SPACED), kind.get)
        assert_same(kind.get(kp.refine(image, none)), np.empty((0, 2), "f4"))
        described = kp.describe_orb(image, none)
        assert_same(kind.get(described.xy), np.empty((0, 2), "f4"))
        assert_same(kind.get(described.descriptors), np.empty((0, 32), "u1"))
    assert kp.refine(image, []).shape == (0, 2)
    assert_same(kind.get(blank.level), np.empty(0, "i4"))
    assert blank.to_cv2() == []


def test_each_image_has_points_of_its_own(kind, photo):
    images = np.stack([photo, photo.T, photo[::-1]])
    ragged = [np.float32(TRACKS), np.empty((0, 2)), np.int32(TRACKS[1:])]
    even = np.float32([TRACKS[:2], TRACKS[1:3], TRACKS[2:]])
    for plain, given in (ragged, [kind.put(own) for own in ragged]), (even, kind.put(even)):
        for batch, layout in (kind.put(images), "NHW"), ([kind.put(one) for one in images], None):
            found = kp.shi_tomasi(batch, avoid=given, layout=layout, **SPACED)
            refined = kp.refine(batch, given, layout=layout)
            described = kp.describe_orb(batch, given, layout=layout)
            for i, (image, own) in enumerate(zip(images, plain, strict=True)):
                assert_same_points(found[i], kp.shi_tomasi(image, avoid=own, **SPACED), kind.get)
                assert_same(kind.get(refined[i]), kp.refine(image, own))
                assert_same_points(described[i], kp.describe_orb(image, own), kind.get)
    _, free = kp.fast(kind.put(images[:2]), avoid=[TRACKS, None], layout="NHW", **SPACED)
    assert_same_points(free, kp.fast(images[1], **SPACED), kind.get)


def test_cells_spread_the_points(kind, photo):
    def cells(**options):
        xy = kind.get(kp.fast(kind.put(photo), cell=64, per_cell=3, **options).xy)
        return Counter(map(tuple, xy // 64))

    strong, weak = cells(threshold=60), cells(threshold=7)
    assert max(strong.values()) == 3
    assert len(strong) < len(weak)
    assert cells(threshold=60, fallback_threshold=7) == {**weak, **strong}


@pytest.mark.parametrize("detect", [kp.fast, kp.harris, kp.shi_tomasi])
def test_level_0_of_a_pyramid_is_the_image(kind, photo, detect):
    points = detect(kind.put(photo), levels=3, scale=2)
    level = kind.get(points.level)
    assert (level.dtype, set(level), points.pyramid) == (np.int32, {0, 1, 2}, (3, 2))
    assert_same(kind.get(points.xy)[level == 0], detect(photo).xy)
    assert set(kind.get(points.xy)[level == 1].ravel() % 2) == {0.5}


@pytest.mark.parametrize("most", [1000, None])
def test_orb_is_the_same_everywhere_and_describes_its_own_points_alike(kind, photo, most):
    expected = kp.orb(photo, most, scale=1.3)
    assert len(expected) == (most or expected.found)
    assert (expected.descriptors.shape, expected.descriptors.dtype) == ((len(expected), 32), "u1")
    points = kp.orb(kind.put(photo), most, scale=1.3)
    assert_same_points(points, expected, kind.get)
    assert_same_points(kp.describe_orb(kind.put(photo), points), expected, kind.get)
    points.angle = None
    assert_same_points(kp.describe_orb(kind.put(photo), points), expected, kind.get)


def test_padded_orb(kind, photo):
    expected = kp.orb(photo, threshold=90)
    size = len(expected)
    padded = kp.orb(kind.put([photo, photo * 0]), threshold=90, layout="NHW", padded=True)
    assert kind.get(padded.size).tolist() == [size, 0]
    for name in "xy", "level", "angle", "descriptors":
        column = kind.get(getattr(padded, name))
        assert_same(column[0, :size], getattr(expected, name))
        assert not column[0, size:].any()
        assert not column[1].any()


def test_orb_points_survive_indexing_pickling_and_cv2(photo):
    points = kp.orb(photo, 200)
    some = pickle.loads(pickle.dumps(points[points.level == 2]))
    assert_same(some.descriptors, points.descriptors[points.level == 2])
    assert_same_points(kp.describe_orb(photo, some), some)
    first = some.to_cv2()[0]
    assert (first.octave, first.angle, first.size) == (2, some.angle[0], np.float32(31 * 1.44))
    assert_same(kp.describe_orb(photo, points.to_cv2()).descriptors, points.descriptors)
    with pytest.raises(ValueError, match="no descriptors of SuperPoint's"):
        points.to_lightglue()


def test_descriptors_are_those_of_opencv(photo):
    theirs, descriptors = cv2.ORB_create(nlevels=1).detectAndCompute(photo, None)
    ours = kp.describe_orb(photo, theirs).descriptors
    assert np.unpackbits(ours ^ descriptors, axis=1).sum(axis=1).mean() < 2


def test_refine_is_corner_sub_pix(kind, photo):
    points = kp.shi_tomasi(kind.put(photo), border=10, **SPACED)
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01)
    theirs = cv2.cornerSubPix(photo, kind.get(points.xy).copy(), (4, 4), (-1, -1), stop)
    refined = points.refined(kind.put(photo), radius=4)
    assert np.mean(np.abs(kind.get(refined.xy) - theirs).max(axis=1) < 0.02) > 0.95
    assert refined.score is points.score


@pytest.mark.parametrize("admitted", [np.uint8(255), True])
def test_any_mask_holds_on_every_level(photo, admitted):
    ones = np.zeros(photo.shape, np.uint8)
    ones[:, 256:] = 1
    expected = kp.fast(photo, levels=4, mask=ones)
    assert set(expected.level) == {0, 1, 2, 3}
    assert expected.xy[:, 0].min() > 255
    mask = (ones * admitted).astype(np.asarray(admitted).dtype)
    assert_same_points(kp.fast(photo, levels=4, mask=mask), expected)
