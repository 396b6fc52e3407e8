"""Times the tool on a folder of JPEGs, beside decoding alone and beside scripts that use cv2."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from tables import print_table

WIDTH, HEIGHT = 1920, 1080
SAMPLES = Path(__file__).parents[1] / "samples"
GOOD_FEATURES = ["shi-tomasi", "--max-points", "1000", "--min-distance", "10"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def make_photos(folder: Path, count: int) -> None:
    """Each photo is tiled to two megapixels, from another corner each time."""
    data = os.environ.get("KEENPOINT_TEST_DATA")
    sources = sorted((Path(data, "photos") if data else SAMPLES).glob("*.png"))
    photos: list[Any] = [cv2.imread(str(path)) for path in sources]
    tiled = [np.pad(photo, [(0, HEIGHT), (0, WIDTH), (0, 0)], "symmetric") for photo in photos]
    folder.mkdir()
    for i in range(count):
        shift = i // len(tiled) % 128
        photo = tiled[i % len(tiled)][shift : shift + HEIGHT, shift : shift + WIDTH]
        cv2.imwrite(str(folder / f"{i:05}.jpg"), photo, [cv2.IMWRITE_JPEG_QUALITY, 90])


def for_each_photo(
    folder: Path, call: Callable[[Path, Any], str], mode: int = cv2.IMREAD_GRAYSCALE
) -> Iterable[str]:
    """As a careful script would: an image to a core, and no colour decoded unless asked for."""
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        yield from pool.map(
            lambda path: call(path, cv2.imread(str(path), mode)),
            sorted(folder.iterdir()),
        )


def cv2_decode(folder: Path, mode: int) -> None:
    list(for_each_photo(folder, lambda path, pixels: "", mode))


def cv2_canny(folder: Path, out: Path, flags: list[int]) -> None:
    def write_edges(path: Path, grey: Any) -> str:
        cv2.imwrite(str(out / f"{path.name}.png"), cv2.Canny(grey, 50, 150), flags)
        return ""

    out.mkdir()
    list(for_each_photo(folder, write_edges))


def cv2_good_features(folder: Path, out: Path) -> None:
    def rows(path: Path, grey: Any) -> str:
        corners = cv2.goodFeaturesToTrack(grey, 1000, 0.01, 10).reshape(-1, 2).astype(int)
        name = path.name
        return "".join(f"{name},{x},{y}\n" for x, y in corners.tolist())

    write_rows(out, for_each_photo(folder, rows))


def cv2_orb(folder: Path, out: Path) -> None:
    def rows(path: Path, grey: Any) -> str:
        orb: Any = cv2.ORB.create(1000)
        points, descriptors = orb.detectAndCompute(grey, None)
        return "".join(
            f"{path.name},{p.pt[0]:g},{p.pt[1]:g},{p.response:g},{p.octave},{p.angle:g},"
            f"{descriptor.tobytes().hex()}\n"
            for p, descriptor in zip(points, descriptors, strict=True)
        )

    write_rows(out, for_each_photo(folder, rows))


def write_rows(out: Path, rows: Iterable[str]) -> None:
    with out.open("w") as file:
        file.writelines(rows)


def cost_of(call: Callable[[], object]) -> Cost:
    def now() -> Cost:
        return Cost(time.perf_counter(), sum(os.times()[:4]))

    start = now()
    call()
    return Cost(*(end - begin for begin, end in zip(start, now(), strict=True)))


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def check_agreement(work: Path) -> None:
    for theirs in sorted((work / "cv2-edges").iterdir())[:16]:
        edges: list[Any] = [cv2.imread(str(p), 0) for p in (theirs, work / "edges" / theirs.name)]
        if not np.array_equal(*edges):
            raise SystemExit(f"WRONG RESULT: the edges of {theirs.name}")
    for *names, share in ("good.csv", "cv2.csv", 0.01), ("orb.csv", "cv2-orb.csv", 0.05):
        ours, peer = ((work / name).read_bytes().count(b"\n") for name in names)
        if abs(ours - peer) > share * peer:
            raise SystemExit(f"WRONG RESULT: {ours} points in {names[0]} beside {peer}")


def print_rates(tool: str, work: Path, count: int, rounds: int) -> None:
    photos = work / "photos"

    def ours(*arguments: str) -> Callable[[Path], object]:
        def run(out: Path) -> None:
            output = [] if arguments == ("check",) else ["-o", str(out)]
            subprocess.run([tool, *arguments, photos, "--quiet", *output], check=True)

        return run

    bilevel = [cv2.IMWRITE_PNG_BILEVEL, 1]
    # A name, the output, the job, and what it is measured against.
    jobs: list[tuple[str, str, Callable[[Path], object], str]] = [
        ("cv2: decode colour", "none", lambda _: cv2_decode(photos, cv2.IMREAD_COLOR), "check"),
        ("cv2: decode grey", "none", lambda _: cv2_decode(photos, cv2.IMREAD_GRAYSCALE), "check"),
        ("check", "none", ours("check"), "check"),
        ("fast, all points, CSV", "fast.csv", ours("fast"), "check"),
        ("fast, all points, hloc", "fast.h5", ours("fast"), "check"),
        ("fast, all points, COLMAP", "fast.db", ours("fast"), "check"),
        ("fast, 1000 points", "best.csv", ours("fast", "--max-points", "1000"), "check"),
        ("harris, 1000 points", "harris.csv", ours("harris", "--max-points", "1000"), "check"),
        ("good features", "good.csv", ours(*GOOD_FEATURES), "check"),
        ("cv2: good features", "cv2.csv", lambda o: cv2_good_features(photos, o), "good features"),
        ("orb", "orb.csv", ours("orb"), "check"),
        ("cv2: ORB", "cv2-orb.csv", lambda out: cv2_orb(photos, out), "orb"),
        ("canny", "edges", ours("canny"), "check"),
        ("cv2: Canny", "cv2-edges", lambda out: cv2_canny(photos, out, []), "canny"),
        ("cv2: Canny, 1-bit PNG", "cv2-bits", lambda o: cv2_canny(photos, o, bilevel), "canny"),
    ]
    costs: dict[str, list[Cost]] = {name: [] for name, *_ in jobs}
    for _ in range(rounds):
        for name, output, job, _ in jobs:
            remove(work / output)
            os.sync()
            costs[name].append(cost_of(partial(job, work / output)))
    check_agreement(work)

    def row(name: str, base: str) -> list[str]:
        (seconds, cpu), (base_seconds, base_cpu) = (np.median(costs[n], 0) for n in (name, base))
        return [
            name,
            f"{count / seconds:.0f}",
            f"{cpu / count * 1e3:.1f}",
            base,
            f"{base_seconds / seconds:.2f}",
            f"{base_cpu / cpu:.2f}",
        ]

    print_table(
        f"{count} JPEGs of {WIDTH}x{HEIGHT}, cv2 {cv2.__version__}, load {os.getloadavg()[0]:.1f}",
        ["job", "images a second", "CPU ms an image", "beside", "rate ratio", "by CPU time"],
        (row(name, base) for name, _, _, base in jobs),
    )


def peak_megabytes(command: list[str | Path]) -> float:
    """Read while it runs, since a child's rusage starts from its parent's size."""
    peak = 0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if found := re.search(r"VmHWM:\s*(\d+)", status):
                peak = int(found[1])
            time.sleep(0.005)
    if process.returncode != 0:
        raise SystemExit(f"FAILED: {command}")
    return peak / 1024


def print_memory(tool: str, work: Path, count: int) -> None:
    many = work / "many"
    for copy in range(10):
        shutil.copytree(work / "photos", many / str(copy), copy_function=os.link)

    def row(output: str, arguments: list[str]) -> list[str]:
        peaks = []
        for folder in many / "0", many:
            peaks.append(peak_megabytes([tool, *arguments, folder, "-q", "-o", work / output]))
            remove(work / output)
        return [f"{arguments[0]} -o {output}", *(f"{peak:.1f}" for peak in peaks)]

    rows = [row(f"out.{ending}", GOOD_FEATURES) for ending in ("csv", "h5", "db")]
    header = ["job", f"{count} files", f"{10 * count} files"]
    print_table("Peak memory, MB", header, [*rows, row("out", ["canny"])])


def print_latency(tool: str, work: Path) -> None:
    def row(*arguments: str | Path) -> list[str]:
        command = [tool, *arguments, SAMPLES / "camera.png", "--quiet", "--overwrite"]
        run = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
        seconds = statistics.median(cost_of(run).seconds for _ in range(21))
        return [str(arguments[0]), f"{seconds * 1e3:.0f}"]

    rows = [row("fast"), row("canny", "-o", work / "one.png")]
    print_table("One PNG of 512x512, from start to exit", ["command", "ms"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--images", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3, help="of which the median counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        print_latency(options.tool, work)
        make_photos(work / "photos", options.images)
        print_rates(options.tool, work, options.images, options.rounds)
        print_memory(options.tool, work, options.images)


if __name__ == "__main__":
    main()
