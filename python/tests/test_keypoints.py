import pickle

import numpy as np
import pytest
from helpers import assert_same, assert_same_points

import keenpoint as kp


def test_pickles(photo):
    points = kp.fast(photo, max_points=9)
    assert_same_points(pickle.loads(pickle.dumps(points)), points)


def test_repr(photo):
    points = kp.fast(photo, max_points=9)
    assert repr(points) == f"<Keypoints: 9 of {points.found} found, numpy on cpu>"


def test_indexing(kind, photo):
    plain = kp.fast(photo)
    points = kp.fast(kind.put(photo))
    assert_same(kind.get(points[3:9].xy), plain.xy[3:9])
    assert_same(kind.get(points[points.score > 80].xy), plain.xy[plain.score > 80])
    assert_same(kind.get(points[kind.put([4, 1])].score), plain.score[[4, 1]])
    assert_same(kind.get(points[np.int64(-1)].xy), plain.xy[-1:])
    with pytest.raises(IndexError):
        points[len(points)]


def test_to_cv2(kind, photo):
    plain = kp.harris(photo)
    converted = kp.harris(kind.put(photo)).to_cv2(size=3)
    assert [list(point.pt) for point in converted] == plain.xy.tolist()
    assert [point.response for point in converted] == plain.score.tolist()
    assert converted[0].size == 3
