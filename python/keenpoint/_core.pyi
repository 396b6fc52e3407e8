from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, overload

from typing_extensions import Unpack

from keenpoint._points import Keypoints, PaddedKeypoints

__version__: str
_IMAGE_ENDINGS: list[str]
_MAX_WEIGHT_BYTES: int

class _DLPack(Protocol):
    def __dlpack__(self) -> Any: ...

class _Picture(Protocol):
    def getbands(self) -> tuple[str, ...]: ...

_Image: TypeAlias = _DLPack | _Picture
_Images: TypeAlias = list[Any] | tuple[Any, ...]
_Single: TypeAlias = Literal["HW", "HWC", "CHW"]
_Batched: TypeAlias = Literal["NHW", "NHWC", "NCHW"]
_Color: TypeAlias = Literal["rgb", "bgr"]
_Ties: TypeAlias = Literal["last", "strict", "all"]
_Sampling: TypeAlias = Literal["legacy", "centred"]
_Method: TypeAlias = Literal["otsu", "triangle"]
_Corner: TypeAlias = Literal["harris", "shi_tomasi"]
_Points: TypeAlias = Keypoints | _DLPack | Sequence[Any]
_Values: TypeAlias = float | Sequence[float] | _DLPack

class DeviceError(RuntimeError): ...

class Context:
    def __init__(self, device: str | None = None, *, threads: int = 0) -> None: ...

def devices() -> list[str]: ...
def set_num_threads(threads: int) -> None: ...
def _allocate(shape: tuple[int, ...], dtype: str, like: Any, zeroed: bool) -> Any: ...

class _Where(TypedDict, total=False):
    device: object
    context: Context | None

class _Map(_Where, total=False):
    layout: _Single | _Batched | None
    out: Any

class _Choice(_Where, total=False):
    ties: _Ties
    min_distance: float
    mask: _Image | _Images | None
    border: int | None
    avoid: _Points | None
    cell: int | None
    per_cell: int | None
    fallback_threshold: float | None

class _Selection(_Choice, total=False):
    max_points: int | None

class _Pyramid(TypedDict, total=False):
    levels: int
    scale: float
    color: _Color

class _Grey(_Map, total=False):
    color: _Color

class _Threshold(_Map, total=False):
    mode: Literal["binary", "binary_inv", "trunc", "to_zero", "to_zero_inv"]

class _Sobel(_Grey, total=False):
    size: int
    border: Literal["reflect101", "reflect", "replicate", "constant"]

class _Canny(_Map, total=False):
    size: int
    norm: Literal["l1", "l2"]

class _Response(_Grey, total=False):
    block: int
    size: int
    k: float
    threshold: float | None

class _Tensor(_Map, total=False):
    block: int

class _TensorResponse(_Tensor, total=False):
    k: float
    scale: float
    threshold: float | None

class _Nms(_Map, total=False):
    ties: _Ties
    rounds: int

class _Fast(_Selection, _Pyramid, total=False):
    nms: bool

class _Orb(_Choice, _Pyramid, total=False):
    threshold: float

class _Refine(_Where, total=False):
    radius: int
    color: _Color
    layout: _Single | _Batched | None

class _Describe(_Where, total=False):
    levels: int | None
    scale: float | None
    color: _Color

class _ShiTomasi(_Selection, _Pyramid, total=False):
    block: int
    size: int
    quality: float
    threshold: float | None

class _Harris(_ShiTomasi, total=False):
    k: float

class _Peaks(_Selection, total=False):
    threshold: float
    rounds: int

class _Decode(_Peaks, total=False):
    radius: int
    scores_out: Any
    suppressed_out: Any

class _SuperPoint(_Decode, total=False):
    sampling: _Sampling
    max_side: int | None
    color: _Color

class _Weights:
    def __init__(self, file: bytes, /) -> None: ...
    @property
    def sampling(self) -> _Sampling: ...
    def detect(self, image: Any, **options: Any) -> Any: ...

@overload
def to_grey(image: _Images, **options: Unpack[_Grey]) -> list[Any]: ...
@overload
def to_grey(image: _Image, **options: Unpack[_Grey]) -> Any: ...
@overload
def threshold(
    image: _Images,
    level: _Values | _Method,
    max_value: _Values | None = None,
    **options: Unpack[_Threshold],
) -> list[Any]: ...
@overload
def threshold(
    image: _Image,
    level: _Values | _Method,
    max_value: _Values | None = None,
    **options: Unpack[_Threshold],
) -> Any: ...
@overload
def sobel(image: _Images, **options: Unpack[_Sobel]) -> list[tuple[Any, Any]]: ...
@overload
def sobel(image: _Image, **options: Unpack[_Sobel]) -> tuple[Any, Any]: ...
@overload
def canny(image: _Images, low: float, high: float, **options: Unpack[_Canny]) -> list[Any]: ...
@overload
def canny(image: _Image, low: float, high: float, **options: Unpack[_Canny]) -> Any: ...
@overload
def corner_response(
    image: _Images, method: _Corner = "harris", **options: Unpack[_Response]
) -> list[Any]: ...
@overload
def corner_response(
    image: _Image, method: _Corner = "harris", **options: Unpack[_Response]
) -> Any: ...
@overload
def gradient(image: _Images, **options: Unpack[_Canny]) -> list[tuple[Any, Any]]: ...
@overload
def gradient(image: _Image, **options: Unpack[_Canny]) -> tuple[Any, Any]: ...
@overload
def edge_classes(
    magnitude: _Images, sector: _Images, low: float, high: float, **options: Unpack[_Map]
) -> list[Any]: ...
@overload
def edge_classes(
    magnitude: _Image, sector: _Image, low: float, high: float, **options: Unpack[_Map]
) -> Any: ...
@overload
def hysteresis(classes: _Images, **options: Unpack[_Map]) -> list[Any]: ...
@overload
def hysteresis(classes: _Image, **options: Unpack[_Map]) -> Any: ...
@overload
def structure_tensor(
    gx: _Images, gy: _Images, **options: Unpack[_Tensor]
) -> list[tuple[Any, Any, Any]]: ...
@overload
def structure_tensor(
    gx: _Image, gy: _Image, **options: Unpack[_Tensor]
) -> tuple[Any, Any, Any]: ...
@overload
def response_from_tensor(
    xx: _Images,
    xy: _Images,
    yy: _Images,
    method: _Corner = "harris",
    **options: Unpack[_TensorResponse],
) -> list[Any]: ...
@overload
def response_from_tensor(
    xx: _Image,
    xy: _Image,
    yy: _Image,
    method: _Corner = "harris",
    **options: Unpack[_TensorResponse],
) -> Any: ...
@overload
def response_from_gradients(
    gx: _Images, gy: _Images, method: _Corner = "harris", **options: Unpack[_TensorResponse]
) -> list[Any]: ...
@overload
def response_from_gradients(
    gx: _Image, gy: _Image, method: _Corner = "harris", **options: Unpack[_TensorResponse]
) -> Any: ...
@overload
def nms(scores: _Images, radius: int = 1, **options: Unpack[_Nms]) -> list[Any]: ...
@overload
def nms(scores: _Image, radius: int = 1, **options: Unpack[_Nms]) -> Any: ...
@overload
def threshold_level(
    image: _Images,
    method: _Method = "otsu",
    *,
    layout: _Single | None = None,
    **options: Unpack[_Where],
) -> list[float]: ...
@overload
def threshold_level(
    image: _Image,
    method: _Method = "otsu",
    *,
    layout: _Single | None = None,
    **options: Unpack[_Where],
) -> float: ...
@overload
def threshold_level(
    image: _Image, method: _Method = "otsu", *, layout: _Batched, **options: Unpack[_Where]
) -> Any: ...
@overload
def fast(
    image: _Image,
    threshold: float = 20,
    *,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_Fast],
) -> Keypoints: ...
@overload
def fast(
    image: _Image,
    threshold: float = 20,
    *,
    layout: _Batched,
    padded: Literal[False] = False,
    **options: Unpack[_Fast],
) -> list[Keypoints]: ...
@overload
def fast(
    image: _Image,
    threshold: float = 20,
    *,
    layout: _Single | _Batched | None = None,
    padded: Literal[True],
    **options: Unpack[_Fast],
) -> PaddedKeypoints: ...
@overload
def fast(
    image: _Images,
    threshold: float = 20,
    *,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_Fast],
) -> list[Keypoints]: ...
@overload
def fast(
    image: _Images,
    threshold: float = 20,
    *,
    layout: _Single | None = None,
    padded: Literal[True],
    **options: Unpack[_Fast],
) -> list[PaddedKeypoints]: ...
@overload
def harris(
    image: _Image,
    *,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_Harris],
) -> Keypoints: ...
@overload
def harris(
    image: _Image, *, layout: _Batched, padded: Literal[False] = False, **options: Unpack[_Harris]
) -> list[Keypoints]: ...
@overload
def harris(
    image: _Image,
    *,
    layout: _Single | _Batched | None = None,
    padded: Literal[True],
    **options: Unpack[_Harris],
) -> PaddedKeypoints: ...
@overload
def harris(
    image: _Images,
    *,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_Harris],
) -> list[Keypoints]: ...
@overload
def harris(
    image: _Images,
    *,
    layout: _Single | None = None,
    padded: Literal[True],
    **options: Unpack[_Harris],
) -> list[PaddedKeypoints]: ...
@overload
def shi_tomasi(
    image: _Image,
    *,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_ShiTomasi],
) -> Keypoints: ...
@overload
def shi_tomasi(
    image: _Image,
    *,
    layout: _Batched,
    padded: Literal[False] = False,
    **options: Unpack[_ShiTomasi],
) -> list[Keypoints]: ...
@overload
def shi_tomasi(
    image: _Image,
    *,
    layout: _Single | _Batched | None = None,
    padded: Literal[True],
    **options: Unpack[_ShiTomasi],
) -> PaddedKeypoints: ...
@overload
def shi_tomasi(
    image: _Images,
    *,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_ShiTomasi],
) -> list[Keypoints]: ...
@overload
def shi_tomasi(
    image: _Images,
    *,
    layout: _Single | None = None,
    padded: Literal[True],
    **options: Unpack[_ShiTomasi],
) -> list[PaddedKeypoints]: ...
@overload
def peaks(
    scores: _Image,
    radius: int = 1,
    *,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_Peaks],
) -> Keypoints: ...
@overload
def peaks(
    scores: _Image,
    radius: int = 1,
    *,
    layout: _Batched,
    padded: Literal[False] = False,
    **options: Unpack[_Peaks],
) -> list[Keypoints]: ...
@overload
def peaks(
    scores: _Image,
    radius: int = 1,
    *,
    layout: _Single | _Batched | None = None,
    padded: Literal[True],
    **options: Unpack[_Peaks],
) -> PaddedKeypoints: ...
@overload
def peaks(
    scores: _Images,
    radius: int = 1,
    *,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_Peaks],
) -> list[Keypoints]: ...
@overload
def peaks(
    scores: _Images,
    radius: int = 1,
    *,
    layout: _Single | None = None,
    padded: Literal[True],
    **options: Unpack[_Peaks],
) -> list[PaddedKeypoints]: ...
@overload
def superpoint_decode(
    logits: _Image,
    descriptors: _Image,
    *,
    sampling: _Sampling,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_Decode],
) -> Keypoints: ...
@overload
def superpoint_decode(
    logits: _Image,
    descriptors: _Image,
    *,
    sampling: _Sampling,
    layout: _Batched,
    padded: Literal[False] = False,
    **options: Unpack[_Decode],
) -> list[Keypoints]: ...
@overload
def superpoint_decode(
    logits: _Image,
    descriptors: _Image,
    *,
    sampling: _Sampling,
    layout: _Single | _Batched | None = None,
    padded: Literal[True],
    **options: Unpack[_Decode],
) -> PaddedKeypoints: ...
@overload
def superpoint_decode(
    logits: _Images,
    descriptors: _Images,
    *,
    sampling: _Sampling,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_Decode],
) -> list[Keypoints]: ...
@overload
def superpoint_decode(
    logits: _Images,
    descriptors: _Images,
    *,
    sampling: _Sampling,
    layout: _Single | None = None,
    padded: Literal[True],
    **options: Unpack[_Decode],
) -> list[PaddedKeypoints]: ...
@overload
def orb(
    image: _Image,
    max_points: int | None = 1000,
    *,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_Orb],
) -> Keypoints: ...
@overload
def orb(
    image: _Image,
    max_points: int | None = 1000,
    *,
    layout: _Batched,
    padded: Literal[False] = False,
    **options: Unpack[_Orb],
) -> list[Keypoints]: ...
@overload
def orb(
    image: _Image,
    max_points: int | None = 1000,
    *,
    layout: _Single | _Batched | None = None,
    padded: Literal[True],
    **options: Unpack[_Orb],
) -> PaddedKeypoints: ...
@overload
def orb(
    image: _Images,
    max_points: int | None = 1000,
    *,
    layout: _Single | None = None,
    padded: Literal[False] = False,
    **options: Unpack[_Orb],
) -> list[Keypoints]: ...
@overload
def orb(
    image: _Images,
    max_points: int | None = 1000,
    *,
    layout: _Single | None = None,
    padded: Literal[True],
    **options: Unpack[_Orb],
) -> list[PaddedKeypoints]: ...
@overload
def describe_orb(
    image: _Image,
    keypoints: _Points,
    *,
    layout: _Single | None = None,
    **options: Unpack[_Describe],
) -> Keypoints: ...
@overload
def describe_orb(
    image: _Image, keypoints: _Points, *, layout: _Batched, **options: Unpack[_Describe]
) -> list[Keypoints]: ...
@overload
def describe_orb(
    image: _Images,
    keypoints: _Points,
    *,
    layout: _Single | None = None,
    **options: Unpack[_Describe],
) -> list[Keypoints]: ...
@overload
def refine(image: _Images, xy: _Points, **options: Unpack[_Refine]) -> list[Any]: ...
@overload
def refine(image: _Image, xy: _Points, **options: Unpack[_Refine]) -> Any: ...
