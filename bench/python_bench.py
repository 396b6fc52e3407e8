"""Times the Python package beside its peers and, given a GPU, on PyTorch and CuPy arrays."""

import ctypes
import importlib.util
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tables import print_table

import keenpoint as kp

Call = Callable[[Any], Any]


def near(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(ours, theirs, rtol=0, atol=1e-3 * np.abs(theirs).max()))


@dataclass
class Contest:
    """All calls take what `prepare` makes of a grey photo, which is not timed."""

    ours: Call
    opencv: Call
    agree: Callable[[Any, Any], bool] = near
    prepare: Call = field(default=lambda image: image)
    # Its call, and how its result compares with ours.
    kornia: tuple[Call, Callable[[Any, Any], bool]] | None = None


def in_colour(image: Any) -> Any:
    return np.dstack([image, 255 - image, image // 2])


def their_canny(image: Any) -> Any:
    return cv2.Canny(image, 50, 150)


def their_harris(image: Any) -> Any:
    return cv2.cornerHarris(image, 3, 3, 0.04)


def their_harris_by_tensor(image: Any) -> Any:
    """Its sums are f32, and ours exact."""
    gx, gy = (gradient.astype(np.float32) for gradient in cv2.spatialGradient(image))
    xx, xy, yy = (
        cv2.boxFilter(p, -1, (3, 3), normalize=False) for p in (gx * gx, gx * gy, gy * gy)
    )
    return (xx * yy - xy * xy - 0.04 * (xx + yy) ** 2) * HARRIS_SCALE


def their_peaks(scores: Any, side: int) -> Any:
    return cv2.compare(scores, cv2.dilate(scores, np.ones((side, side), np.uint8)), cv2.CMP_EQ)


def good_features(detect: Callable[..., Any], harris: bool) -> Contest:
    return Contest(
        lambda x: detect(x, max_points=1000, min_distance=10),
        lambda x: cv2.goodFeaturesToTrack(x, 1000, 0.01, 10, useHarrisDetector=harris),
        about_as_many,
    )


def threshold(level: Any, flags: int, dtype: Any = np.uint8) -> Contest:
    return Contest(
        lambda x: kp.threshold(x, level, 255),
        lambda x: cv2.threshold(x, 127, 255, flags)[1],
        prepare=lambda image: image.astype(dtype),
    )


def wide_sobel(dtype: Any) -> Contest:
    return Contest(
        kp.sobel,
        lambda x: (cv2.Sobel(x, cv2.CV_32F, 1, 0), cv2.Sobel(x, cv2.CV_32F, 0, 1)),
        prepare=lambda image: image.astype(dtype),
    )


def canny_in_stages(image: Any) -> Any:
    polar: Any = kp.gradient(image)
    return kp.hysteresis(kp.edge_classes(polar[0], polar[1], 50, 150))


def harris_in_stages(image: Any, by_tensor: bool = False) -> Any:
    gradients: Any = kp.sobel(image)
    if not by_tensor:
        return kp.response_from_gradients(*gradients, scale=HARRIS_SCALE)
    tensor: Any = kp.structure_tensor(*gradients)
    return kp.response_from_tensor(*tensor, scale=HARRIS_SCALE)


def with_corners(image: Any, count: int, distance: int) -> tuple[Any, Any]:
    return image, kp.shi_tomasi(image, max_points=count, min_distance=distance).xy


def their_top_up(image: Any, tracks: Any) -> Any:
    """As VINS-Fusion does it."""
    mask = np.full_like(image, 255)
    for centre in tracks.astype(int).tolist():
        cv2.circle(mask, centre, 30, 0, -1)
    return cv2.goodFeaturesToTrack(image, 50, 0.01, 30, mask=mask)


def about_as_many(ours: Any, theirs: Any) -> bool:
    """Mirrored tiles have equal corners, among which OpenCV's rounding chooses."""
    count = 0 if theirs is None else len(theirs)
    return abs(len(ours) - count) <= 0.05 * count


def same_descriptors(ours: Any, theirs: Any) -> bool:
    """At the points that both have found on level 0."""
    known = {point.pt: row for row, point in enumerate(theirs[0]) if point.octave == 0}
    pairs = [(i, known[xy]) for i, xy in enumerate(map(tuple, ours.xy.tolist())) if xy in known]
    bits = sum(int(np.unpackbits(ours.descriptors[i] ^ theirs[1][j]).sum()) for i, j in pairs)
    return len(pairs) >= len(known) // 10 and bits <= 2 * len(pairs)


def places(xy: Any) -> set[tuple[float, ...]]:
    return set(map(tuple, xy.tolist()))


def same_plane(ours: Any, theirs: Any) -> bool:
    # Its grey has other weights.
    return bool(np.abs(np.asarray(theirs)[..., 0].astype(int) - ours).max() <= 1)


FAST = cv2.FastFeatureDetector.create(20)
ORB = cv2.ORB.create(1000)
REFINE_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01)
HARRIS_SCALE = (255 * 3 * 4) ** -4
# Its threads are counted when it is first used.
os.environ["RAYON_NUM_THREADS"] = "1"
KORNIA: Any = importlib.util.find_spec("kornia_rs") and importlib.import_module("kornia_rs")
CONTESTS = {
    "fast": Contest(
        kp.fast,
        FAST.detect,
        lambda ours, theirs: {point.pt for point in theirs} <= places(ours.xy),
    ),
    "fast_without_nms": Contest(
        partial(kp.fast, nms=False),
        cv2.FastFeatureDetector.create(20, nonmaxSuppression=False).detect,
        lambda ours, theirs: len(ours) == len(theirs),
        kornia=(
            lambda x: KORNIA.features.fast_detect(x, 20),
            # It lists only some of a large image's corners.
            lambda ours, theirs: places(theirs[0]) <= places(ours.xy),
        ),
    ),
    "canny_3": Contest(
        lambda x: kp.canny(x, 50, 150),
        their_canny,
        kornia=(lambda x: KORNIA.imgproc.canny(x[..., None], 50, 150), same_plane),
    ),
    "canny_colour": Contest(lambda x: kp.canny(x, 50, 150), their_canny, prepare=in_colour),
    "canny_stages": Contest(canny_in_stages, their_canny),
    "harris_response": Contest(kp.corner_response, their_harris),
    "harris_stages": Contest(harris_in_stages, their_harris),
    "harris_by_tensor": Contest(partial(harris_in_stages, by_tensor=True), their_harris_by_tensor),
    "harris_list": good_features(kp.harris, harris=True),
    "good_features": good_features(kp.shi_tomasi, harris=False),
    "top_up_tracks": Contest(
        lambda x: kp.shi_tomasi(x[0], max_points=50, min_distance=30, avoid=x[1]),
        lambda x: their_top_up(*x),
        about_as_many,
        partial(with_corners, count=100, distance=30),
    ),
    "orb": Contest(kp.orb, lambda x: ORB.detectAndCompute(x, None), same_descriptors),
    "refine": Contest(
        lambda x: kp.refine(*x),
        lambda x: cv2.cornerSubPix(x[0], x[1].copy(), (5, 5), (-1, -1), REFINE_UNTIL),
        lambda ours, theirs: np.median(np.abs(ours - theirs)) < 0.02,
        partial(with_corners, count=1000, distance=10),
    ),
    "nms_9x9_f32": Contest(
        lambda x: kp.nms(x, 4, ties="all"),
        lambda x: (x, their_peaks(x, 9)),
        lambda ours, theirs: np.array_equal(ours, np.where(theirs[1], theirs[0], 0)),
        kp.corner_response,
    ),
    "peaks_3x3_f32": Contest(
        lambda x: kp.peaks(x, ties="all"),
        lambda x: cv2.findNonZero(their_peaks(x, 3) & (x > 0)),
        lambda ours, theirs: np.array_equal(ours.xy, theirs.reshape(-1, 2)),
        kp.corner_response,
    ),
    "sobel": Contest(kp.sobel, cv2.spatialGradient),
    "sobel_u16": wide_sobel(np.uint16),
    "sobel_f32": wide_sobel(np.float32),
    "threshold": threshold(127, cv2.THRESH_BINARY),
    "threshold_f32": threshold(127, cv2.THRESH_BINARY, np.float32),
    "otsu": threshold("otsu", cv2.THRESH_OTSU),
    "triangle": threshold("triangle", cv2.THRESH_TRIANGLE),
    "threshold_level": Contest(
        kp.threshold_level, lambda x: cv2.threshold(x, 0, 255, cv2.THRESH_OTSU)[0]
    ),
    "to_grey": Contest(
        kp.to_grey,
        lambda x: cv2.cvtColor(x, cv2.COLOR_RGB2GRAY),
        prepare=in_colour,
        kornia=(lambda x: KORNIA.imgproc.gray_from_rgb(x), same_plane),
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


@cache
def tiled_photos(width: int, height: int) -> list[Any]:
    data = os.environ.get("KEENPOINT_TEST_DATA")
    folder = Path(data, "photos") if data else Path(__file__).parents[1] / "samples"
    colours: list[Any] = [cv2.imread(str(path)) for path in sorted(folder.glob("*.png"))]
    greys = [kp.to_grey(colour, color="bgr") for colour in colours]
    tiled = [np.pad(grey, [(0, height), (0, width)], "symmetric") for grey in greys]
    return [image[:height, :width].copy() for image in tiled]


def mean_time(call: Call, images: list[Any]) -> float:
    return statistics.geometric_mean(microseconds(partial(call, image)) for image in images)


def beside_peers(name: str) -> list[str]:
    contest = CONTESTS[name]
    peers = {"cv2": (contest.opencv, contest.agree)}
    if KORNIA and contest.kornia:
        peers["kornia-rs"] = contest.kornia
    row = [name]
    for size in (64, 64), (1920, 1080):
        images = [contest.prepare(image) for image in tiled_photos(*size)]
        for peer, (call, agree) in peers.items():
            if not all(agree(contest.ours(image), call(image)) for image in images):
                raise SystemExit(f"WRONG RESULT: {name}, beside {peer}")
        ours = mean_time(contest.ours, images)
        theirs, fastest = min((mean_time(call, images), peer) for peer, (call, _) in peers.items())
        row += [f"{ours:.1f}", fastest, f"{theirs / ours:.1f}x"]
    return row


def call_costs(label: str, image: Any, wait: Callable[[], object]) -> list[str]:
    """Whole calls on a small image, to set beside the C++ benchmarks' times for the same one."""
    row = [label]
    for name in "threshold", "fast":
        row.append(f"{microseconds(partial(CONTESTS[name].ours, image)):.1f}")
        wait()
    return row


def round_trip() -> list[str]:
    images = tiled_photos(3840, 2160)
    on_cpu = CONTESTS["canny_3"].ours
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
        f"Python, one thread, beside the faster of cv2 {cv2.__version__} and "
        + (f"kornia-rs {KORNIA.__version__}" if KORNIA else "kornia-rs, which is missing"),
        ["operation", "64x64, us", "peer", "ratio", "1080p, us", "peer", "ratio"],
        map(beside_peers, CONTESTS),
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
