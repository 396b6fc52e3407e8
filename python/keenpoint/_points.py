"""What the detectors return."""

from __future__ import annotations

import importlib
import operator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from keenpoint._core import refine

_ARRAYS = ("xy", "score", "descriptors", "level", "angle")
_DEFAULT_SCALE = 1.2
_PLAIN_SIZE = 7.0  # What OpenCV's FAST and ORB give as a point's diameter.
_ORB_SIZE = 31.0


@dataclass(slots=True, eq=False, repr=False)
class Keypoints:
    """One image's points, in arrays of the image's kind and on its device.

    Index it with a slice, a mask or indices to get some of them.

    Attributes:
        xy: (N, 2) float32. x runs right and y down, and pixel centres are whole numbers.
        score: (N,) float32.
        found: The candidates that passed `border`, `mask` and `avoid`, however many were kept.
        descriptors: From SuperPoint, (N, 256) float32 of unit length. From ORB, (N, 32) uint8.
        image_size: With descriptors, the image's width and height.
        level: From a pyramid, (N,) int32: the level on which each point was found.
        angle: From ORB, (N,) float32: degrees from 0 up to 360, growing from x towards y.
        pyramid: With `level`, the detector's `levels` and `scale`.
    """

    xy: Any
    score: Any
    found: int
    descriptors: Any = None
    image_size: tuple[int, int] | None = None
    level: Any = None
    angle: Any = None
    pyramid: tuple[int, float] | None = None

    def __len__(self) -> int:
        return len(self.score)

    def __getitem__(self, index: Any) -> Keypoints:
        if hasattr(index, "__index__") and getattr(index, "ndim", 0) == 0:
            row = range(len(self))[operator.index(index)]
            index = slice(row, row + 1)
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        return replace(self, **{name: a[index] for name, a in arrays.items() if a is not None})

    def __repr__(self) -> str:
        kind = type(self.xy).__module__.partition(".")[0]
        device = getattr(self.xy, "device", "cpu")
        return f"<Keypoints: {len(self)} of {self.found} found, {kind} on {device}>"

    def refined(self, image: Any, **options: Any) -> Keypoints:
        """The same points with the sub-pixel `xy` that `refine` gives for these options."""
        return replace(self, xy=refine(image, self.xy, **options))

    def to_cv2(self, size: float | None = None) -> list[Any]:
        """The points as `cv2.KeyPoint`s, with the score as response and the level as octave.

        `size` is the diameter on level 0: by default 31 for points with an angle, and else 7.
        """
        import cv2

        if size is None:
            size = _PLAIN_SIZE if self.angle is None else _ORB_SIZE
        scale = self.pyramid[1] if self.pyramid else _DEFAULT_SCALE
        levels = [0] * len(self) if self.level is None else self.level.tolist()
        angles = [-1] * len(self) if self.angle is None else self.angle.tolist()
        rows = zip(self.xy.tolist(), angles, self.score.tolist(), levels, strict=True)
        return [
            cv2.KeyPoint(x, y, size * scale**level, angle, score, level)
            for (x, y), angle, score, level in rows
        ]

    def to_lightglue(self) -> dict[str, Any]:
        """One image's entry of LightGlue's input: PyTorch tensors with a batch of 1."""
        if self.descriptors is None or self.angle is not None:
            raise ValueError("to_lightglue: these points have no descriptors of SuperPoint's")
        torch = importlib.import_module("torch")
        arrays = {
            "keypoints": self.xy,
            "keypoint_scores": self.score,
            "descriptors": self.descriptors,
        }
        entry = {name: torch.from_dlpack(array)[None] for name, array in arrays.items()}
        return {**entry, "image_size": entry["keypoints"].new_tensor([self.image_size])}


class PaddedKeypoints(NamedTuple):
    """Points in arrays of a fixed size, which a GPU fills without waiting for the host.

    For a batch, each array has one more axis in front.

    Attributes:
        xy: (max_points, 2) float32, with zeros after the last point.
        score: (max_points,) float32, likewise.
        size: int32. The number of points.
        found: int32. As in `Keypoints`.
        descriptors, level, angle: As in `Keypoints`, and padded like `xy`.
    """

    xy: Any
    score: Any
    size: Any
    found: Any
    descriptors: Any = None
    level: Any = None
    angle: Any = None
