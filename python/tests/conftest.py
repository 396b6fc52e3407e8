import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

# JAX would otherwise take most of a GPU's memory from the other libraries.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

ROOT = Path(__file__).resolve().parents[2]


class Kind:
    """One library's arrays on one device."""

    def __init__(self, name):
        self.library, _, self.device = name.partition("-")
        self.module = pytest.importorskip(self.library)
        if self.device == "cuda" and not self._has_gpu():
            pytest.skip(f"{self.library} has no GPU")

    def _has_gpu(self):
        if self.library == "jax":
            return self.module.default_backend() == "gpu"
        return self.module.cuda.is_available()

    def put(self, array):
        array = np.array(array)
        if self.library == "torch":
            return self.module.from_numpy(array).to(self.device)
        if self.library == "jax":
            return self.module.device_put(array, self.module.devices(self.device)[0])
        return self.module.asarray(array)

    def get(self, array):
        """As NumPy, after checking that it is of this kind."""
        sample = self.put([0])
        assert type(array) is type(sample)
        assert getattr(array, "device", None) == getattr(sample, "device", None)
        if self.library == "torch":
            return array.cpu().numpy()
        return array.get() if self.library == "cupy" else np.asarray(array)


WRITABLE = ["numpy-cpu", "torch-cpu", "torch-cuda", "cupy-cuda"]


@pytest.fixture(params=[*WRITABLE, "jax-cpu", "jax-cuda"])
def kind(request):
    return Kind(request.param)


@pytest.fixture(params=WRITABLE)
def writable(request):
    return Kind(request.param)


@pytest.fixture
def torch_cuda():
    return Kind("torch-cuda")


@pytest.fixture
def cupy_cuda():
    return Kind("cupy-cuda")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def photo():
    return np.array(Image.open(ROOT / "samples/camera.png"))


@pytest.fixture
def colour():
    return np.array(Image.open(ROOT / "samples/coffee.png"))


@pytest.fixture
def noise():
    return np.random.default_rng(1).integers(0, 256, (64, 96), np.uint8)
