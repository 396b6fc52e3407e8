"""Pictures as cameras and editors save them, and as downloads and disks damage them."""

import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

import keenpoint as kp
from tool import (
    PHOTO,
    POINT_FILES,
    SKIPPED_SOME,
    crop,
    fast_points,
    read_points,
    refusal,
    results,
    run,
    save,
    save_crops,
    snapshot,
    turned_by,
)

COLOUR = PHOTO[200:328, 280:440].copy()


def assert_all_give(pixels, count):
    points = kp.fast(pixels)
    lines = results("fast", "in")
    assert len(points) > 20
    assert len(lines) == count
    expected = points.xy.tolist(), points.score.tolist()
    for line in lines:
        assert (line["xy"], line["score"]) == expected, line["image"]


def test_each_lossless_format_gives_the_same_points():
    # With 256 colours, so that a palette can hold it too.
    indexed = Image.fromarray(COLOUR).quantize()
    colour = indexed.convert("RGB")
    translucent = colour.copy()
    translucent.putalpha(200)
    grey = Image.fromarray(kp.to_grey(np.array(colour)))
    for ending in "png", "TIF", "bmp":
        for name, image in {"rgb": colour, "palette": indexed, "grey": grey}.items():
            save(f"in/{name}.{ending}", image)
    save("in/rgba.png", translucent)
    save("in/rgba.tif", translucent, compression="tiff_lzw")
    save("in/grey-alpha.png", grey.convert("LA"))
    save("in/palette-alpha.png", indexed, transparency=3)
    save("in/rgb.webp", colour, lossless=True)
    save("in/rgb.ppm", colour)
    save("in/grey.PGM", grey)
    save("in/misnamed[n=2].jpg", colour, format="png")
    assert_all_give(np.array(colour), 17)


def test_a_jpeg_gives_the_luma_that_opencv_reads():
    save("in/baseline.jpg", COLOUR)
    save("in/progressive.jpg", COLOUR, progressive=True)
    data = Path("in/baseline.jpg").read_bytes()
    Path("in/trailer.jpg").write_bytes(data + b"a motion photo's video")
    Path("in/padded.jpg").write_bytes(data.replace(b"\xff\xda", b"\0\0\0\xff\xda", 1))
    assert_all_give(cv2.imread("in/baseline.jpg", cv2.IMREAD_GRAYSCALE), 4)


def test_a_cmyk_jpeg_is_not_a_negative():
    save("cmyk.jpg", Image.fromarray(COLOUR).convert("CMYK"), quality=95)
    run("threshold", "cmyk.jpg", "--mode", "to_zero", "--level", "0", "-o", "grey.png")
    grey = np.array(Image.open("grey.png"))
    assert np.corrcoef(grey.ravel(), kp.to_grey(COLOUR).ravel())[0, 1] > 0.95


def test_16_bits_stay_16_bits():
    deep = COLOUR.astype(np.uint16) * 3 + 8000
    grey = kp.to_grey(deep)
    Path("in").mkdir()
    for name in "rgb.png", "rgb.tif", "rgb.ppm", "grey.png", "grey.tif", "grey.pgm":
        cv2.imwrite(f"in/{name}", deep[..., ::-1] if name.startswith("rgb") else grey)
    run("threshold", "in", "--mode", "to_zero", "-o", "out")
    assert len(snapshot("out")) == 6
    for path in Path("out").iterdir():
        kept = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        np.testing.assert_array_equal(kept, kp.threshold(grey, "otsu", mode="to_zero"), path.name)


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_detectors_see_contrast_below_8_bits(dtype):
    deep = (crop() // 4).astype(dtype) + 8000
    cv2.imwrite("deep.tif", deep)
    for command, detect in ("fast", kp.fast), ("shi-tomasi", kp.shi_tomasi):
        [line] = results(command, "deep.tif")
        assert line["xy"] == detect(deep).xy.tolist() != []
    run("canny", "deep.tif", "--low", 20, "--high", 40, "-o", "edges.png")
    edges = cv2.imread("edges.png", cv2.IMREAD_GRAYSCALE)
    assert edges.any()
    np.testing.assert_array_equal(edges, kp.canny(deep, 20, 40))


@pytest.mark.parametrize("ending", ["jpg", "png", "webp"])
def test_every_orientation_is_turned_upright(ending):
    expected = {}
    for orientation in range(1, 9):
        path = save(
            f"in/{orientation}.{ending}", crop(), exif=turned_by(orientation), lossless=True
        )
        expected[path.name] = np.array(ImageOps.exif_transpose(Image.open(path)))
    run("fast", "in", "-o", "out.csv")
    assert read_points("out.csv") == fast_points(expected)


def test_a_tiff_is_turned_upright():
    save("a.tif", crop(), exif=turned_by(6))
    assert results("fast", "a.tif")[0]["xy"] == kp.fast(np.rot90(crop(), -1)).xy.tolist()


@pytest.mark.parametrize("out", POINT_FILES)
def test_hloc_and_colmap_get_the_stored_frame_unless_told_otherwise(out):
    stored = np.array(Image.open(save("in/a.jpg", crop(), exif=turned_by(6))))
    frames = {"stored": stored, "upright": np.rot90(stored, -1)}
    default, other = frames if out in ("out.h5", "out.db") else reversed(frames)
    run("fast", "in", "-o", out)
    assert read_points(out) == fast_points({"a.jpg": frames[default]})
    run("fast", "in", "-o", out, "--overwrite", "--exif", other)
    assert read_points(out) == fast_points({"a.jpg": frames[other]})


def tiff_with_a_lost_strip():
    data = save("lzw.tif", COLOUR, compression="tiff_lzw").read_bytes()
    return data[:3000] + bytes(20000) + data[23000:]


def test_damaged_images_are_named_and_the_rest_go_on():
    good = save_crops(["a.png", "z.png"])
    damaged = {}
    for ending in "jpg", "png", "tif", "webp", "bmp", "ppm":
        data = save(f"whole.{ending}", COLOUR).read_bytes()
        damaged[f"half.{ending}"] = data[: len(data) // 2]
        damaged[f"nearly.{ending}"] = data[:-100]
        damaged[f"header.{ending}"] = data[:20]
    jpeg, png = Path("whole.jpg").read_bytes(), Path("whole.png").read_bytes()
    damaged["closed.jpg"] = jpeg[: len(jpeg) // 2] + b"\xff\xd9"
    damaged["progressive.jpg"] = save("p.jpg", COLOUR, progressive=True).read_bytes()[:-300]
    damaged["cmyk.jpg"] = save("c.jpg", Image.fromarray(COLOUR).convert("CMYK")).read_bytes()[:-300]
    damaged["zeroed.png"] = png[:5000] + bytes(500) + png[5500:]
    damaged["strips.tif"] = tiff_with_a_lost_strip()
    damaged["zeros.bmp"] = bytes(5000)
    damaged["page.jpg"] = b"<html>404 Not Found</html>"
    damaged["empty.jpg"] = b""
    for name, data in damaged.items():
        Path("in", name).write_bytes(data)
    Path("in/link.jpg").symlink_to("nowhere")

    done = run("fast", "in", "-qo", "out.csv", status=SKIPPED_SOME)
    assert read_points("out.csv") == fast_points(good)
    causes = dict(
        line.removeprefix("keenpoint: skipped in/").split(": ", 1)
        for line in done.stderr.splitlines()
    )
    assert list(causes) == sorted([*damaged, "link.jpg"])
    assert causes["half.jpg"] == "Premature end of JPEG file"
    assert causes["empty.jpg"] == "it is empty"
    assert causes["link.jpg"] == "No such file or directory"
    assert "not in a known format" in causes["page.jpg"]
    # Each has its own cause, however many threads fail at once.
    assert run("check", "in", "-q", "--threads", "1", status=SKIPPED_SOME).stderr == done.stderr


def test_no_output_is_made_if_no_image_can_be_read():
    Path("in").mkdir()
    Path("in/a.jpg").touch()
    assert "skipped in/a.jpg" in refusal("fast", "in", "-o", "out.h5")


def test_a_bad_option_is_reported_once_and_an_unfit_image_alone():
    save_crops(["a.png", "b.png", "c.png"])
    message = refusal("fast", "in", "--threshold", "-1", "-o", "out.csv")
    assert message.count("threshold is -1") == 1
    assert "skipped" not in message

    save("in/float.tif", crop().astype(np.float32))
    done = run("threshold", "in", "-o", "out", status=SKIPPED_SOME)
    assert "skipped in/float.tif" in done.stderr
    assert len(snapshot("out")) == 3


def test_an_image_past_the_limit_is_refused_from_its_header():
    """These headers have few pixels behind them, so decoding would give another cause."""
    save_crops(["small.png"])
    png = bytearray(Path("in/small.png").read_bytes())
    png[16:24] = struct.pack(">II", 60000, 50000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    Path("in/huge.png").write_bytes(png)
    jpeg = save("in/huge.jpg", crop()).read_bytes()
    size = struct.Struct(">HH")
    Path("in/huge.jpg").write_bytes(jpeg.replace(size.pack(64, 96), size.pack(50000, 60000), 1))
    bmp = bytearray(save("in/huge.bmp", crop()).read_bytes())
    bmp[18:26] = struct.pack("<ii", 60000, -50000)
    Path("in/huge.bmp").write_bytes(bmp)

    done = run("check", "in", status=SKIPPED_SOME)
    assert done.stderr.count("the image is 60000x50000; --max-pixels allows 268435456") == 3
    run("check", "in/small.png", "--max-pixels", 96 * 64)
    assert "--max-pixels allows 6143" in refusal("check", "in/small.png", "--max-pixels", 6143)
    assert "--max-pixels allows" in refusal("check", "-", "--raw", "60000x50000")
