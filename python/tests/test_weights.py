"""Weights from each source, and the download, from a server of the test's own."""

import functools
import hashlib
import http.server
import os
import pickle
import sys
import threading

import pytest
from helpers import assert_same

import keenpoint as kp
from keenpoint import _weights

torch = pytest.importorskip("torch")
safetensors_torch = pytest.importorskip("safetensors.torch")
STATE = pytest.importorskip("torch_superpoint").random_state("magic_leap")


def assert_is_model_of(model, state, image):
    expected = kp.SuperPoint(state)(image).descriptors
    assert len(expected) > 0
    assert_same(model(image).descriptors, expected)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_each_float_type(dtype, noise):
    state = {name: values.to(dtype) for name, values in STATE.items()}
    model = kp.SuperPoint(safetensors_torch.save(state))
    assert_is_model_of(
        model, {name: values.float().numpy() for name, values in state.items()}, noise
    )


def test_a_training_checkpoint_loads_and_converts(tmp_path, noise):
    state = {f"module.{name}": values for name, values in STATE.items()}
    checkpoint = {
        "model": state,
        "epoch": 3,
        "optimizer": {"state": {0: {"step": torch.tensor(9)}}},
    }
    torch.save(checkpoint, tmp_path / "a.pth")
    assert_is_model_of(kp.SuperPoint(tmp_path / "a.pth"), STATE, noise)
    kp.convert_weights(tmp_path / "a.pth", tmp_path / "a.safetensors")
    assert_is_model_of(kp.SuperPoint(str(tmp_path / "a.safetensors")), STATE, noise)
    with pytest.raises(FileExistsError):
        kp.convert_weights(STATE, tmp_path / "a.pth")
    with pytest.raises(ValueError, match="a PyTorch checkpoint"):
        kp.SuperPoint((tmp_path / "a.pth").read_bytes())


def test_the_old_format_loads_or_names_the_way_out(tmp_path, noise):
    path = tmp_path / "a.pth"
    torch.save(STATE, path, _use_new_zipfile_serialization=False)
    try:
        torch.load(path, weights_only=True)
    except pickle.UnpicklingError:
        with pytest.raises(ValueError, match=r"from before PyTorch 1\.6.*safetensors"):
            kp.SuperPoint(path)
    else:
        assert_is_model_of(kp.SuperPoint(path), STATE, noise)


def test_a_bad_checkpoint_is_refused_and_never_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    path = tmp_path / "a.pth"
    for content, message in [
        ({"conv1a.weight": MakesAFolder()}, "holds more than tensors"),
        (torch.ones(3), "holds a Tensor, not a state dict"),
        ({"fc.weight": torch.ones(3)}, "not SuperPoint's"),
    ]:
        torch.save(content, path)
        with pytest.raises(ValueError, match=message):
            kp.convert_weights(path, tmp_path / "out")
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ValueError, match="cut short"):
        kp.SuperPoint(path)
    assert list(tmp_path.iterdir()) == [path]


class Server:
    def __init__(self, folder, port):
        self.file = folder / "weights.pth"
        self.cache = folder / "cache" / "keenpoint"
        self.load = functools.partial(
            kp.SuperPoint.pretrained, url=f"http://127.0.0.1:{port}/weights.pth"
        )


@pytest.fixture
def server(tmp_path, monkeypatch):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as listener:
        served = Server(tmp_path, listener.server_port)
        torch.save(STATE, served.file)
        monkeypatch.setattr(
            _weights, "PRETRAINED_SHA256", hashlib.sha256(served.file.read_bytes()).hexdigest()
        )
        monkeypatch.setenv("XDG_CACHE_HOME", str(served.cache.parent))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        yield served
        listener.shutdown()


def test_pretrained_downloads_once_and_then_needs_no_pytorch(server, noise, monkeypatch):
    assert_is_model_of(server.load(), STATE, noise)
    server.file.unlink()
    monkeypatch.setitem(sys.modules, "torch", None)
    assert_is_model_of(server.load(), STATE, noise)
    with pytest.raises(ImportError, match="needs PyTorch"):
        server.load(cache=server.cache / "other")


def test_pretrained_mends_a_damaged_cache(server, noise):
    server.load()
    [cached] = server.cache.glob("*.safetensors")
    cached.write_bytes(cached.read_bytes()[:-4000] + bytes(4000))
    assert_is_model_of(server.load(), STATE, noise)


def test_pretrained_keeps_nothing_of_a_wrong_download(server):
    server.file.write_bytes(server.file.read_bytes()[:-1])
    with pytest.raises(OSError, match="has SHA-256"):
        server.load()
    server.file.unlink()
    with pytest.raises(OSError, match=r"cannot download http://127.*404"):
        server.load()
    assert not server.cache.exists()
