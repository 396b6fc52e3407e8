"""Times the Python package beside cv2 and, where there is a GPU, on PyTorch and CuPy arrays."""

import ctypes
import importlib.util
import os
import statistics
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import keenpoint as kp

Call = Callable[[Any], Any]

FAST = cv2.FastFeatureDetector.create(20)
CONTESTS: dict[str, tuple[Call, Call]] = {
    "fast": (kp.fast, FAST.detect),
    "canny_3": (lambda x: kp.canny(x, 50, 150), lambda x: cv2.Canny(x, 50, 150)),
    "harris_response": (kp.corner_response, lambda x: cv2.cornerHarris(x, 3, 3, 0.04)),
    "good_features": (
        lambda x: kp.shi_tomasi(x, max_points=1000, min_distance=10),
        lambda x: cv2.goodFeaturesToTrack(x, 1000, 0.01, 10),
    ),
    "sobel": (kp.sobel, cv2.spatialGradient),
    "threshold": (
        lambda x: kp.threshold(x, 127),
        lambda x: cv2.threshold(x, 127, 255, cv2.THRESH_BINARY)[1],
    ),
}


def microseconds(call: Callable[[], object]) -> float:
    """The median of at least five runs and 30 ms, after one to warm up."""
    call()
    times: list[float] = []
    end = time.perf_counter() + 0.03
    while len(times) < 5 or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def tiled_photos(width: int, height: int) -> list[Any]:
    data = os.environ.get("KEENPOINT_TEST_DATA")
    folder = Path(data, "photos") if data else Path(__file__).parents[1] / "samples"
    colours: list[Any] = [cv2.imread(str(path)) for path in sorted(folder.glob("*.png"))]
    greys = [kp.to_grey(colour, color="bgr") for colour in colours]
    tiled = [np.pad(grey, [(0, height), (0, width)], "symmetric") for grey in greys]
    return [image[:height, :width].copy() for image in tiled]


def mean_time(call: Call, images: list[Any]) -> float:
    return statistics.geometric_mean(microseconds(partial(call, image)) for image in images)


def agree(name: str, ours: Any, theirs: Any) -> bool:
    if name == "fast":
        return {point.pt for point in theirs} <= set(map(tuple, ours.xy.tolist()))
    if name == "good_features":
        return abs(len(ours) - len(theirs)) <= 0.05 * len(theirs)
    return bool(np.allclose(ours, theirs, rtol=0, atol=1e-3 * np.abs(theirs).max()))


def print_table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n{title}\n")
    for row in [header, ["---"] + ["--:"] * (len(header) - 1), *rows]:
        print("|", " | ".join(row), "|")


def beside_cv2(name: str) -> list[str]:
    ours, theirs = CONTESTS[name]
    row = [name]
    for images in tiled_photos(64, 64), tiled_photos(1920, 1080):
        if not all(agree(name, ours(image), theirs(image)) for image in images):
            raise SystemExit(f"WRONG RESULT: {name}")
        our_time, their_time = mean_time(ours, images), mean_time(theirs, images)
        row += [f"{our_time:.1f}", f"{their_time / our_time:.1f}x"]
    return row


def call_costs(label: str, image: Any, wait: Callable[[], object]) -> list[str]:
    """Whole calls on a small image, to set beside the C++ benchmarks' times for the same one."""
    row = [label]
    for name in "threshold", "fast":
        row.append(f"{microseconds(partial(CONTESTS[name][0], image)):.1f}")
        wait()
    return row


def round_trip() -> list[str]:
    images = tiled_photos(3840, 2160)
    on_cpu = CONTESTS["canny_3"][0]
    on_gpu = partial(kp.canny, low=50, high=150, device="cuda")
    if not all(np.array_equal(on_cpu(image), on_gpu(image)) for image in images):
        raise SystemExit("WRONG RESULT: canny_3 on cuda")
    cpu, gpu = mean_time(on_cpu, images), mean_time(on_gpu, images)
    return ["canny_3", f"{cpu:.0f}", f"{gpu:.0f}", f"{cpu / gpu:.1f}x"]


def main() -> None:
    # Both sides allocate their results. Keeping freed memory spares both the page faults.
    m_trim_threshold, m_mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(m_mmap_max, 0)
    ctypes.CDLL(None).mallopt(m_trim_threshold, -1)
    kp.set_num_threads(1)
    cv2.setNumThreads(1)
    print_table(
        f"Python, one thread, beside cv2 {cv2.__version__}",
        ["operation", "64x64, us", "ratio", "1080p, us", "ratio"],
        map(beside_cv2, CONTESTS),
    )

    tiny = tiled_photos(64, 64)[0]
    costs = [call_costs("NumPy", tiny, lambda: None)]
    has_gpu = "cuda:0" in kp.devices()
    if has_gpu and importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        costs.append(call_costs("PyTorch, cuda", torch.tensor(tiny).cuda(), torch.cuda.synchronize))
    if has_gpu and importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        costs.append(call_costs("CuPy", cupy.asarray(tiny), cupy.cuda.Device().synchronize))
    print_table("Microseconds for a whole call at 64x64", ["array", "threshold", "fast"], costs)
    if has_gpu:
        header = ["operation", "one CPU thread, us", "cuda, us", "ratio"]
        print_table("From NumPy to NumPy at 4K, transfers included", header, [round_trip()])


if __name__ == "__main__":
    main()
