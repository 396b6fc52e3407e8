"""How each array library lends its memory, names its stream and makes an array.

A library is imported only once one of its arrays has been passed in, and so is already loaded.
"""

from __future__ import annotations

import sys
from typing import Any

_LEGACY_STREAM = 0


class Framework:
    """Any library that speaks DLPack, such as JAX.

    Its stream is unknown, so work runs on the legacy default stream and each call waits for it.
    """

    # Whether `make` gives the library's own arrays, which are writable and ordered by its stream.
    is_native = False
    # Whether the module reads and makes the arrays through NumPy's C interface.
    is_numpy = False

    def lend(self, array: Any) -> Any:
        """A DLPack capsule for the array's memory, and the stream that orders it."""
        return array.__dlpack__(), _LEGACY_STREAM

    def make(self, shape: tuple[int, ...], dtype: str, like: Any, zeroed: bool) -> tuple[Any, int]:
        """A writable array without gaps on the device of `like`, and its address or else 0."""
        from keenpoint._core import _allocate

        return _allocate(shape, dtype, like, zeroed), 0

    def finish(self, array: Any, like: Any) -> Any:
        """Turns an array from `make`, once it has been written, into one of this library's."""
        if hasattr(like, "__array_namespace__"):
            return like.__array_namespace__().from_dlpack(array)
        return array

    def pack(self, array: Any, dtype: str) -> Any:
        """A copy of the array without gaps, of this type and on its device."""
        if hasattr(array, "__array_namespace__"):
            space = array.__array_namespace__()
            return space.astype(array, getattr(space, dtype))
        return self.to_numpy(array).astype(dtype, order="C")

    def to_numpy(self, array: Any) -> Any:
        import numpy

        return numpy.asarray(array) if hasattr(array, "__array__") else numpy.from_dlpack(array)


class NumPy(Framework):
    is_native = True
    is_numpy = True

    def __init__(self) -> None:
        import numpy

        self._numpy = numpy

    def pack(self, array: Any, dtype: str) -> Any:
        return self._numpy.array(array, dtype, order="C")


class Pillow(NumPy):
    def lend(self, array: Any) -> Any:
        """A NumPy array, in place of a capsule and a stream."""
        # The numbers in other modes, such as a palette's indices, are not brightness or RGB.
        if array.mode in ("1", "LA", "La"):
            array = array.convert("L")
        elif array.mode not in ("L", "RGB", "RGBA", "I", "F") and not array.mode.startswith("I;"):
            array = array.convert("RGB")
        pixels = self._numpy.asarray(array)
        return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


class PyTorch(Framework):
    is_native = True

    def __init__(self) -> None:
        self._torch = sys.modules["torch"]
        self._to_dlpack = self._torch.utils.dlpack.to_dlpack

    def lend(self, array: Any) -> tuple[object, int]:
        if array.is_neg():
            raise ValueError("the tensor is lazily negated; allowed: its resolve_neg()")
        # What torch.cuda.current_stream() wraps, which takes several microseconds more.
        stream = (
            self._torch._C._cuda_getCurrentRawStream(array.get_device())
            if array.is_cuda
            else _LEGACY_STREAM
        )
        return self._to_dlpack(array), stream

    def make(self, shape: tuple[int, ...], dtype: str, like: Any, zeroed: bool) -> tuple[Any, int]:
        # Sizes as separate arguments are parsed a microsecond faster than a tuple.
        make = self._torch.zeros if zeroed else self._torch.empty
        made = make(*shape, dtype=getattr(self._torch, dtype), device=like.device)
        return made, made.data_ptr()

    def pack(self, array: Any, dtype: str) -> Any:
        return self.make(array.shape, dtype, array, False)[0].copy_(array.detach())

    def to_numpy(self, array: Any) -> Any:
        return array.numpy(force=True)


class CuPy(Framework):
    is_native = True

    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]

    def lend(self, array: Any) -> tuple[object, int]:
        # -1 asks for no synchronisation, since the work goes on CuPy's own stream.
        return array.__dlpack__(stream=-1), self._cupy.cuda.get_current_stream(array.device.id).ptr

    def make(self, shape: tuple[int, ...], dtype: str, like: Any, zeroed: bool) -> tuple[Any, int]:
        with like.device:
            made = (self._cupy.zeros if zeroed else self._cupy.ndarray)(shape, dtype)
        return made, made.data.ptr

    def pack(self, array: Any, dtype: str) -> Any:
        with array.device:
            return array.astype(dtype, order="C")

    def to_numpy(self, array: Any) -> Any:
        return array.get()


_KNOWN = (
    ("numpy", "ndarray", NumPy),
    ("torch", "Tensor", PyTorch),
    ("cupy", "ndarray", CuPy),
    ("PIL.Image", "Image", Pillow),
)


def framework_of(kind: type) -> Framework | None:
    """The framework of arrays of this type, or None if they are not arrays."""
    for module, name, framework in _KNOWN:
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return framework()
    return Framework() if hasattr(kind, "__dlpack__") else None
