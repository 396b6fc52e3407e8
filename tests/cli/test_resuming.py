"""Runs that are killed, or that meet a full disk, and the same command again."""

import os
import re
import resource
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tool import (
    GREY,
    POINT_FILES,
    TOOL,
    crop,
    fast_points,
    read_points,
    refusal,
    run,
    save,
    save_crops,
    snapshot,
)

NAMES = [f"{i:02}.png" for i in range(50)]
STALL = 40


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@contextmanager
def killed(*arguments, **options):
    with subprocess.Popen([TOOL, *arguments], **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGKILL)


@contextmanager
def stalled(*arguments):
    """A run that waits at one image, which is a pipe, and is then killed. Yields its command."""
    crops = save_crops(NAMES)
    Path("list.txt").write_text("\n".join(NAMES))
    stall = Path("in", NAMES[STALL])
    stall.rename("aside")
    os.mkfifo(stall)
    command = [*arguments, "--list", "list.txt", "--root", "in"]
    with killed(*command) as process:
        before = f'"{NAMES[STALL - 1]}"'
        wait_until(lambda: any(before in path.read_text() for path in Path().rglob("journal")))
        yield command, crops
    assert process.returncode == -signal.SIGKILL
    Path("aside").rename(stall)


def interrupted(*arguments):
    with stalled(*arguments) as (command, crops):
        return command, crops


def done_earlier(done):
    found = re.search(r"(\d+) done earlier", done.stderr)
    return int(found[1]) if found else 0


def points_in_parts(out):
    points = {}
    for part in Path(f"{out}.unfinished").glob("part-*"):
        points |= read_points(part)
    return points


@pytest.mark.parametrize("out", POINT_FILES)
def test_a_killed_run_leaves_readable_parts_and_resumes(out):
    command, crops = interrupted("fast", "-o", out)
    expected = fast_points(crops)
    assert not Path(out).exists()
    kept = points_in_parts(out)
    assert len(kept) > STALL - 16
    assert kept.items() <= expected.items()

    assert done_earlier(run(*command)) == len(kept)
    assert read_points(out) == expected
    assert sorted(os.listdir()) == ["in", "list.txt", out]


def test_a_killed_tree_resumes_and_knows_its_own_files_from_older_ones():
    save_crops(NAMES)
    run("canny", "in", "-o", "expected", "--low", "10")
    run("canny", "in", "-o", "edges")
    command, _ = interrupted("canny", "-o", "edges", "--low", "10", "--overwrite")
    Path("edges/03.png.png").unlink()
    # The last one may not have had its name yet.
    assert done_earlier(run(*command)) in (STALL - 1, STALL - 2)
    assert snapshot("edges") == snapshot("expected")


def test_a_resumed_run_replaces_nothing_of_anyone_else():
    command, _ = interrupted("fast", "-o", "out.csv", "--draw", "drawn")
    Path("out.csv.unfinished/open.tmp").unlink()
    for name in "out.csv", "drawn/03.png.jpg":
        Path(name).write_text("mine")
        assert f"{name}: it exists" in refusal(*command)
        Path(name).unlink()
    run(*command)
    assert list(snapshot("drawn")) == [f"{name}.jpg" for name in NAMES]


def test_other_options_are_refused_or_start_afresh():
    save("mask.png", np.ones((64, 96), np.uint8))
    command, crops = interrupted("fast", "-o", "out.csv", "--mask", "mask.png")
    assert "threshold was 20.0 and is now 30.0" in refusal(*command, "--threshold", 30)
    assert 'format was "csv" and is now "jsonl"' in refusal(*command, "--format", "jsonl")
    assert 'exif was "upright"' in refusal(*command, "--exif", "stored")
    assert 'command was "fast"' in refusal("harris", *command[1:])
    save("mask.png", np.full((64, 96), 2, np.uint8))
    assert "mask was" in refusal(*command)
    assert done_earlier(run(*command, "--overwrite")) == 0
    assert read_points("out.csv") == fast_points(crops)


def test_options_that_change_no_result_may_differ():
    command, _ = interrupted("fast", "-o", "out.csv")
    assert done_earlier(run(*command, "--threshold", "020", "--threads", 1, "--device", "cpu")) > 0


@pytest.mark.parametrize("out", POINT_FILES)
def test_images_may_change_come_and_go_between_runs(out):
    _, crops = interrupted("fast", "-o", out)
    del crops["01.png"]
    Path("in/01.png").unlink()
    crops |= {"02.png": crop(200), "02a.png": crop(300)}
    for name in "02.png", "02a.png":
        save(f"in/{name}", crops[name])
    assert done_earlier(run("fast", "in", "-o", out)) > 0
    assert list(read_points(out).items()) == sorted(fast_points(crops).items())


def test_a_journal_may_end_in_half_a_line():
    command, crops = interrupted("fast", "-o", "out.csv")
    journal = Path("out.csv.unfinished/journal")
    os.truncate(journal, journal.stat().st_size - 4)
    assert done_earlier(run(*command)) > 0
    assert read_points("out.csv") == fast_points(crops)


def test_two_runs_cannot_share_an_output():
    with stalled("fast", "-o", "out.h5") as (command, _):
        assert "another run is using" in run(*command, "--overwrite", status=1).stderr


def test_a_killed_stream_resumes_on_the_same_frames():
    frames = {f"frame-{i:06}": crop(i) for i in range(30)}
    command = ["fast", "-", "--raw", "96x64", "-o", "out.csv"]
    with killed(*command, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.writelines(frame.tobytes() for frame in frames.values())
        wait_until(Path("out.csv.unfinished/part-000001.csv").exists)
    frames["frame-000003"] = crop(200)
    done = run(*command, input=b"".join(frame.tobytes() for frame in frames.values()))
    assert done_earlier(done) > 0
    assert read_points("out.csv") == fast_points(frames)


@pytest.mark.parametrize("out", ["out.csv", "out.h5", "out.db"])
def test_a_run_may_be_killed_again_and_again_at_any_moment(out):
    crops = save_crops([f"{i:03}.png" for i in range(200)])
    expected = fast_points(crops)
    command = ["fast", "in", "-qo", out, "--draw", "drawn", "--overwrite"]
    journal = Path(f"{out}.unfinished/journal")

    def size():
        with suppress(FileNotFoundError):
            return journal.stat().st_size
        return 0

    # From a few lines of the journal to all of them, so the last kills are around the merge.
    for growth in 300, 2000, 5000, 9000, 11000, 12000:
        goal = size() + growth
        with killed(*command) as process:
            wait_until(lambda goal=goal: size() > goal or process.poll() is not None)
        for drawing in Path("drawn").glob("*.jpg"):
            Image.open(drawing).load()
        assert not Path(out).exists() or read_points(out) == expected
    run(*command)
    assert read_points(out) == expected
    assert list(snapshot("drawn")) == [f"{name}.jpg" for name in crops]


def with_room_for(size):
    """A limit on a file's size fails a write as a full disk does, and needs no privileges."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize("out", POINT_FILES)
@pytest.mark.parametrize("where", ["part", "merge"])
def test_a_full_disk_loses_no_closed_part(out, where):
    crops = save_crops([f"{i:03}.png" for i in range(150)])
    if where == "part":
        crops["100.png"] = np.tile(GREY, (3, 3))
        save("in/100.png", crops["100.png"])
    run("fast", "in", "-o", f"whole-{out}")
    room = Path(f"whole-{out}").stat().st_size * 2 // 3 if where == "merge" else 200_000

    message = run("fast", "in", "-o", out, status=1, **with_room_for(room)).stderr
    assert re.search("File too large|disk", message)
    assert "the same command resumes" in message
    assert not Path(out).exists()
    kept = points_in_parts(out)
    assert len(kept) == 150 if where == "merge" else 0 < len(kept) <= 100
    assert done_earlier(run("fast", "in", "-o", out)) == len(kept)
    assert read_points(out) == fast_points(crops)


def test_a_full_disk_leaves_no_half_picture():
    save_crops(["a.png", "c.png"])
    save("in/b.png", GREY)
    done = run("canny", "in", "-o", "edges", status=1, **with_room_for(3000))
    assert "cannot write edges/b.png.png: File too large" in done.stderr
    assert list(snapshot("edges")) == [".unfinished/journal", "a.png.png"]
    assert done_earlier(run("canny", "in", "-o", "edges")) == 1
    assert list(snapshot("edges")) == ["a.png.png", "b.png.png", "c.png.png"]
