import re

import numpy as np
import pytest

import keenpoint as kp

NAMES = {"kp": kp, "np": np, "a": np.zeros((8, 9), np.uint8)}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("kp.fast(a.astype('i8'))", "fast: image.type is s64; allowed: u8, u16,"),
        ("kp.threshold(a.astype('>u2'), 1)", "image.dtype is big-endian uint16"),
        ("kp.threshold(a > 0, 1)", "image.dtype is bool"),
        ("kp.fast(a.astype('i1'))", "image.dtype is int8"),
        ("kp.fast(a.astype('c8'))", "image.dtype is complex64"),
        ("kp.fast(a.astype(object))", "image.dtype is object"),
        ("kp.fast(a.astype('M8[s]'))", "image.dtype is not a number type"),
        ("kp.nms(a.astype('f8'))", "scores.type is f64"),
        ("kp.canny(a.astype('i2'), 1, 2)", "canny: image.type is s16; allowed: u8"),
        ("kp.structure_tensor(a.astype('i2'), None)", "gy is of type NoneType"),
        ("kp.fast(None)", "image is of type NoneType"),
        ("kp.fast('photo.jpg')", "image is of type str"),
        ("kp.fast([[1, 2], [3, 4]])", "image is of type list"),
        ("kp.fast(a, mask=a * 1.0)", "mask.dtype is float64; allowed: uint8 or bool"),
        ("kp.threshold(a, [None])", "level is None; allowed: a number"),
        ("kp.orb(a.astype('u2'))", "orb: image.type is u16; allowed: u8"),
        ("kp.refine(a, None)", "xy is of type NoneType; allowed: an array of (x, y),"),
        ("kp.refine(a, [(1, 2), (3,)])", "xy is a list of other things"),
        ("kp.refine(a, [('1', '2')])", "xy is a list of other things"),
        ("kp.refine(a, a[:, :2] > 0)", "xy.dtype is bool; allowed: an integer or a float type"),
        ("kp.refine(a, kp.orb(a, padded=True))", "xy is a PaddedKeypoints; allowed: its xy, cut"),
        ("kp.canny(a, 1, 2, out=a.astype('f4'))", "out.type is f32; allowed: u8"),
    ],
)
def test_type_errors(call, message):
    with pytest.raises(TypeError, match=re.escape(message)):
        eval(call, NAMES)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("kp.fast(a, 300)", "fast: threshold is 300; allowed: 0 to 255"),
        ("kp.canny(a, float('nan'), 2)", "low is nan"),
        ("kp.fast(a, 0.5)", "threshold is 0.5; allowed: a whole number"),
        ("kp.structure_tensor(a, a, out=(a, a))", "out is not a triple"),
        ("kp.fast(np.stack([a] * 3))", "image.shape is (3, 8, 9); allowed: (H, W),"),
        ("kp.fast(a[0])", "image.shape is (9,)"),
        ("kp.fast(a[None, None, None])", "image.ndim is 5"),
        ("kp.canny(a[:0], 1, 2)", "image.height is 0"),
        ("kp.canny(np.broadcast_to(a[0, 0], (10**6, 10**6)), 1, 2)", "up to 4294967295 pixels"),
        ("kp.fast(a, layout='NHW')", "image.shape is (8, 9); allowed: the axes NHW"),
        ("kp.fast(a, layout='WH')", 'layout is "WH"'),
        ("kp.fast(a, ties='first')", 'ties is "first"; allowed: "last", "strict", "all"'),
        ("kp.fast(a, max_points=0)", "max_points is 0"),
        ("kp.fast(a, padded=True)", "max_points is None"),
        ("kp.fast(a, padded=True, max_points=-1)", "max_points is -1"),
        ("kp.fast(a, mask=a.T)", "mask is 8x9; allowed: 9x8"),
        ("kp.fast([a, a], mask=[a])", "mask is a list of 1; allowed: one for each of the 2"),
        ("kp.fast(a, device='gpu')", 'name is "gpu"'),
        ("kp.threshold(a, 'mean')", 'level is "mean"'),
        ("kp.threshold(a, [1, 2])", "level.size is 2; allowed: 1"),
        ("kp.canny(a, 1, 2, out=a)", "out is memory that overlaps image"),
        ("kp.canny(a, 1, 2, out=np.broadcast_to(a, a.shape))", "out is read-only"),
        ("kp.canny([a, a], 1, 2, out=a.copy())", "out is one array"),
        ("kp.canny([a, a], 1, 2, out=[a.copy()] * 2)", "out is a list with one array twice"),
        ("kp.fast(a, avoid=[])", "min_distance is 0; allowed: above 0, with avoid"),
        ("kp.fast(a, per_cell=2)", "cell is not given"),
        ("kp.fast(a, levels=2, scale=1)", "scale is 1"),
        ("kp.orb(a, 0)", "orb: max_points is 0"),
        ("kp.refine(a, (1, 2))", "xy.shape is (2,); allowed: (N, 2) or (N, 1, 2)"),
        ("kp.refine(a, a[:2])", "xy.shape is (2, 9)"),
        ("kp.refine(a, [], radius=0)", "refine: radius is 0"),
        ("kp.refine([a, a], a[:2, :2])", "xy is one set of points; allowed: one for each of the 2"),
        ("kp.fast([a, a], avoid=[[]])", "avoid is a list of 1; allowed: one for each of the 2"),
        ("kp.fast(a[None], avoid=a[:, :2], layout='NHW')", "is (8, 2); allowed: (1, N, 2), or a"),
        ("kp.describe_orb([a[None]], [[]], layout='NHW')", "image is a list of batches"),
        ("kp.describe_orb(a, kp.Keypoints(a[:, :2], 0, 1, level=a))", "level.shape is (8, 9)"),
        ("kp.sobel(a, out=a.astype('i2'))", "out is not a pair"),
        ("kp.set_num_threads(-1)", "threads is -1"),
    ],
)
def test_value_errors(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        eval(call, NAMES)


def test_a_missing_device():
    with pytest.raises(kp.DeviceError, match="cuda:99 is missing"):
        kp.fast(NAMES["a"], device="cuda:99")
    with pytest.raises(kp.DeviceError, match="available: cpu"):
        kp.Context("opencl:99")


def test_other_libraries_are_refused_alike(kind):
    with pytest.raises(TypeError, match=r"image\.dtype is int8"):
        kp.fast(kind.put(NAMES["a"].astype("i1")))
    if kind.library == "jax":
        with pytest.raises(ValueError, match="out is read-only"):
            kp.threshold(NAMES["a"], 1, out=kind.put(NAMES["a"]))
