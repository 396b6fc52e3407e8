"""Shrinking, on a picture whose pixels are blocks of 3x3, so that the small one is known."""

from pathlib import Path

import cv2
import numpy as np

import keenpoint as kp
from tool import crop, refusal, results, run, save


def enlarged(pixels):
    return np.kron(pixels, np.ones((3, 3), np.uint8))


def test_points_distances_and_masks_are_in_the_pixels_of_the_original():
    save("a.png", enlarged(crop()))
    mask = np.zeros((192, 288), np.uint8)
    mask[:, :149] = 255  # Column 49 of the small picture is partly covered.
    save("mask.png", mask)
    small_mask = np.zeros((64, 96), np.uint8)
    small_mask[:, :49] = 1

    options = ["--max-side", 96, "--min-distance", 12, "--mask", "mask.png"]
    (line,) = results("shi-tomasi", "a.png", *options)
    expected = kp.shi_tomasi(crop(), min_distance=4, mask=small_mask)
    assert len(expected) > 10
    assert line["xy"] == (expected.xy * 3 + 1).tolist()
    assert (line["width"], line["height"]) == (288, 192)


def test_so_are_cells_the_points_to_avoid_and_refining():
    save("a.png", enlarged(crop()))
    Path("tracks.csv").write_text("x,y\n151,91\n")
    options = ["--min-distance", 30, "--avoid", "tracks.csv", "--cell", 90, "--per-cell", 1]
    (line,) = results("shi-tomasi", "a.png", "--max-side", 96, *options, "--refine")
    small = kp.shi_tomasi(crop(), min_distance=10, avoid=[(50, 30)], cell=30, per_cell=1)
    assert line["found"] == small.found < kp.shi_tomasi(crop()).found
    expected = kp.refine(enlarged(crop()), small.xy * 3 + 1)
    np.testing.assert_array_equal(np.float32(line["xy"]), expected)


def test_a_picture_is_shrunk_and_a_smaller_one_is_left_alone():
    save("in/large.png", enlarged(crop()))
    save("in/small.png", crop()[:40, :50])
    run("canny", "in", "--max-side", 96, "-o", "edges")
    for name, pixels in {"large": crop(), "small": crop()[:40, :50]}.items():
        edges = cv2.imread(f"edges/{name}.png.png", cv2.IMREAD_UNCHANGED)
        np.testing.assert_array_equal(edges, kp.canny(pixels, 50, 150))
    assert "--max-side" in refusal("fast", "in", "--max-side", 0, status=2)
