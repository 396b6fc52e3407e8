"""The SuperPoint detector."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Literal, overload

from keenpoint._core import _Weights
from keenpoint._weights import PRETRAINED_URL, Weights, pretrained_path, read_weights

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from keenpoint._core import _Batched, _Image, _Images, _Sampling, _Single, _SuperPoint
    from keenpoint._points import Keypoints, PaddedKeypoints


class SuperPoint:
    """Learned keypoints with descriptors. Threads may share one, and it can be pickled.

    Args:
        weights: The path of a safetensors or .pth file, a safetensors file's bytes, or a state
            dict, with the tensor names of Magic Leap, Hugging Face or rpautrat.
        sampling: "legacy" or "centred". By default, what the matchers for these weights expect.
        device: Where calls run unless they say otherwise. By default, where the image lives.
    """

    def __init__(
        self, weights: Weights, *, sampling: _Sampling | None = None, device: object = None
    ) -> None:
        self._file = read_weights(weights)
        self._weights = _Weights(self._file)
        self.sampling = self._weights.sampling if sampling is None else sampling
        self.device = device

    @classmethod
    def pretrained(
        cls,
        *,
        sampling: _Sampling | None = None,
        device: object = None,
        cache: str | os.PathLike[str] | None = None,
        url: str = PRETRAINED_URL,
    ) -> SuperPoint:
        """With Rémi Pautrat's and Paul-Edouard Sarlin's weights, which are under the MIT licence.

        The first call needs PyTorch. It downloads them from `url`, checks their hash, and keeps
        them as a safetensors file in `cache`, by default ~/.cache/keenpoint.
        """
        return cls(pretrained_path(cache, url), sampling=sampling, device=device)

    def __getstate__(self) -> tuple[bytes, _Sampling, object]:
        return self._file, self.sampling, self.device

    def __setstate__(self, state: tuple[bytes, _Sampling, object]) -> None:
        self._file, self.sampling, self.device = state
        self._weights = _Weights(self._file)

    @overload
    def __call__(
        self,
        image: _Image,
        *,
        layout: _Single | None = None,
        padded: Literal[False] = False,
        **options: Unpack[_SuperPoint],
    ) -> Keypoints: ...
    @overload
    def __call__(
        self,
        image: _Image,
        *,
        layout: _Batched,
        padded: Literal[False] = False,
        **options: Unpack[_SuperPoint],
    ) -> list[Keypoints]: ...
    @overload
    def __call__(
        self,
        image: _Image,
        *,
        layout: _Single | _Batched | None = None,
        padded: Literal[True],
        **options: Unpack[_SuperPoint],
    ) -> PaddedKeypoints: ...
    @overload
    def __call__(
        self,
        image: _Images,
        *,
        layout: _Single | None = None,
        padded: Literal[False] = False,
        **options: Unpack[_SuperPoint],
    ) -> list[Keypoints]: ...
    @overload
    def __call__(
        self,
        image: _Images,
        *,
        layout: _Single | None = None,
        padded: Literal[True],
        **options: Unpack[_SuperPoint],
    ) -> list[PaddedKeypoints]: ...
    def __call__(self, image: Any, **options: Any) -> Any:
        """Finds the points of a grey or colour image: uint8, uint16, or floats from 0 to 1.

        It takes the keywords of `superpoint_decode`, and `color` and `max_side`. An image with a
        side above `max_side` is shrunk first, and its points are given in the original's pixels.
        """
        options.setdefault("sampling", self.sampling)
        options.setdefault("device", self.device)
        return self._weights.detect(image, **options)
