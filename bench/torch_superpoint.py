"""SuperPoint in plain PyTorch: the judge of the tests, and a peer of the benchmark."""

import importlib
from collections.abc import Mapping
from typing import Any, NamedTuple

torch: Any = importlib.import_module("torch")
functional = torch.nn.functional

PARTS = [(block, half) for block in range(6) for half in range(2)]
NAMES = {
    "magic_leap": [f"conv{'1234PD'[block]}{'ab'[half]}" for block, half in PARTS],
    "hugging_face": [
        (
            *(f"encoder.conv_blocks.{i}.conv_" for i in range(4)),
            "keypoint_decoder.conv_score_",
            "descriptor_decoder.conv_descriptor_",
        )[block]
        + "ab"[half]
        for block, half in PARTS
    ],
    "rpautrat": [
        (*(f"backbone.{i}" for i in range(4)), "detector", "descriptor")[block] + f".{half}"
        for block, half in PARTS
    ],
}
INPUTS = [1, 64, 64, 64, 64, 128, 128, 128, 128, 256, 128, 256]
OUTPUTS = [64, 64, 64, 64, 128, 128, 128, 128, 256, 65, 256, 256]


class Layer(NamedTuple):
    weight: Any
    bias: Any
    norm: tuple[Any, ...]  # Mean, variance, gain and offset, or nothing.


def random_state(naming: str, seed: int = 1) -> dict[str, Any]:
    """Weights without batch norms, whose scores are about as peaked as trained ones."""
    generator = torch.Generator().manual_seed(seed)
    state = {}
    for index, name in enumerate(NAMES[naming]):
        side = 1 if index in (9, 11) else 3
        weight = torch.randn(OUTPUTS[index], INPUTS[index], side, side, generator=generator)
        if index == 0:
            weight -= weight.mean((2, 3), keepdim=True)
        gain = 20 if index == 9 else 1
        state[f"{name}.weight"] = weight * gain * (2 / weight[0].numel()) ** 0.5
        state[f"{name}.bias"] = torch.randn(OUTPUTS[index], generator=generator) / 200
    return state


def layers_of(state: Mapping[str, Any], naming: str) -> list[Layer]:
    if naming != "rpautrat":
        return [Layer(state[f"{n}.weight"], state[f"{n}.bias"], ()) for n in NAMES[naming]]
    parts = "running_mean", "running_var", "weight", "bias"
    return [
        Layer(
            state[f"{n}.conv.weight"],
            state[f"{n}.conv.bias"],
            tuple(state[f"{n}.bn.{part}"] for part in parts),
        )
        for n in NAMES[naming]
    ]


def plain_layer(x: Any, layer: Layer) -> Any:
    side = layer.weight.shape[-1]
    x = functional.conv2d(x, layer.weight, layer.bias, padding=side // 2)
    x = functional.relu(x) if side > 1 else x
    return functional.batch_norm(x, *layer.norm, eps=0.001) if layer.norm else x


def network(
    layers: list[Layer], x: Any, apply: Any = plain_layer, pool: Any = functional.max_pool2d
) -> tuple[Any, Any]:
    for block in range(4):
        x = apply(apply(x, layers[2 * block]), layers[2 * block + 1])
        x = pool(x, 2) if block < 3 else x
    return apply(apply(x, layers[8]), layers[9]), apply(apply(x, layers[10]), layers[11])


def suppressed_scores(logits: Any, radius: int = 4, rounds: int = 3, border: int = 4) -> Any:
    scores = functional.pixel_shuffle(logits.float().softmax(1)[:, :64], 8)

    def window_max(x: Any) -> Any:
        side = 2 * radius + 1
        across = functional.max_pool2d(x, (1, side), 1, (0, radius))
        return functional.max_pool2d(across, (side, 1), 1, (radius, 0))

    kept = scores == window_max(scores)
    for _ in range(rounds - 1):
        retired = window_max(kept.float()) > 0
        live = scores.masked_fill(retired, 0)
        kept = kept | ((live == window_max(live)) & ~retired)
    height, width = scores.shape[2:]
    inner = (scores * kept)[:, 0, border : height - border, border : width - border]
    return functional.pad(inner, [border] * 4)


def sample(descriptors: Any, xy: Any, sampling: str) -> Any:
    height, width = descriptors.shape[2:]

    def scaled(pixels: Any, cells: int) -> Any:
        return (
            (pixels - 3.5) / (8 * cells - 4.5)
            if sampling == "legacy"
            else (pixels + 0.5) / (8 * cells)
        )

    grid = torch.stack([scaled(xy[..., 0], width), scaled(xy[..., 1], height)], -1) * 2 - 1
    unit = functional.normalize(descriptors.float(), dim=1)
    taken = functional.grid_sample(unit, grid[:, None], align_corners=sampling == "legacy")
    return functional.normalize(taken[:, :, 0].transpose(1, 2), dim=2)


def decode(logits: Any, descriptors: Any, sampling: str, count: int) -> tuple[Any, Any, Any]:
    """The best `count` pixels of each image, with no threshold, so that shapes are fixed."""
    scores = suppressed_scores(logits)
    score, index = scores.flatten(1).topk(count)
    xy = torch.stack([index % scores.shape[2], index // scores.shape[2]], -1).float()
    return xy, score, sample(descriptors, xy, sampling)
