"""Cells, pyramids, ORB, sub-pixel points and the user's own points."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import keenpoint as kp
from tool import (
    GREY,
    POINT_FILES,
    SKIPPED_SOME,
    crop,
    csv_rows,
    open_colmap,
    read_points,
    refusal,
    results,
    run,
    save,
    save_crops,
    words_for,
)

SCENE = GREY[100:340, 180:500]
TRACKS = [(120.5, 130.25), (200, 160), (310, 20)]


@pytest.fixture(autouse=True)
def _inputs(_in_an_empty_folder):
    save("a.png", SCENE)
    Path("tracks.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in TRACKS))


def assert_holds(line, points):
    assert len(points) > 0
    assert line["found"] == points.found
    for name in "xy", "score", "level", "angle", "descriptors":
        expected = getattr(points, name)
        key = "binary_descriptors" if name == "descriptors" else name
        assert (key in line) == (expected is not None)
        if expected is not None:
            np.testing.assert_array_equal(np.array(line[key], expected.dtype), expected, name)


@pytest.mark.parametrize(
    ("command", "threshold", "fallback"),
    [("fast", 60, 9), ("orb", 60, 9), ("harris", 1e-4, 1e-7), ("shi-tomasi", 0.02, 0.001)],
)
def test_every_detector_takes_the_whole_selection_and_a_pyramid(command, threshold, fallback):
    detect = getattr(kp, command.replace("-", "_"))
    options = {"threshold": threshold, "fallback_threshold": fallback, "cell": 40, "per_cell": 2}
    options |= {"levels": 3, "scale": 1.5, "min_distance": 15}
    arguments = [command, "a.png", *words_for(options), "--avoid", "tracks.csv"]
    expected = detect(SCENE, avoid=TRACKS, **options)
    assert expected.found != detect(SCENE, **options).found
    assert_holds(*results(*arguments), expected)
    (line,) = results(*arguments, "--refine", "--refine-radius", 3)
    assert_holds(line, expected.refined(SCENE, radius=3))
    assert line["keenpoint"].items() >= {**options, "refine": True, "refine_radius": 3}.items()
    assert line["keenpoint"]["avoid"].startswith("sha256:")


def test_csv_has_a_column_for_all_that_a_point_has():
    assert run("fast", "a.png", "--levels", 2).stdout.startswith(b"x,y,score,level\n")
    rows = csv_rows(run("orb", "a.png").stdout)
    assert list(rows[0]) == ["x", "y", "score", "level", "angle", "binary_descriptor"]
    line = {name: [row[name] for row in rows] for name in ("score", "level", "angle")}
    line["xy"] = [(row["x"], row["y"]) for row in rows]
    line["binary_descriptors"] = [list(bytes.fromhex(row["binary_descriptor"])) for row in rows]
    points = kp.orb(SCENE)
    assert_holds(line | {"found": points.found}, points)


def save_scenes():
    """Enough for two parts, which are then merged."""
    scenes = {f"{i:02}.png": SCENE[i:] for i in range(17)} | {"blank.png": SCENE * 0}
    for name, pixels in scenes.items():
        save(f"in/{name}", pixels)
    return {name: kp.orb(pixels, 50) for name, pixels in scenes.items()}


def test_the_products_of_hlocs_descriptors_give_hamming_distances():
    h5py = pytest.importorskip("h5py")
    expected = save_scenes()
    run("orb", "in", "--max-points", 50, "-o", "out.h5")
    with h5py.File("out.h5") as file:
        for name, points in expected.items():
            group = file[name]
            for key, values in {
                "keypoints": points.xy,
                "levels": points.level,
                "scales": (1.2**points.level).astype("f4"),
                "oris": points.angle,
                "binary_descriptors": points.descriptors,
            }.items():
                np.testing.assert_array_equal(group[key][:], values, key, strict=True)
            distances = np.unpackbits(points.descriptors[:, None] ^ points.descriptors, 2).sum(2)
            columns = group["descriptors"][:]
            np.testing.assert_array_equal(columns.T @ columns, 1 - distances / 128)


def test_colmap_reads_scales_and_orientations():
    pycolmap = pytest.importorskip("pycolmap")
    expected = save_scenes()
    run("orb", "in", "--max-points", 50, "-o", "out.db")
    assert read_points("out.db")["blank.png"] == []
    with open_colmap("out.db") as database:
        rows = database.read_keypoints(database.read_image_with_name("16.png").image_id)
    points = expected["16.png"]
    np.testing.assert_array_equal(rows[:, :2], points.xy + 0.5)
    for row, level, angle in zip(rows, points.level, np.radians(points.angle), strict=True):
        shape = pycolmap.FeatureKeypoint.from_shape_parameters(*row[:2], row[2], *row[2:], 0)
        turned = 1.2**level * np.array([np.cos(angle), np.sin(angle)])
        np.testing.assert_allclose([shape.a11, shape.a21], turned, atol=1e-5)


def test_a_ring_shows_the_level_and_a_spoke_the_angle():
    save("black.png", np.zeros((64, 64), np.uint8))
    Path("one.csv").write_text("x,y,level,angle\n30,20,2,90\n")
    run("describe-orb", "black.png", "--points", "one.csv", "--scale", 2, "--draw", "drawn.png")
    ys, xs = np.nonzero(np.array(Image.open("drawn.png")).any(axis=2))
    distances = np.hypot(xs - 30, ys - 20)
    assert distances.max() <= 12.5
    assert (distances >= 11.5).sum() > 60
    assert [(x, y) for x, y in zip(xs, ys, strict=True) if np.hypot(x - 30, y - 20) < 11.5] == [
        (30, y) for y in range(20, 32)
    ]


def test_own_points_are_refined_and_described_in_order():
    (line,) = results("refine", "a.png", "--points", "tracks.csv", "--radius", 4)
    np.testing.assert_array_equal(np.float32(line["xy"]), kp.refine(SCENE, TRACKS, radius=4))
    (line,) = results("describe-orb", "a.png", "--points", "tracks.csv")
    expected = kp.describe_orb(SCENE, TRACKS)
    expected.level = np.zeros(3, np.int32)
    assert_holds(line, expected)

    run("orb", "a.png", "--scale", 1.3, "-o", "orb.csv")
    again = run("describe-orb", "a.png", "--scale", 1.3, "--points", "orb.csv")
    assert again.stdout == Path("orb.csv").read_bytes()


@pytest.mark.parametrize("out", POINT_FILES)
def test_each_image_avoids_its_own_rows(out):
    crops = save_crops(["=1.png", 'a, "b"\n.png', os.fsdecode(b"caf\xe9.png")])
    run("fast", "in", "--max-points", 5, "-o", "first.csv")
    crops["new.png"] = crop(9)
    save("in/new.png", crops["new.png"])
    run("fast", "in", "--avoid", "first.csv", "--min-distance", 9, "-o", out)
    expected = [
        kp.fast(pixels, min_distance=9, avoid=kp.fast(pixels, max_points=5)[: 5 * (i < 3)])
        for i, pixels in enumerate(crops.values())
    ]
    assert list(read_points(out).values()) == [points.xy.tolist() for points in expected]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffx,y\r\n120.5,130.25\r\n\r\n200,160\r\n310,20",
        "My tracks\n\n X , Y ,\n 120.5 , 130.25 ,\n,,\n+200,1.6e2,\nx,y\n310,20,\n",
        'note,"y","x"\r"a, ""b""\n",130.25,"120.5"\r,160,200\rc,20,310\r',
        "x,y,score,level,angle\n120.5,130.25,,,\n200,160\n310,20,0,0,\n",
        "sep=;\nx;y\n120,5;130,25\n200;160\n310;20\n",
        "x\ty\n120.5\t130.25\n200\t160\n310\t20\n",
        "# x y\n1.205e+02   130.25\n  200 160 \n310 20\n",
    ],
)
def test_a_file_of_points_may_be_saved_in_any_usual_way(text):
    Path("saved.csv").write_bytes(text.encode())
    command = ["describe-orb", "a.png", "--points"]
    assert run(*command, "saved.csv").stdout == run(*command, "tracks.csv").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no header"),
        ("1,2\n3,4\n", "has no header that names its columns, such as x,y"),
        ("x,y,x\n1,2,3\n", "line 1: two columns are named x"),
        ("x,y\r\n1,2\r\n1,5,2,5\r\n", "line 3: it has 4 cells, and the header 2"),
        ("x,y\n1\n", 'line 2: y is ""; allowed: a number'),
        ("x,y\nnan,1\n", 'x is "nan"'),
        ('x,y\n"1,234",5\n', 'x is "1,234"'),
        ("x;y\n1,5;1.234\n", 'y is "1.234"; allowed: one decimal mark'),
        ('x,y\n"1,2\n', "line 2: a quotation mark is not closed"),
        ("x,y,level\n1,2,0.5\n", 'level is "0.5"'),
        ("x\0,\0y\0", "save it as UTF-8"),
        ("image,x,y\n,1,2\n", 'image is ""'),
        ("image,x,y\nin/a.png,1,2\n", "names none of the images: it has such as in/a.png"),
    ],
)
def test_a_file_of_points_that_is_unclear_is_refused(text, cause):
    Path("bad.csv").write_bytes(text.encode())
    assert cause in refusal("fast", "a.png", "--min-distance", 5, "--avoid", "bad.csv", "-o", "out")


def test_options_that_cannot_act_stop_the_run():
    save_crops(["a.png", "b.png"])
    for options, cause in {
        "--avoid tracks.csv": "min_distance is 0",
        "--per-cell 2": "cell is not given",
        "--cell 0 --per-cell 2 --max-side 50": "cell is 0",
        "--levels 2 --scale 1": "scale is 1",
        "--refine --refine-radius 32": "radius is 32",
    }.items():
        message = refusal("fast", "in", *options.split(), "-o", "out.csv")
        assert cause in message
        assert "skipped" not in message
    assert "requires --refine" in refusal("fast", "in", "--refine-radius", 3, status=2)
    assert "cannot be a pipe" in refusal("refine", "in", "--points", "/dev/stdin", status=2)
    replacing = ["--points", "tracks.csv", "-o", "tracks.csv", "--overwrite"]
    assert "it is an input" in refusal("refine", "in", *replacing)


def test_an_image_that_orb_cannot_describe_is_skipped():
    save("deep.png", SCENE.astype(np.uint16))
    save("small.png", crop())
    arguments = ["a.png", "deep.png", "small.png", "--points", "tracks.csv"]
    done = run("describe-orb", *arguments, status=SKIPPED_SOME)
    assert "deep.png: describe_orb: image.type is u16" in done.stderr
    assert "small.png: the point (120.50, 130.25) lies outside the image" in done.stderr
    assert [row["image"] for row in csv_rows(done.stdout)] == ["a.png"] * 3
