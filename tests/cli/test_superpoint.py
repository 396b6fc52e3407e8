"""Descriptors in each format. That they are the library's is tested in cli_test.cpp."""

import json
import os
from pathlib import Path

import cv2
import numpy as np
import pytest

import keenpoint as kp
from tool import PHOTO, crop, read_points, refusal, results, run, save, save_crops, words_for


@pytest.fixture
def superpoint():
    data = os.environ.get("KEENPOINT_TEST_DATA") or pytest.skip("KEENPOINT_TEST_DATA is not set")
    weights = Path(data, "superpoint/superpoint_test_mit.safetensors")
    return ["superpoint", "--weights", weights, "--device", "cpu"]


def test_hloc_has_a_column_for_each_descriptor(superpoint):
    h5py = pytest.importorskip("h5py")
    save_crops([f"{i}.png" for i in range(17)])
    save("in/all-border.png", crop()[:8, :8])
    save("in/large.png", PHOTO)
    command = [*superpoint, "in", "--max-side", 150, "--threshold", 0.02]
    lines = {line["image"]: line for line in results(*command)}
    assert len(lines["large.png"]["xy"]) > 16
    assert lines["all-border.png"]["xy"] == []

    run(*command, "-o", "out.h5")
    with h5py.File("out.h5", "r", libver="latest") as file:
        for name, line in lines.items():
            expected = np.array(line["descriptors"], np.float32).reshape(-1, 256).T
            np.testing.assert_array_equal(file[name]["descriptors"][:], expected, strict=True)
            assert file[name]["keypoints"][:].tolist() == line["xy"]
        assert file["0.png"]["keypoints"].attrs["uncertainty"] == 2
        assert file["large.png"]["keypoints"].attrs["uncertainty"] == 8
        assert tuple(file["large.png"]["image_size"]) == (600, 400)
        assert json.loads(file.attrs["keenpoint"])["weights"].startswith("sha256:")

    run(*command, "-o", "out.db")
    assert read_points("out.db") == read_points("out.h5")


def test_it_takes_the_whole_selection(superpoint):
    save("a.png", crop())
    Path("tracks.csv").write_text("x,y\n50,30\n")
    options = {"threshold": 0.1, "fallback_threshold": 0.001, "cell": 32, "per_cell": 2}
    options["min_distance"] = 12
    (line,) = results(
        *superpoint, "a.png", *words_for(options), "--avoid", "tracks.csv", "--refine"
    )
    points = kp.SuperPoint(superpoint[2])(crop(), avoid=[(50, 30)], **options).refined(crop())
    assert line["found"] == points.found > 5
    np.testing.assert_array_equal(np.float32(line["xy"]), points.xy)


def test_16_bits_reach_the_network(superpoint):
    # Both pictures have the same top eight bits.
    coarse = crop().astype(np.uint16) * 256
    cv2.imwrite("coarse.png", coarse)
    cv2.imwrite("fine.png", coarse + crop(50))
    cv2.imwrite("fine.tif", coarse + crop(50))
    a, b, c = results(*superpoint, "coarse.png", "fine.png", "fine.tif")
    assert len(b["score"]) > 5
    assert a["score"] != b["score"] == c["score"]


def test_bad_weights_are_refused_before_any_work():
    save_crops(["a.png"])
    Path("notes.safetensors").write_text("not a network")
    assert "--weights is required" in refusal("superpoint", "in", status=2)
    for name, cause in {
        "missing": "No such file",
        "notes.safetensors": "not a safetensors",
    }.items():
        assert cause in refusal("superpoint", "in", "--weights", name, "-o", "out.h5")
