"""Finds the points of a folder of images on a Ray cluster. It needs `keenpoint[ray]`."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import ray.data
from PIL import Image, ImageOps
from pyarrow import fs

import keenpoint as kp
from keenpoint._core import _IMAGE_ENDINGS

__all__ = ["detect", "write_parquet"]

Detector = Callable[..., kp.Keypoints]

_ENDINGS = tuple(f".{ending}" for ending in _IMAGE_ENDINGS)
_DETECTORS = ("fast", "harris", "shi_tomasi", "orb")
_IMAGES_IN_A_BLOCK = 256  # At most. A worker that dies has its blocks done again.
_BLOCKS_FOR_A_WORKER = 4  # At least, to even out the work.

_FLOATS = pa.list_(pa.float32())
_SCHEMA = pa.schema(
    {
        "image": pa.string(),
        "width": pa.int32(),
        "height": pa.int32(),
        "found": pa.int64(),
        "xy": pa.list_(_FLOATS),
        "score": _FLOATS,
        "level": pa.list_(pa.int32()),
        "angle": _FLOATS,
        "descriptors": pa.list_(_FLOATS),
        "binary_descriptors": pa.list_(pa.list_(pa.uint8())),
        "error": pa.string(),
        "keenpoint": pa.string(),
    }
)


def detect(
    folder: str | os.PathLike[str],
    detector: str | Callable[[], Detector],
    *,
    workers: int,
    gpus_per_worker: float = 0,
    upright: bool = True,
    **options: Any,
) -> ray.data.Dataset:
    """A lazy dataset with a row for each image below a folder, in no fixed order.

    Its columns are `image` (the path within the folder), `width`, `height`, `found`, `xy`, `score`,
    `level`, `angle`, `descriptors` (SuperPoint's), `binary_descriptors` (ORB's), `error` and
    `keenpoint` (the version and the options, as JSON). Those that do not apply are null. An image
    that cannot be read has the cause in `error`, and no points.

    Args:
        folder: A path that every worker can reach, or a URI that PyArrow knows, such as s3://.
        detector: "fast", "harris", "shi_tomasi" or "orb", or a function that each worker calls once
            to make its own, such as `lambda: kp.SuperPoint(weights)`.
        workers: How many there are. Each takes one core.
        gpus_per_worker: What Ray reserves for each. With any, `device` is "cuda" by default.
        upright: Whether to turn images by their EXIF tag.
        options: For each call of the detector.
    """
    if isinstance(detector, str) and detector not in _DETECTORS:
        raise ValueError(f"detector is {detector!r}; allowed: a function or one of {_DETECTORS}")
    if workers < 1:
        raise ValueError(f"workers is {workers}; allowed: 1 or more")
    if gpus_per_worker > 0:
        options.setdefault("device", "cuda")
    files, root = _locate(folder)
    names = _list_images(files, root)
    if not names:
        raise FileNotFoundError(f"found no image in {folder}")

    table = pa.table({"image": names})
    size = min(max(len(names) // (workers * _BLOCKS_FOR_A_WORKER), 1), _IMAGES_IN_A_BLOCK)
    blocks = [table.slice(start, size) for start in range(0, len(names), size)]
    return ray.data.from_arrow(blocks).map_batches(
        _Worker,
        fn_constructor_args=(files, root, detector, upright, options),
        compute=ray.data.ActorPoolStrategy(size=workers),
        batch_format="pyarrow",
        batch_size=None,
        num_cpus=1,
        num_gpus=gpus_per_worker,
    )


def write_parquet(
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    detector: str | Callable[[], Detector],
    **options: Any,
) -> None:
    """Writes the rows of `detect` as Parquet files in `out`, a folder that must not exist."""
    files, path = _locate(out)
    rows = detect(folder, detector, **options)
    rows.write_parquet(path, filesystem=files, mode=ray.data.SaveMode.ERROR)


def _locate(place: str | os.PathLike[str]) -> Any:
    """A file system and a path in it that does not depend on a worker's own folder."""
    text = os.fspath(place)
    return fs.FileSystem.from_uri(text if "://" in text else Path(text).absolute())


def _list_images(files: Any, root: str) -> list[str]:
    """Ray's own listing would leave out names such as _DSC0001.JPG, which cameras write."""

    def is_image(name: str) -> bool:
        *folders, last = name.split("/")
        is_hidden = last.startswith("._") or any(folder.startswith(".") for folder in folders)
        return last.lower().endswith(_ENDINGS) and not is_hidden

    found = files.get_file_info(fs.FileSelector(root, recursive=True))
    names = (entry.path.removeprefix(root).lstrip("/") for entry in found if entry.is_file)
    return sorted(filter(is_image, names))


def _decode(data: bytes, upright: bool) -> Any:
    image: Image.Image = Image.open(io.BytesIO(data))
    image.draft("L", None)  # Of a JPEG, the luma alone, as the tool reads it.
    if upright:
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "I" and image.format == "PPM":
        return np.asarray(image, np.uint16)
    if image.mode in ("L", "RGB", "I", "F") or image.mode.startswith("I;16"):
        pixels = np.asarray(image)
        return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    return np.asarray(image.convert("RGB"))


def _to_arrow(array: Any) -> Any:
    """A matrix becomes an array of lists, without a Python object for each number."""
    if array.ndim == 1:
        return pa.array(array)
    count, width = array.shape
    return pa.ListArray.from_arrays(np.arange(count + 1, dtype=np.int32) * width, array.ravel())


class _Worker:
    def __init__(
        self,
        files: Any,
        root: str,
        detector: str | Callable[[], Detector],
        upright: bool,
        options: dict[str, Any],
    ) -> None:
        kp.set_num_threads(1)
        self.files, self.root, self.upright, self.options = files, root, upright, options
        self.detect: Detector = getattr(kp, detector) if isinstance(detector, str) else detector()
        command = getattr(self.detect, "__name__", type(self.detect).__name__)
        settings = {"version": kp.__version__, "command": command, "upright": upright, **options}
        self.settings = json.dumps(settings, default=lambda value: type(value).__name__)

    def __call__(self, block: Any) -> Any:
        rows = [
            {"image": name, "keenpoint": self.settings, **self.columns_of(name)}
            for name in block["image"].to_pylist()
        ]
        return pa.table({field.name: _column(rows, field) for field in _SCHEMA}, _SCHEMA)

    def columns_of(self, name: str) -> dict[str, Any]:
        try:
            with self.files.open_input_file(f"{self.root.rstrip('/')}/{name}") as file:
                pixels = _decode(file.read(), self.upright)
        except Exception as error:  # Pillow's decoders raise errors of many kinds.
            return {"error": f"{type(error).__name__}: {error}"}
        try:
            points = self.detect(pixels, **self.options)
        except (TypeError, ValueError) as error:
            # If it is an option that is wrong, and not this image, this raises too.
            self.detect(np.zeros((64, 64), np.uint8), **(self.options | {"mask": None}))
            return {"error": str(error)}
        kind = "descriptors" if points.angle is None else "binary_descriptors"
        arrays = {name: getattr(points, name) for name in ("xy", "score", "level", "angle")}
        arrays[kind] = points.descriptors
        return {
            "width": pixels.shape[1],
            "height": pixels.shape[0],
            "found": points.found,
            **{name: _to_arrow(array) for name, array in arrays.items() if array is not None},
        }


def _column(rows: list[dict[str, Any]], field: Any) -> Any:
    def cell(value: Any) -> Any:
        if isinstance(value, pa.Array):
            return pa.ListArray.from_arrays([0, len(value)], value)
        return pa.array([value], field.type)

    return pa.chunked_array([cell(row.get(field.name)) for row in rows], field.type)
