"""The Ray adapter, on a local cluster of two workers."""

import json
import os
import re
import signal
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import keenpoint as kp

# Ray reads these when it is imported. The second keeps it on the loopback address.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
ray = pytest.importorskip("ray")
parquet = pytest.importorskip("pyarrow.parquet")
adapter = pytest.importorskip("keenpoint.ray")


@pytest.fixture(scope="module", autouse=True)
def _cluster():
    # In a short path, for the sockets that Ray makes there.
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        # Without this file Ray asks the clouds' metadata servers where it runs, statistics or not.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        patch.setenv("HOME", home)
        # Otherwise each worker would spend seconds on compiling Ray and pandas.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        ray.init(
            "local",
            num_cpus=3,  # One is left to write.
            num_gpus=0,
            object_store_memory=200 << 20,
            include_dashboard=False,
            _temp_dir=home,
        )
        yield
        ray.shutdown()


@pytest.fixture
def crops(tmp_path, colour):
    """Each name in the folder `photos`, with the pixels that a single process reads."""
    names = [f"{i % 3}/{i}.png" for i in range(20)] + ["_DSC1.TIF", "why? 写真 #1%20.bmp"]
    pixels = {name: colour[230:294, 300 + i : 396 + i] for i, name in enumerate(names)}
    for name, crop in pixels.items():
        (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(crop).save(tmp_path / "photos" / name)
    return pixels


def read_rows(folder):
    rows = parquet.read_table(folder).to_pylist()
    by_name = {row["image"]: row for row in rows}
    assert len(by_name) == len(rows)
    return by_name


def assert_rows_hold(rows, crops, detect):
    assert set(rows) == set(crops)
    for name, pixels in crops.items():
        row, points = rows[name], detect(pixels)
        assert (row["height"], row["width"], row["error"]) == (*pixels.shape[:2], None)
        assert (row["xy"], row["score"]) == (points.xy.tolist(), points.score.tolist())
        assert row["found"] == points.found


def test_the_manuals_example_gives_the_rows_of_a_single_process(
    tmp_path, crops, colour, root, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    folder, out = Path("photos"), Path("points")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(colour).save(folder / "phone.jpg", exif=exif)
    crops["phone.jpg"] = cv2.imread(str(folder / "phone.jpg"), cv2.IMREAD_GRAYSCALE)
    crops["blank.png"] = np.zeros((20, 30), np.uint8)
    Image.fromarray(crops["blank.png"]).save(folder / "blank.png")
    (folder / "cut.jpg").write_bytes((folder / "phone.jpg").read_bytes()[:9000])
    Image.fromarray(np.zeros((20, 30), np.int32)).save(folder / "unfit.tif")
    for other in ".DS_Store", "._phone.jpg", "notes.txt":
        (folder / other).write_text("not an image")

    (example,) = re.findall("```py\n(.*?)```", (root / "docs/datasets.md").read_text(), re.S)
    exec(example, {})
    rows = read_rows(out)
    assert "truncated" in rows.pop("cut.jpg")["error"]
    assert "s32" in rows.pop("unfit.tif")["error"]
    assert_rows_hold(rows, crops, lambda pixels: kp.shi_tomasi(pixels, max_points=1000))
    settings = {"version": kp.__version__, "command": "shi_tomasi", "max_points": 1000}
    assert json.loads(rows["phone.jpg"]["keenpoint"]).items() >= settings.items()

    with pytest.raises(ValueError, match="exists"):
        adapter.write_parquet(folder, out, "fast", workers=2)


def test_orb_has_levels_angles_and_bytes(tmp_path, crops):
    options = {"border": 19, "cell": 16, "per_cell": 2, "avoid": [(48, 32)], "min_distance": 3}
    rows = adapter.detect(tmp_path / "photos", "orb", workers=1, **options)
    (table,) = rows.iter_batches(batch_size=len(crops), batch_format="pyarrow")
    for row in table.to_pylist():
        points = kp.orb(crops[row["image"]], **options)
        assert (row["level"], row["angle"]) == (points.level.tolist(), points.angle.tolist())
        assert row["binary_descriptors"] == points.descriptors.tolist() != []
        assert row["descriptors"] is None


def test_a_killed_worker_loses_and_repeats_nothing(tmp_path, crops):
    def make_detector():
        with (tmp_path / "started").open("a") as log:
            log.write(f"{os.getpid()}\n")
        calls = []

        def fast_until_killed(pixels):
            calls.append(None)
            if len(calls) == 3:
                try:
                    (tmp_path / "killed").touch(exist_ok=False)
                except FileExistsError:
                    pass
                else:
                    os.kill(os.getpid(), signal.SIGKILL)
            return kp.fast(pixels)

        return fast_until_killed

    adapter.write_parquet(tmp_path / "photos", tmp_path / "out", make_detector, workers=2)
    assert (tmp_path / "killed").exists()
    assert_rows_hold(read_rows(tmp_path / "out"), crops, kp.fast)
    # Each process made one detector, and there was one process more for the one that died.
    started = (tmp_path / "started").read_text().split()
    assert len(set(started)) == len(started) <= 3


def test_superpoint_gives_its_descriptors(tmp_path, crops):
    data = os.environ.get("KEENPOINT_TEST_DATA") or pytest.skip("KEENPOINT_TEST_DATA is not set")
    weights = Path(data, "superpoint/superpoint_test_mit.safetensors")
    dataset = adapter.detect(tmp_path / "photos/0", lambda: kp.SuperPoint(weights), workers=1)
    rows = dataset.take_all()
    assert len(rows) == 7
    model = kp.SuperPoint(weights)
    for row in rows:
        expected = model(crops[f"0/{row['image']}"]).descriptors
        assert len(expected) > 0
        np.testing.assert_array_equal(np.stack(row["descriptors"]), expected)


def test_a_bad_argument_stops_the_job(tmp_path, crops):
    with pytest.raises(ValueError, match="detector is 'sift'"):
        adapter.detect(tmp_path / "photos", "sift", workers=1)
    with pytest.raises(ValueError, match="workers is 0"):
        adapter.detect(tmp_path / "photos", "fast", workers=0)
    (tmp_path / "empty").mkdir()
    with pytest.raises(FileNotFoundError, match="found no image"):
        adapter.detect(tmp_path / "empty", "fast", workers=1)
    with pytest.raises(ray.exceptions.RayTaskError, match="threshold is -1"):
        adapter.detect(tmp_path / "photos", "fast", workers=1, threshold=-1).materialize()
