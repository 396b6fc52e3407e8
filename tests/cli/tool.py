"""Runs the tool, makes its inputs and reads its outputs."""

import csv
import io
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import keenpoint as kp

TOOL = os.environ["KEENPOINT_TOOL"]
SKIPPED_SOME = 3
POINT_FILES = ["out.csv", "out.jsonl", "out.h5", "out.db"]
PHOTO = np.array(Image.open(Path(__file__).parents[2] / "samples/coffee.png"))
GREY = np.array(Image.fromarray(PHOTO).convert("L"))


def run(*arguments, status=0, **options):
    if "stdin" not in options:
        options.setdefault("input", b"")
    done = subprocess.run([TOOL, *map(str, arguments)], capture_output=True, timeout=120, **options)
    done.stderr = done.stderr.decode(errors="replace")
    assert done.returncode == status, done.stderr
    return done


def words_for(options):
    """Python's keywords as the tool spells them."""
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def refusal(*arguments, status=1, **options):
    """The message of a run that fails and changes no file."""
    before = snapshot()
    done = run(*arguments, status=status, **options)
    assert done.stdout == b""
    assert snapshot() == before
    return done.stderr


def snapshot(folder="."):
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def crop(index=0):
    """A grey picture of 96x64 with many corners, and another for each index."""
    x, y = 300 + index % 100, 230 + index // 100
    return GREY[y : y + 64, x : x + 96].copy()


def save(name, pixels, **options):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(path, **options)
    return path


def save_crops(names, folder="in"):
    """Returns each name's pixels."""
    crops = {name: crop(index) for index, name in enumerate(names)}
    for name, pixels in crops.items():
        save(Path(folder, name), pixels, format="png")
    return crops


def turned_by(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


def json_lines(data):
    return [json.loads(line) for line in data.splitlines()]


def results(*arguments, **options):
    """Each image's line of JSON."""
    return json_lines(run(*arguments, "--format", "jsonl", **options).stdout)


def names(*arguments, **options):
    return [line["image"] for line in results("fast", *arguments, **options)]


def read_points(path):
    """Each image's name and positions from a file of any format, as its users would read it."""
    path = Path(path)
    points = {}
    if path.suffix == ".csv":
        for row in csv_rows(path.read_bytes()):
            points.setdefault(row["image"], []).append([float(row["x"]), float(row["y"])])
    elif path.suffix == ".jsonl":
        points = {line["image"]: line["xy"] for line in json_lines(path.read_bytes())}
    elif path.suffix == ".h5":
        h5py = pytest.importorskip("h5py")

        def visit(_, item):
            if isinstance(item, h5py.Group) and "keypoints" in item:
                points[item.name.strip("/")] = np.asarray(item["keypoints"]).tolist()

        with h5py.File(path, "r", libver="latest") as file:
            file.visititems(visit)
    else:
        with open_colmap(path) as database:
            for image in database.read_all_images():
                rows = database.read_keypoints(image.image_id)
                points[image.name] = (rows[:, :2] - 0.5).tolist()
    return points


@contextmanager
def open_colmap(path):
    """On a copy, since COLMAP writes to what it opens."""
    pycolmap = pytest.importorskip("pycolmap")
    with (
        tempfile.TemporaryDirectory() as folder,
        pycolmap.Database.open(shutil.copy(path, folder)) as database,
    ):
        yield database


def fast_points(crops):
    return {name: kp.fast(pixels).xy.tolist() for name, pixels in crops.items()}
