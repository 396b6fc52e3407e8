"""Times SuperPoint beside the inference engines on the CPU, and beside PyTorch on a CUDA GPU.

The peers get the network without batch norms, which is their best case. We get the same, and the
trained weights of KEENPOINT_TEST_DATA if they are there, since decoding depends on the scores.
"""

import argparse
import importlib.util
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch_superpoint as peer
from python_bench import microseconds, tiled_photos
from tables import print_table
from torch_superpoint import torch

import keenpoint as kp

POINTS = 1024
STATE = peer.random_state("magic_leap")
LAYERS = peer.layers_of(STATE, "magic_leap")


def our_models() -> dict[str, kp.SuperPoint]:
    models = {"Keenpoint": kp.SuperPoint(STATE)}
    for path in Path(os.environ.get("KEENPOINT_TEST_DATA", ""), "superpoint").glob("*.safetensors"):
        models["Keenpoint, trained weights"] = kp.SuperPoint(path)
    return models


def check_points(name: str, ours: Any, theirs: Any, least: float) -> None:
    shared = set(map(tuple, ours.tolist())) & set(map(tuple, theirs.tolist()))
    if len(shared) < least * max(len(ours), 100):
        raise SystemExit(f"WRONG RESULT: {name} shares {len(shared)} of {len(ours)} points")


def onnx_network(width: int, height: int) -> bytes:
    onnx = importlib.import_module("onnx")
    nodes: list[Any] = []
    tensors: list[Any] = []

    def add(kind: str, inputs: list[str], **attributes: Any) -> str:
        nodes.append(onnx.helper.make_node(kind, inputs, [f"x{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def layer(x: str, weights: peer.Layer) -> str:
        side = weights.weight.shape[-1]
        for values in weights.weight, weights.bias:
            tensors.append(onnx.numpy_helper.from_array(values.numpy(), f"w{len(tensors)}"))
        x = add(
            "Conv",
            [x, tensors[-2].name, tensors[-1].name],
            pads=[side // 2] * 4,
            kernel_shape=[side] * 2,
        )
        return add("Relu", [x]) if side > 1 else x

    def value(name: str, *shape: int) -> Any:
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, *shape])

    logits, descriptors = peer.network(
        LAYERS,
        "image",
        layer,
        lambda x, n: add("MaxPool", [x], kernel_shape=[n, n], strides=[n, n]),
    )
    cells = height // 8, width // 8
    outputs = [value(logits, 65, *cells), value(descriptors, 256, *cells)]
    graph = onnx.helper.make_graph(
        nodes, "superpoint", [value("image", 1, height, width)], outputs, tensors
    )
    model = onnx.helper.make_model(
        graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 13)]
    )
    return bytes(model.SerializeToString())


def onnx_runtime(model: bytes, threads: int) -> Callable[[Any], Any]:
    runtime = importlib.import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    # Its threads would go on spinning through the next engine's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = runtime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return lambda x: session.run(None, {"image": x})


def openvino(model: bytes, threads: int) -> Callable[[Any], Any]:
    core = importlib.import_module("openvino").Core()
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",
        "ENABLE_CPU_PINNING": False,
    }
    request = core.compile_model(core.read_model(model), "CPU", settings).create_infer_request()
    return lambda x: request.infer(x, share_inputs=True, share_outputs=True).to_tuple()


def opencv_dnn(model: bytes, threads: int) -> Callable[[Any], Any]:
    cv2.setNumThreads(threads)
    net = cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8))

    def run(x: Any) -> Any:
        net.setInput(x)
        return sorted(net.forward(net.getUnconnectedOutLayersNames()), key=np.size)

    return run


ENGINES = {"onnxruntime": onnx_runtime, "openvino": openvino, "cv2": opencv_dnn}


def on_cpu(width: int, height: int, threads: int) -> dict[str, float]:
    """The least milliseconds of five turns. The peers run the network alone."""
    kp.set_num_threads(threads)
    image = tiled_photos(width, height)[0]
    calls: dict[str, Callable[[], Any]] = {
        name: partial(model, image, max_points=POINTS) for name, model in our_models().items()
    }
    for module, engine in ENGINES.items():
        if not importlib.util.find_spec(module):
            continue
        name = f"{module} {importlib.import_module(module).__version__.partition('-')[0]}"
        calls[name] = partial(
            engine(onnx_network(width, height), threads), image[None, None] / np.float32(255)
        )
        logits, descriptors = calls[name]()
        theirs = kp.superpoint_decode(
            logits[0], descriptors[0], sampling="legacy", max_points=POINTS
        )
        check_points(name, calls["Keenpoint"]().xy, theirs.xy, 0.99)

    least = dict.fromkeys(calls, float("inf"))
    for _ in range(5):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            least[name] = min(least[name], (time.perf_counter() - start) * 1e3)
    return least


def fused_layer(x: Any, layer: peer.Layer) -> Any:
    if layer.weight.shape[-1] == 1 or layer.weight.shape[1] == 1:
        return peer.plain_layer(x, layer)
    return torch.ops.bench.convolution_relu(x, layer.weight, layer.bias)


def register_fused_layer() -> None:
    """Lets the compiler call cuDNN's convolution with its bias and ReLU."""

    def run(x: Any, weight: Any, bias: Any) -> Any:
        return torch.cudnn_convolution_relu(x, weight, bias, (1, 1), (1, 1), (1, 1), 1)

    def fake(x: Any, weight: Any, bias: Any) -> Any:
        shape = x.shape[0], weight.shape[0], *x.shape[2:]
        return torch.empty(shape, dtype=x.dtype, device=x.device, memory_format=torch.channels_last)

    schema = "(Tensor x, Tensor weight, Tensor bias) -> Tensor"
    torch.library.custom_op(
        "bench::convolution_relu", run, mutates_args=(), schema=schema
    ).register_fake(fake)


def graphed(call: Callable[[], Any]) -> Callable[[], Any]:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        call(), call()
    with torch.cuda.graph(graph, stream=stream):
        result = call()

    def replay() -> Any:
        graph.replay()
        return result

    return replay


def wall(call: Callable[[], Any]) -> float:
    wait = torch.cuda.current_stream().synchronize
    return statistics.median(microseconds(lambda: (call(), wait())) for _ in range(5))


def on_gpu(width: int, height: int, batch: int, with_peer: bool) -> dict[str, float]:
    """Wall microseconds for a frame, with the image and the results on the device."""
    photos = tiled_photos(width, height)
    images = torch.tensor(np.stack([photos[i % len(photos)] for i in range(batch)])).cuda()
    ours = images if batch > 1 else images[0]
    options: dict[str, Any] = {"layout": "NHW" if batch > 1 else "HW", "max_points": POINTS}
    calls: dict[str, Callable[[], Any]] = {}
    for name, model in our_models().items():
        calls[name] = partial(model, ours, **options)
        calls[f"{name}, graph"] = graphed(partial(model, ours, padded=True, **options))
    if with_peer:
        layers = [
            peer.Layer(
                w.cuda().half().contiguous(memory_format=torch.channels_last), b.cuda().half(), ()
            )
            for w, b, _ in LAYERS
        ]

        def apply(x: Any, layer: peer.Layer) -> Any:
            return fused_layer(x.contiguous(memory_format=torch.channels_last), layer)

        def whole(x: Any) -> Any:
            return peer.decode(
                *peer.network(layers, x[:, None].half() / 255, apply), "legacy", POINTS
            )

        calls["PyTorch"] = graphed(partial(torch.compile(whole, dynamic=False), images))
        check_points("PyTorch", calls["Keenpoint"]().xy, calls["PyTorch"]()[0][0], 0.8)
    return {name: wall(call) / batch for name, call in calls.items()}


def decoding_on_gpu() -> dict[str, float]:
    image = torch.tensor(tiled_photos(640, 480)[0]).cuda()[None, None] / 255
    layers = [peer.Layer(w.cuda(), b.cuda(), ()) for w, b, _ in LAYERS]
    for path in Path(os.environ.get("KEENPOINT_TEST_DATA", ""), "superpoint").glob("*.safetensors"):
        layers = peer.layers_of(
            importlib.import_module("safetensors.torch").load_file(path, "cuda"), "rpautrat"
        )
    cells = [
        x.half().contiguous(memory_format=torch.channels_last) for x in peer.network(layers, image)
    ]
    ours = partial(
        kp.superpoint_decode, *cells, sampling="legacy", layout="NCHW", max_points=POINTS
    )
    compiled = partial(torch.compile(peer.decode, dynamic=False), *cells, "legacy", POINTS)
    check_points("decoding", ours(threshold=0)[0].xy, compiled()[0][0], 0.95)
    calls: dict[str, Callable[[], Any]] = {
        "Keenpoint": ours,
        "Keenpoint, graph": graphed(partial(ours, padded=True)),
        "PyTorch, compiled": compiled,
        "PyTorch, compiled, graph": graphed(compiled),
    }
    return {name: wall(call) for name, call in calls.items()}


def print_columns(title: str, columns: dict[str, dict[str, float]]) -> None:
    names = list(next(iter(columns.values())))
    rows = [
        [name, *(f"{times[name]:.0f}" if name in times else "" for times in columns.values())]
        for name in names
    ]
    print_table(title, ["", *columns], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["cpu", "cuda", "decode"])
    parts = parser.parse_args().parts
    if "cpu" in parts:
        cores = len(os.sched_getaffinity(0))
        runs = (640, 480, 1), (640, 480, cores), (1241, 376, cores), (1920, 1080, cores)
        print_columns(
            "CPU, milliseconds", {f"{w}x{h}, {n} threads": on_cpu(w, h, n) for w, h, n in runs}
        )
    if "cuda:0" not in kp.devices():
        return
    print(f"\nGPU: {torch.cuda.get_device_name()}. PyTorch {torch.__version__}.")
    torch.backends.cudnn.benchmark = True
    register_fused_layer()
    if "cuda" in parts:
        frames = (
            (640, 480, 1, True),
            (640, 480, 16, False),
            (1920, 1080, 1, False),
            (1241, 376, 1, False),
            (64, 64, 1, False),
        )
        print_columns(
            "CUDA, microseconds a frame",
            {f"{n} of {w}x{h}": on_gpu(w, h, n, both) for w, h, n, both in frames},
        )
    if "decode" in parts:
        print_columns("Decoding f16 on CUDA, microseconds", {"640x480": decoding_on_gpu()})


if __name__ == "__main__":
    main()
