"""Turns the points that callers pass, where they are not yet an array, into one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from keenpoint._frameworks import framework_of
from keenpoint._points import Keypoints


def unless_of_cv2(points: Sequence[Any]) -> Any:
    """The sequence as it is, or a Keypoints if it holds `cv2.KeyPoint`s."""
    if not points or not all(hasattr(point, "octave") for point in points):
        return points
    angle = np.array([point.angle for point in points], np.float32)
    return Keypoints(
        np.array([point.pt for point in points], np.float32),
        np.array([point.response for point in points], np.float32),
        len(points),
        level=np.array([point.octave for point in points], np.int32),
        angle=np.where(angle < 0, np.nan, angle),
    )


def coordinates_of(points: Any) -> Any:
    """An array of numbers, or None if the points do not make one."""
    if isinstance(points, list | tuple):
        points = unless_of_cv2(points)
    if isinstance(points, Keypoints):
        return points.xy
    try:
        array = np.asarray(points)
    except (TypeError, ValueError, RuntimeError):
        return None
    return array if array.dtype.kind in "iuf" else None


def stack_with_nan(shares: Sequence[Any]) -> Any:
    """(images, N, 2) float32 on the host, from an array of pairs or None for each image."""
    pairs = [_on_host(share).reshape(-1, 2) for share in shares]
    stack = np.full((len(pairs), max(map(len, pairs)), 2), np.nan, np.float32)
    for row, own in zip(stack, pairs, strict=True):
        row[: len(own)] = own
    return stack


def _on_host(array: Any) -> Any:
    framework = framework_of(type(array))
    return np.empty(0) if framework is None else framework.to_numpy(array)
