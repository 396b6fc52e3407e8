"""SuperPoint's weights from files, state dicts and the published checkpoint, as safetensors."""

from __future__ import annotations

import hashlib
import importlib
import io
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from keenpoint._core import _MAX_WEIGHT_BYTES, _Weights

Weights: TypeAlias = str | os.PathLike[str] | bytes | Mapping[str, Any]

PRETRAINED_URL = (
    "https://raw.githubusercontent.com/rpautrat/SuperPoint/"
    "1411bbd68c50163555d39c1b26e9e046ebd48f27/weights/superpoint_v6_from_tf.pth"
)
PRETRAINED_SHA256 = "cd5d19a5061848e248c17728878ea166b66512076d43c77dbcf27f4a88a56084"


def read_weights(weights: Weights) -> bytes:
    if isinstance(weights, bytes):
        return weights
    if isinstance(weights, Mapping):
        return _from_state_dict(weights)
    path = Path(weights)
    with path.open("rb") as file:
        content = _read_bounded(file, path)
    return _from_checkpoint(content, path) if path.suffix.lower() in (".pth", ".pt") else content


def convert_weights(weights: Weights, path: str | os.PathLike[str]) -> None:
    """Writes a .pth file or a state dict to a new safetensors file, for C++ and the tool."""
    content = read_weights(weights)
    _Weights(content)
    if os.path.lexists(path):
        raise FileExistsError(f"convert_weights: {path} exists")
    _write_whole(Path(path), content)


def pretrained_path(cache: str | os.PathLike[str] | None, url: str) -> Path:
    """The cached safetensors file of the published checkpoint, which is fetched if need be."""
    if cache is None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "keenpoint")
    path = Path(cache, f"superpoint-{PRETRAINED_SHA256[:16]}.safetensors")
    digest = path.with_suffix(".sha256")
    with suppress(FileNotFoundError):
        if _sha256(path.read_bytes()).encode() == digest.read_bytes():
            return path

    _torch()
    content = _download(url)
    if _sha256(content) != PRETRAINED_SHA256:
        raise OSError(f"SuperPoint: {url} has SHA-256 {_sha256(content)}, not {PRETRAINED_SHA256}")
    content = _from_checkpoint(content, url)
    path.parent.mkdir(parents=True, exist_ok=True)
    _write_whole(path, content)
    _write_whole(digest, _sha256(content).encode())
    return path


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _download(url: str) -> bytes:
    # They are slow to import, and needed once.
    import http.client
    import urllib.request

    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            return _read_bounded(response, url)
    except (OSError, http.client.HTTPException) as error:
        raise OSError(f"SuperPoint: cannot download {url}: {error}") from error


def _read_bounded(file: Any, name: object) -> bytes:
    content: bytes = file.read(_MAX_WEIGHT_BYTES + 1)
    if len(content) > _MAX_WEIGHT_BYTES:
        raise ValueError(f"SuperPoint: {name} has over {_MAX_WEIGHT_BYTES} bytes")
    return content


def _write_whole(path: Path, content: bytes) -> None:
    part = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        part.write_bytes(content)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def _torch() -> Any:
    try:
        return importlib.import_module("torch")
    except ImportError as error:
        raise ImportError(
            "SuperPoint: reading a .pth file needs PyTorch: pip install torch"
        ) from error


def _from_checkpoint(content: bytes, name: object) -> bytes:
    torch = _torch()
    # Before 2.6 a file could run code even under weights_only.
    if torch.__version__ < "2.6":
        raise ImportError(
            f"SuperPoint: reading a .pth file needs PyTorch 2.6, not {torch.__version__}"
        )
    try:
        state = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
    except Exception as error:
        # PyTorch's own message advises loading it unsafely.
        cause = "is cut short, is no PyTorch checkpoint, or holds more than tensors"
        if "not in the zipfile format" in str(error) and content.startswith(b"\x80"):
            cause = (
                f"is in the format from before PyTorch 1.6, which {torch.__version__} cannot load "
                "safely: convert it under PyTorch 2.11, or use a safetensors copy"
            )
        raise ValueError(f"SuperPoint: {name} {cause}") from error
    if not isinstance(state, Mapping):
        raise ValueError(f"SuperPoint: {name} holds a {type(state).__name__}, not a state dict")
    return _from_state_dict(state)


def _arrays(state: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    import numpy

    for key, value in state.items():
        if isinstance(value, Mapping):
            yield from _arrays(value, f"{prefix}{key}.")
        elif hasattr(value, "shape"):
            values = value.detach().float().cpu() if hasattr(value, "detach") else value
            yield f"{prefix}{key}", numpy.asarray(values).astype("<f4", order="C")


def _from_state_dict(state: Mapping[Any, Any]) -> bytes:
    import safetensors.numpy

    return safetensors.numpy.save(dict(_arrays(state)))
