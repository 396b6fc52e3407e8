"""What the detectors return."""

from __future__ import annotations

import importlib
import operator
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(slots=True, eq=False, repr=False)
class Keypoints:
    """One image's points, in arrays of the image's kind and on its device.

    Index it with a slice, a mask or indices to get some of them.

    Attributes:
        xy: (N, 2) float32. x runs right and y down, and pixel centres are whole numbers.
        score: (N,) float32.
        found: The candidates that passed `border` and `mask`, however many were kept.
        descriptors: From SuperPoint, (N, 256) float32 of unit length.
        image_size: With descriptors, the image's width and height.
    """

    xy: Any
    score: Any
    found: int
    descriptors: Any = None
    image_size: tuple[int, int] | None = None

    def __len__(self) -> int:
        return len(self.score)

    def __getitem__(self, index: Any) -> Keypoints:
        if hasattr(index, "__index__") and getattr(index, "ndim", 0) == 0:
            row = range(len(self))[operator.index(index)]
            index = slice(row, row + 1)
        descriptors = None if self.descriptors is None else self.descriptors[index]
        return Keypoints(
            self.xy[index], self.score[index], self.found, descriptors, self.image_size
        )

    def __repr__(self) -> str:
        kind = type(self.xy).__module__.partition(".")[0]
        device = getattr(self.xy, "device", "cpu")
        return f"<Keypoints: {len(self)} of {self.found} found, {kind} on {device}>"

    def to_cv2(self, size: float = 7.0) -> list[Any]:
        """The points as `cv2.KeyPoint`s of diameter `size`, with the score as their response."""
        import cv2

        rows = zip(self.xy.tolist(), self.score.tolist(), strict=True)
        return [cv2.KeyPoint(x, y, size, response=score) for (x, y), score in rows]

    def to_lightglue(self) -> dict[str, Any]:
        """One image's entry of LightGlue's input: PyTorch tensors with a batch of 1."""
        if self.descriptors is None:
            raise ValueError("to_lightglue: these points have no descriptors")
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
        descriptors: From SuperPoint, (max_points, 256) float32, with zeros after the last point.
    """

    xy: Any
    score: Any
    size: Any
    found: Any
    descriptors: Any = None
