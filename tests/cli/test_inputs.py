"""Folders, lists and streams, and the names that their images get."""

import json
import os
import select
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import keenpoint as kp
from tool import (
    GREY,
    PHOTO,
    SKIPPED_SOME,
    TOOL,
    crop,
    csv_rows,
    fast_points,
    names,
    read_points,
    refusal,
    run,
    save,
    save_crops,
    snapshot,
)


def test_a_folder_is_searched_in_order_and_other_files_are_passed_over():
    images = ["B.JPG", "a.Png", "a/z.tiff", "a/z/deep.webp", "b [1].jpeg", "été 写真.bmp"]
    crops = save_crops(images)
    for other in ".DS_Store", "._B.JPG", "notes.txt", "Thumbs.db", "clip.mov":
        Path("in", other).write_bytes(b"\0\5\26\7")
    save("in/.thumbnails/B.png", crop())
    os.mkfifo("in/pipe.jpg")
    Path("in/a/loop").symlink_to("..")

    done = run("fast", "in", "-o", "out.jsonl")
    assert list(read_points("out.jsonl").items()) == list(fast_points(crops).items())
    assert "6 images in" in done.stderr
    assert "7 other files passed over" in done.stderr


def test_links_are_followed_and_keep_their_names():
    save_crops(["a.png"], "elsewhere")
    Path("in").mkdir()
    Path("in/linked").symlink_to("../elsewhere")
    Path("in/b.png").symlink_to("../elsewhere/a.png")
    assert names("in") == ["b.png", "linked/a.png"]
    assert names("in/linked/../elsewhere/a.png") == ["elsewhere/a.png"]


@pytest.mark.parametrize("folder", ["[Raw, 2020]", "check", "-dash"])
def test_a_folder_may_be_named_like_something_else(folder):
    save_crops(["a.png"], folder)
    assert csv_rows(run("fast", "--", folder).stdout)[0]["image"] == "a.png"


def test_several_inputs_keep_their_order_and_their_names_apart():
    save_crops(["1.png"], "left")
    save_crops(["1.png"], "right")
    Path("work").mkdir()
    both = ["right/1.png", "left/1.png"]
    assert names("right", "left/") == both
    assert names("./right/1.png", Path("left").absolute(), "right") == both
    assert names("../right", "../left/1.png", cwd="work") == both
    assert names("left", "--root", ".") == ["left/1.png"]
    assert "outside --root" in refusal("fast", "left", "--root", "right")


@pytest.mark.parametrize(
    "text",
    [
        "b é.png\nsub/a.png\n",
        "b é.png\r\nsub/a.png",
        "b é.png\rsub/a.png\r",
        "\ufeffb é.png\r\nsub/a.png\r\n",
        "\n\nb é.png\n \t\r\n\r\nsub/a.png\n\n",
        "  b é.png \t\n./sub\nb é.png\n",
    ],
)
def test_a_list_as_editors_save_it(text):
    expected = list(fast_points(save_crops(["b é.png", "sub/a.png"])).items())
    Path("list.txt").write_bytes(text.encode())
    run("fast", "--list", "list.txt", "--root", "in", "-o", "out.csv")
    assert list(read_points("out.csv").items()) == expected
    assert names("--list", "-", cwd="in", input=text.encode()) == ["b é.png", "sub/a.png"]


def test_inputs_that_make_no_sense_are_explained():
    save_crops(["a.png"])
    Path("empty").mkdir()
    Path("wide.txt").write_text("in/a.png\n", "utf-16")
    assert "save it as UTF-8" in refusal("fast", "--list", "wide.txt")
    assert "cannot read missing.txt" in refusal("fast", "--list", "missing.txt")
    assert "found no image" in refusal("fast", "empty", "-o", "out.csv")
    assert "must be the only input" in refusal("fast", "-", "in")
    assert "--list is required" in refusal("fast", status=2)
    assert "a size such as" in refusal("fast", "-", "--raw", "640", status=2)
    for shard in "2/2", "-1/2", "1", "1/2x":
        assert "from 0 to N - 1" in refusal("fast", "in", f"--shard={shard}", status=2)


def test_shards_share_the_images_out():
    images = list(save_crops([f"{i}.png" for i in range(5)]))
    assert [names("in", "--shard", f"{i}/3") for i in range(3)] == [images[i::3] for i in range(3)]
    assert names("in", "--shard", "7/8") == []

    shards = [
        subprocess.Popen([TOOL, "canny", "in", "-qo", "edges", "--shard", f"{i}/2"]) for i in (0, 1)
    ]
    assert [shard.wait() for shard in shards] == [0, 0]
    assert list(snapshot("edges")) == [f"{name}.png" for name in images]


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.bmp"])
def test_an_image_on_standard_input(name):
    data = save(name, crop()).read_bytes()
    assert run("fast", "-", input=data).stdout == run("fast", name).stdout


@pytest.mark.parametrize("pixel_format", ["gray", "rgb24"])
def test_raw_frames(pixel_format):
    source = GREY if pixel_format == "gray" else PHOTO
    frames = [source[230:294, x : x + 96].copy() for x in range(300, 305)]
    stream = b"".join(frame.tobytes() for frame in frames)
    raw = ["-", "--raw", "96x64", "--pixel-format", pixel_format]
    expected = fast_points({f"frame-00000{i}": frame for i, frame in enumerate(frames)})

    run("fast", *raw, "-o", "out.csv", input=stream)
    assert read_points("out.csv") == expected
    assert names(*raw, "--shard", "1/2", input=stream) == ["frame-000001", "frame-000003"]

    done = run("fast", *raw, "-o", "cut.csv", input=stream[:-1], status=SKIPPED_SOME)
    assert "skipped frame-000004: the stream ends after" in done.stderr
    assert list(read_points("cut.csv")) == list(expected)[:4]


def test_raw_frames_of_16_bits():
    frame = crop().astype("<u2") + 1000
    raw = ["-", "--raw", "96x64", "--pixel-format", "gray16le"]
    run("threshold", *raw, "--mode", "to_zero", "-o", "out", input=frame.tobytes())
    kept = np.array(Image.open("out/frame-000000.png"))
    np.testing.assert_array_equal(kept, kp.threshold(frame, "otsu", mode="to_zero"))


def test_a_frame_is_answered_before_the_next_arrives_and_a_closed_pipe_ends_the_run():
    command = [TOOL, "fast", "-", "--raw", "96x64", "--format", "jsonl", "-q"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as tool:
        for index in range(3):
            tool.stdin.write(crop(index).tobytes())
            assert select.select([tool.stdout], [], [], 60)[0]
            assert json.loads(tool.stdout.readline())["xy"] == kp.fast(crop(index)).xy.tolist()
        tool.stdout.close()
        with pytest.raises(BrokenPipeError):
            tool.stdin.writelines(crop().tobytes() for _ in range(1000))
        assert tool.wait() == 0


def test_masks():
    crops = save_crops(["a.jpg", "sub/b.jpg", "missing.jpg", "small.jpg"])
    left = np.zeros((64, 96), np.uint8)
    left[:, :48] = 1
    masks = {"a.jpg": left, "sub/b.jpg": 1 - left}
    save("masks/a.jpg.png", masks["a.jpg"])
    save("masks/sub/b.png", masks["sub/b.jpg"])
    save("masks/small.jpg.png", left[:32])

    done = run("fast", "in", "--mask-dir", "masks", "-o", "each.csv", status=SKIPPED_SOME)
    assert read_points("each.csv") == {
        name: kp.fast(crops[name], mask=mask).xy.tolist() for name, mask in masks.items()
    }
    assert "missing.jpg: cannot read the mask masks/missing.jpg.png: No such file" in done.stderr
    assert "small.jpg: the image is 96x64, and its mask is 96x32" in done.stderr

    run("fast", "in", "--mask", "masks/a.jpg.png", "-o", "common.csv")
    assert read_points("common.csv") == {
        name: kp.fast(pixels, mask=left).xy.tolist() for name, pixels in crops.items()
    }
