"""Fast edges, corners and learned keypoints, with the same answer on every device.

Every call takes NumPy, PyTorch, CuPy and JAX arrays where they live, and gives back the same kind.
These keywords are common to all:

layout
    The order of the axes: "HW", "HWC", "CHW", "NHW", "NHWC" or "NCHW". Without it an array is
    (H, W), or (H, W, C) with 1, 3 or 4 channels. A list of images is a batch too.
device
    Where the work runs, such as "cpu" or "cuda:0". By default that is where the image lives. On a
    GPU it is queued on the current stream of the image's library.
context
    A `Context` to run on, in place of this thread's own.
out
    For calls that make an image: the array to write it to.
"""

from keenpoint._core import (
    Context,
    DeviceError,
    __version__,
    canny,
    corner_response,
    describe_orb,
    devices,
    edge_classes,
    fast,
    gradient,
    harris,
    hysteresis,
    nms,
    orb,
    peaks,
    refine,
    response_from_gradients,
    response_from_tensor,
    set_num_threads,
    shi_tomasi,
    sobel,
    structure_tensor,
    superpoint_decode,
    threshold,
    threshold_level,
    to_grey,
)
from keenpoint._points import Keypoints, PaddedKeypoints
from keenpoint._superpoint import SuperPoint
from keenpoint._weights import convert_weights

__all__ = [
    "Context",
    "DeviceError",
    "Keypoints",
    "PaddedKeypoints",
    "SuperPoint",
    "__version__",
    "canny",
    "convert_weights",
    "corner_response",
    "describe_orb",
    "devices",
    "edge_classes",
    "fast",
    "gradient",
    "harris",
    "hysteresis",
    "nms",
    "orb",
    "peaks",
    "refine",
    "response_from_gradients",
    "response_from_tensor",
    "set_num_threads",
    "shi_tomasi",
    "sobel",
    "structure_tensor",
    "superpoint_decode",
    "threshold",
    "threshold_level",
    "to_grey",
]
