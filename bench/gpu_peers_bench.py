"""Times the Python package on a CUDA GPU beside PyTorch, Kornia and CV-CUDA, where installed.

Each peer makes its nearest call, on the pixel type that suits it. Kornia's responses use a Gaussian
window, and its Canny the L2 norm. CV-CUDA has no edge or corner operation.
"""

import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from python_bench import microseconds, tiled_photos
from tables import print_table

import keenpoint as kp

Calls = dict[str, Callable[[], Any]]
BATCH = 32


@dataclass
class Frames:
    """A batch of frames, as NHW, NHWC and NHW tensors."""

    grey: Any
    colour: Any
    scores: Any


def ours(frames: Frames) -> Calls:
    grey, scores = frames.grey, frames.scores
    return {
        "threshold": lambda: kp.threshold(grey, 127, layout="NHW"),
        "otsu": lambda: kp.threshold(grey, "otsu", layout="NHW"),
        "to_grey": lambda: kp.to_grey(frames.colour, layout="NHWC"),
        "sobel": lambda: kp.sobel(grey, layout="NHW"),
        "canny_3": lambda: kp.canny(grey, 50, 150, layout="NHW"),
        "harris_response": lambda: kp.corner_response(grey, layout="NHW"),
        "shi_tomasi_response": lambda: kp.corner_response(grey, "shi_tomasi", layout="NHW"),
        "nms_3x3_f32": lambda: kp.nms(scores, 1, layout="NHW"),
        "nms_9x9_f32": lambda: kp.nms(scores, 4, layout="NHW"),
    }


def pytorch_calls(torch: Any, frames: Frames) -> Calls:
    functional = torch.nn.functional
    halves = frames.grey[:, None].half()
    across = torch.tensor([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]).to(halves)
    taps = torch.stack([across, across.T])[:, None]
    scores = frames.scores[:, None]

    def nms(radius: int) -> Any:
        best = functional.max_pool2d(scores, 2 * radius + 1, 1, radius)
        return torch.where(scores == best, scores, 0)

    return {
        "threshold": lambda: frames.grey > 127,
        "sobel": lambda: functional.conv2d(halves, taps, padding=1),
        "nms_3x3_f32": partial(nms, 1),
        "nms_9x9_f32": partial(nms, 4),
    }


def kornia_calls(kornia: Any, frames: Frames) -> Calls:
    grey = frames.grey[:, None] / 255
    planes = frames.colour.permute(0, 3, 1, 2).contiguous() / 255
    scores = frames.scores[:, None]
    return {
        "to_grey": lambda: kornia.color.rgb_to_grayscale(planes),
        "sobel": lambda: kornia.filters.spatial_gradient(grey, normalized=False),
        "canny_3": lambda: kornia.filters.canny(grey, 50 / 255, 150 / 255, kernel_size=1),
        "harris_response": lambda: kornia.feature.harris_response(grey),
        "shi_tomasi_response": lambda: kornia.feature.gftt_response(grey),
        "nms_3x3_f32": lambda: kornia.geometry.nms2d(scores, (3, 3)),
        "nms_9x9_f32": lambda: kornia.geometry.nms2d(scores, (9, 9)),
    }


def cvcuda_calls(cvcuda: Any, frames: Frames) -> Calls:
    grey = cvcuda.as_tensor(frames.grey[..., None], "NHWC")
    colour = cvcuda.as_tensor(frames.colour, "NHWC")
    each = frames.grey.new_ones(len(frames.grey)).double()
    level, white = (cvcuda.as_tensor(each * value, "N") for value in (127, 255))
    kind = cvcuda.ThresholdType
    return {
        "threshold": lambda: cvcuda.threshold(grey, level, white, kind.BINARY),
        "otsu": lambda: cvcuda.threshold(grey, level, white, int(kind.BINARY) | int(kind.OTSU)),
        "to_grey": lambda: cvcuda.cvtcolor(colour, cvcuda.ColorConversion.RGB2GRAY),
    }


PEERS = {"torch": pytorch_calls, "kornia": kornia_calls, "cvcuda": cvcuda_calls}


def make_frames(torch: Any, count: int, device: str) -> Frames:
    photos = tiled_photos(1920, 1080)
    stacked = np.stack([np.roll(photos[i % len(photos)], 7 * i, 1) for i in range(count)])
    grey = torch.tensor(stacked, device=device)
    colour = torch.stack([grey, 255 - grey, grey // 2], -1)
    return Frames(grey, colour, kp.corner_response(grey, layout="NHW"))


def check(torch: Any) -> None:
    on_gpu, on_cpu = (ours(make_frames(torch, 2, device)) for device in ("cuda", "cpu"))
    for name in on_gpu:
        if not all(map(torch.equal, (part.cpu() for part in on_gpu[name]()), on_cpu[name]())):
            raise SystemExit(f"WRONG RESULT: {name}")


def main() -> None:
    if "cuda:0" not in kp.devices() or not importlib.util.find_spec("torch"):
        print("The GPU peers need a CUDA GPU and PyTorch.")
        return
    peers = {
        name: importlib.import_module(name) for name in PEERS if importlib.util.find_spec(name)
    }
    torch = peers["torch"]
    check(torch)

    def figure(call: Callable[[], Any] | None, count: int) -> str:
        if call is None:
            return ""
        return f"{microseconds(lambda: (call(), torch.cuda.synchronize())) / count:.1f}"

    versions = [f"{name} {peer.__version__}" for name, peer in peers.items()]
    for count in 1, BATCH:
        frames = make_frames(torch, count, "cuda")
        sides = [ours(frames), *(PEERS[name](peer, frames) for name, peer in peers.items())]
        print_table(
            f"{torch.cuda.get_device_name()}: wall microseconds a 1080p frame, {count} at a time",
            ["operation", "Keenpoint", *versions],
            ([name, *(figure(side.get(name), count) for side in sides)] for name in sides[0]),
        )


if __name__ == "__main__":
    main()
