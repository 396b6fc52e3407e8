"""What the tool writes, read as its users read it, and what it must leave alone."""

import json
import os
import pty
import re
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import keenpoint as kp
from tool import (
    GREY,
    PHOTO,
    POINT_FILES,
    SKIPPED_SOME,
    TOOL,
    crop,
    csv_rows,
    fast_points,
    open_colmap,
    read_points,
    refusal,
    results,
    run,
    save,
    save_crops,
    snapshot,
    turned_by,
)

AWKWARD_NAMES = [
    'a, "quoted"; name.png',
    "line\nbreak\r.png",
    "o'hara'); DROP TABLE images;--.png",
    "back\\slash %s\t.png",
    "sub folder/写真 🙂.png",
]


@pytest.mark.parametrize("out", POINT_FILES)
def test_many_images_come_out_in_order_under_their_names(out):
    """Enough for several parts. The large image is overtaken by those after it."""
    crops = save_crops(sorted([*AWKWARD_NAMES, *(f"{i // 9}/{i}.png" for i in range(60))]))
    crops["0/1.png"] = np.tile(GREY, (2, 2))
    save("in/0/1.png", crops["0/1.png"])
    run("fast", "in", "-o", out)
    points = read_points(out)
    assert points == fast_points(crops)
    assert out == "out.h5" or list(points) == list(crops)
    assert sorted(os.listdir()) == ["in", out]


def test_a_spreadsheet_does_not_take_a_name_for_a_formula():
    formulas = ["+1.png", "-1.png", "=1+1.png", "@SUM(1).png"]
    save_crops(formulas)
    run("fast", "in", "-o", "out.csv")
    assert list(read_points("out.csv")) == [f"./{name}" for name in formulas]


@pytest.mark.parametrize("out", POINT_FILES)
def test_a_name_that_is_not_utf8_becomes_text(out):
    save_crops([os.fsdecode(b"caf\xe8.png"), os.fsdecode(b"caf\xe9.png")])
    run("fast", "in", "-o", out)
    assert list(read_points(out)) == ["caf%E8.png", "caf%E9.png"]
    save_crops(["caf%E9.png"])
    assert "two inputs would be named caf%E9.png" in refusal("fast", "in", "-o", f"other-{out}")


def test_text_gives_back_every_bit():
    save("a.png", np.tile(crop(), (1, 120)))
    points = kp.harris(np.array(Image.open("a.png")), max_points=3000)
    assert points.xy.max() > 10000
    (line,) = results("harris", "a.png", "--max-points", 3000)
    rows = csv_rows(run("harris", "a.png", "--max-points", 3000).stdout)
    assert (line["width"], line["height"], line["found"]) == (11520, 64, points.found)
    assert line["xy"] == points.xy.tolist() == [[float(r["x"]), float(r["y"])] for r in rows]
    for scores in line["score"], [row["score"] for row in rows]:
        np.testing.assert_array_equal(np.array(scores, np.float32), points.score)


def test_hloc_finds_what_it_expects():
    h5py = pytest.importorskip("h5py")
    crops = save_crops(["db/a.png"]) | {"blank.png": np.zeros((30, 40), np.uint8)}
    save("in/blank.png", crops["blank.png"])
    run("harris", "in", "-o", "out.h5")
    with h5py.File("out.h5", "r", libver="latest") as file:
        for name, pixels in crops.items():
            points = kp.harris(pixels)
            assert set(file[name]) == {"keypoints", "scores", "image_size"}
            np.testing.assert_array_equal(file[name]["keypoints"][:], points.xy, strict=True)
            np.testing.assert_array_equal(file[name]["scores"][:], points.score, strict=True)
            assert tuple(file[name]["image_size"]) == pixels.shape[::-1]
            assert file[name]["keypoints"].attrs["uncertainty"] == 2


@pytest.mark.parametrize("others", [0, 20], ids=["one part", "merged"])
def test_colmap_finds_what_its_own_import_makes(others):
    pycolmap = pytest.importorskip("pycolmap")
    dot = np.zeros((30, 40), np.uint8)
    save("in/a-blank.png", dot)
    dot[10, 20] = 255
    save("in/b-dot.png", dot)
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0xA405] = 26
    save("in/c-phone.jpg", crop(), exif=exif)
    save_crops([f"d-{i:02}.png" for i in range(others)])
    run("fast", "in", "-o", "out.db")
    pycolmap.Database.open("theirs.db").close()
    pycolmap.import_images("theirs.db", "in", pycolmap.CameraMode.PER_IMAGE)

    with open_colmap("out.db") as ours, open_colmap("theirs.db") as theirs:
        assert len(ours.read_keypoints(1)) == 0
        assert ours.read_keypoints(2).tolist() == [[20.5, 10.5]]
        assert ours.read_camera(3).has_prior_focal_length
        assert ours.read_all_images() == theirs.read_all_images()
        assert ours.read_all_rigs() == theirs.read_all_rigs()
        assert ours.read_all_frames() == theirs.read_all_frames()
        for a, b in zip(ours.read_all_cameras(), theirs.read_all_cameras(), strict=True):
            assert (a.model, a.width, a.height) == (b.model, b.width, b.height)
            assert a.has_prior_focal_length == b.has_prior_focal_length
            np.testing.assert_allclose(a.params, b.params, rtol=1e-3)


def test_outputs_record_the_options_and_the_version():
    h5py = pytest.importorskip("h5py")
    save("a.png", crop())
    for out in "out.jsonl", "out.h5", "out.db":
        run("fast", "a.png", "--threshold", 33, "-o", out, "--draw", f"{out}.png")
    run("canny", "a.png", "--low", 33, "-o", "edges.png")
    run("canny", "a.png", "--low", 33, "-o", "edges.tif")
    with h5py.File("out.h5") as file, closing(sqlite3.connect("out.db")) as database:
        records = [
            json.dumps(json.loads(Path("out.jsonl").read_text())["keenpoint"]),
            file.attrs["keenpoint"],
            database.execute("SELECT settings FROM keenpoint").fetchone()[0],
            Image.open("out.db.png").text["keenpoint"],
        ]
    common = {"version": kp.__version__, "command": "fast", "threshold": 33, "ties": "last"}
    for record in records:
        assert json.loads(record).items() >= common.items()
    for record in Image.open("edges.png").text["keenpoint"], Image.open("edges.tif").tag_v2[270]:
        assert json.loads(record).items() >= {"command": "canny", "low": 33, "high": 150}.items()


def test_pictures_go_to_a_mirrored_tree_where_no_two_collide():
    crops = save_crops(["a.jpg", "a.png", "sub/a.png"]) | {"odd.png": crop()[:, :91]}
    save("in/odd.png", crops["odd.png"])
    run("canny", "in", "-o", "edges")
    assert set(snapshot("edges")) == {f"{name}.png" for name in crops}
    for name, pixels in crops.items():
        edges = cv2.imread(f"edges/{name}.png", cv2.IMREAD_UNCHANGED)
        np.testing.assert_array_equal(edges, kp.canny(pixels, 50, 150), strict=True)

    run("sobel", "in", "-o", "gradients")
    assert set(snapshot("gradients")) == {f"{name}.tif" for name in crops}
    run("canny", "in/a.jpg", "-o", "one/", "--ending", "TIF")
    assert list(snapshot("one")) == ["in/a.jpg.tif"]


def test_a_black_and_white_png_of_several_chunks_is_sound():
    noise = np.random.default_rng(1).integers(0, 256, (3000, 3001), np.uint8)
    save("noise.pgm", noise)
    run("threshold", "noise.pgm", "--level", 127, "-o", "bits.png")
    assert Path("bits.png").read_bytes().count(b"IDAT") == 2
    Image.open("bits.png").verify()
    np.testing.assert_array_equal(np.array(Image.open("bits.png")), noise > 127, strict=True)


def test_drawings_are_in_colour_and_change_no_point():
    save("in/sub/a.jpg", PHOTO, exif=turned_by(6))
    options = ["fast", "in", "--max-points", 1]
    points = run(*options, "--draw", "drawn", "--ending", "png").stdout
    assert points == run(*options).stdout
    upright = np.rot90(np.array(Image.open("in/sub/a.jpg")), -1)
    ys, xs = np.nonzero((np.array(Image.open("drawn/sub/a.jpg.png")) != upright).any(axis=2))
    (row,) = csv_rows(points)
    assert (xs.mean(), ys.mean()) == (float(row["x"]), float(row["y"]))


def test_a_tree_within_the_inputs_is_not_read_back():
    save_crops(["a.png"])
    for _ in range(2):
        run("canny", ".", "-o", "edges", "--overwrite", cwd="in")
    assert list(snapshot("in")) == ["a.png", "edges/a.png.png"]


def test_an_input_is_never_replaced():
    save_crops(["a.png", "in/a.png.png", "in/a.png"])
    save("masks/a.png.png", crop())
    Path("list.txt").write_text("in/a.png")
    os.link("in/a.png", "alias.csv")
    for arguments in [
        ["canny", "in/in/a.png", "in/in/a.png.png", "--root", "in", "-o", "in", "--shard", "0/2"],
        ["fast", "in", "-o", "alias.csv"],
        ["fast", "--list", "list.txt", "-o", "list.txt"],
        ["fast", "in", "--mask", "masks/a.png.png", "-o", "masks/a.png.png"],
        ["fast", "in", "--mask-dir", "masks", "--draw", "masks", "--ending", "png"],
    ]:
        assert "it is an input" in refusal(*arguments, "--overwrite")
    assert "is a folder of inputs" in refusal("canny", "in", "-o", "in", "--overwrite")


def test_other_output_is_replaced_only_on_request():
    save_crops(["a.png", "b.png"])
    Path("edges").mkdir()
    for name in "edges/b.png.png", "edges/notes.txt", "out.h5":
        Path(name).write_text("mine")
    assert "edges/b.png.png: it exists" in refusal("canny", "in", "-o", "edges")
    assert "out.h5: it exists" in refusal("fast", "in", "-o", "out.h5")
    run("canny", "in", "-o", "edges", "--overwrite")
    assert [name for name, data in snapshot("edges").items() if data == b"mine"] == ["notes.txt"]

    Path("out.csv.unfinished").mkdir()
    Path("out.csv.unfinished/part-of-my-thesis").touch()
    assert "holds other files" in refusal("fast", "in", "-o", "out.csv", "--overwrite")


def test_outputs_that_make_no_sense_are_explained():
    save_crops(["a.png", "b.png"])
    assert "need a folder" in refusal("canny", "in", "-o", "edges.png")
    assert "names no format" in refusal("canny", "in", "-o", "edges", "--ending", "nothing")
    assert "needs -o" in refusal("fast", "in", "--format", "hloc")
    assert "it is a folder" in refusal("fast", "in/a.png", "-o", "in")


def test_a_name_with_no_room_for_an_ending_is_skipped():
    save_crops(["a" * 250 + ".png", "b.png"])
    assert "too long" in run("canny", "in", "-o", "edges", status=SKIPPED_SOME).stderr
    assert list(snapshot("edges")) == ["b.png.png"]


def test_the_bar_is_for_terminals_alone():
    save_crops(["a.png", "b.png", "c.png"])
    terminal, screen = pty.openpty()
    subprocess.run([TOOL, "fast", "in", "-o", "out.csv"], stderr=screen, check=True)
    os.close(screen)
    shown = b""
    with suppress(OSError), open(terminal, "rb", buffering=0) as file:
        while piece := file.read(4096):
            shown += piece
    assert re.search(rb"\[#+\.+\] 1/3, [\d.]+ a second, \d:\d\d:\d\d left", shown)
    assert re.search(rb"\x1b\[K3 images in [\d.]+ s \([\d.]+ a second\) on cpu.* points", shown)
    assert re.fullmatch(r"3 images in .* points\n", run("fast", "in").stderr)
