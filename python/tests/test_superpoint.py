"""SuperPoint against PyTorch in float32, on photos."""

import functools
import os
import pickle
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import ROOT
from helpers import assert_same, assert_same_points, run_python
from PIL import Image

import keenpoint as kp

torch = pytest.importorskip("torch")
judge = pytest.importorskip("torch_superpoint")


def data(*parts):
    if "KEENPOINT_TEST_DATA" not in os.environ:
        pytest.skip("KEENPOINT_TEST_DATA is not set")
    return Path(os.environ["KEENPOINT_TEST_DATA"], *parts)


@functools.cache
def weights(naming):
    """Our model and the judge's layers. Only rpautrat's are trained."""
    if naming != "rpautrat":
        state = judge.random_state(naming, seed=len(naming))
        return kp.SuperPoint(state), judge.layers_of(state, naming)
    import safetensors.torch

    path = data("superpoint", "superpoint_test_mit.safetensors")
    return kp.SuperPoint(path), judge.layers_of(safetensors.torch.load_file(path), naming)


def judged(naming, image, count=None):
    model, layers = weights(naming)
    grey = image if image.ndim == 2 else image[..., :3] @ [0.299, 0.587, 0.114]
    cells = judge.network(layers, torch.tensor(grey / 255).float()[None, None])
    found = int((judge.suppressed_scores(cells[0]) > 0.005).sum())
    xy, score, descriptors = judge.decode(*cells, model.sampling, min(found, count or found))
    return kp.Keypoints(xy[0].numpy(), score[0].numpy(), found, descriptors[0].numpy())


@pytest.fixture(params=["cpu", "cuda:0"])
def device(request):
    if request.param not in kp.devices():
        pytest.skip("no CUDA device")
    return request.param


def photos(naming):
    """Cropped to sizes that are not multiples of 8."""
    paths = (data("photos") if naming == "rpautrat" else ROOT / "samples").glob("*.png")
    return [np.array(Image.open(path))[3:, :-5] for path in sorted(paths)]


@pytest.mark.parametrize("naming", judge.NAMES)
def test_points_and_descriptors_are_the_judges(naming, device):
    count, least_share, least_cosine = (
        (None, 0.995, 0.9999) if device == "cpu" else (500, 0.99, 0.999)
    )
    shared = total = 0
    worst = 1.0
    for photo in photos(naming):
        ours = weights(naming)[0](photo, max_points=count, device=device)
        theirs = judged(naming, photo, count)
        rows = {tuple(xy): row for row, xy in enumerate(theirs.xy.tolist())}
        pairs = [(i, rows[xy]) for i, xy in enumerate(map(tuple, ours.xy.tolist())) if xy in rows]
        mine, its = (
            points[list(side)]
            for points, side in zip((ours, theirs), zip(*pairs, strict=True), strict=True)
        )
        worst = min(worst, (mine.descriptors * its.descriptors).sum(1).min())
        np.testing.assert_allclose(mine.score, its.score, rtol=1e-3 if device == "cpu" else 0.1)
        shared += len(pairs)
        total += max(len(ours), len(theirs))
    print(f"{naming} on {device}: {shared} of {total} points, least cosine {worst:.7f}")
    assert total >= 900
    assert shared >= least_share * total
    assert worst >= least_cosine


def quality(first, second, homography):
    """The percentages of points that are found again, and that are rightly matched, within 3 px."""
    moved = cv2.perspectiveTransform(first.xy[None], homography)[0]
    is_near = np.linalg.norm(moved[:, None] - second.xy, axis=2) <= 3
    likeness = first.descriptors @ second.descriptors.T
    rows, best = np.arange(len(first)), likeness.argmax(1)
    is_right = (likeness.argmax(0)[best] == rows) & is_near[rows, best]
    return np.array([is_near.any(1).mean(), is_right.mean()]) * 100


def view_pairs():
    graf = data("pairs", "graf")
    yield (
        *(np.array(Image.open(graf / name)) for name in ("1.png", "3.png")),
        np.loadtxt(graf / "H_1_3"),
    )
    homography = np.array([[0.95, 0.12, -9], [-0.1, 0.98, 30], [1e-4, -5e-5, 1]])
    for name in "camera.png", "coffee.png":
        photo = np.array(Image.open(ROOT / "samples" / name))
        yield (
            photo,
            cv2.warpPerspective(
                photo, homography, photo.shape[1::-1], borderMode=cv2.BORDER_REFLECT
            ),
            homography,
        )


def test_repeatability_and_matching_are_the_judges(device):
    for *views, homography in view_pairs():
        ours = quality(
            *(weights("rpautrat")[0](view, max_points=500, device=device) for view in views),
            homography,
        )
        theirs = quality(*(judged("rpautrat", view, 500) for view in views), homography)
        print(f"on {device}: {ours.round(1)} against {theirs.round(1)}")
        assert theirs[0] > 20
        np.testing.assert_allclose(ours, theirs, atol=1)


def test_a_file_saved_by_transformers_agrees_with_it(tmp_path, photo):
    pytest.importorskip("transformers")
    image = photo[100:340, 150:470]
    torch.save([judge.random_state("hugging_face"), torch.tensor(image / 255)], tmp_path / "in")
    # In a process of its own: it imports Triton, which crashes once PoCL has loaded its own LLVM.
    code = """
import torch, transformers
state, image = torch.load("in")
model = transformers.SuperPointForKeypointDetection(transformers.SuperPointConfig()).eval()
model.load_state_dict(state)
model.save_pretrained(".")
with torch.no_grad():
    torch.save(dict(model(image.float().expand(1, 3, -1, -1))), "out")
"""
    run_python(code, cwd=tmp_path)
    out = torch.load(tmp_path / "out")
    ours = kp.SuperPoint(tmp_path / "model.safetensors")(image)

    # It gives coordinates from 0 to 1, in raster order, and has no right or bottom border.
    xy = (out["keypoints"][0] * torch.tensor([320, 240])).round().numpy()
    is_inside = (xy < [316, 236]).all(1)
    ours = ours[np.lexsort(ours.xy.T)]
    assert len(ours) > 100
    assert_same(ours.xy, xy[is_inside])
    np.testing.assert_allclose(ours.score, out["scores"][0][is_inside], rtol=1e-3)
    np.testing.assert_allclose(ours.descriptors, out["descriptors"][0][is_inside], atol=1e-4)


@pytest.mark.parametrize(
    ("shape", "max_side"), [((604, 960), None), ((17, 23), None), ((1000, 1000), 640)]
)
def test_points_lie_in_the_callers_frame(shape, max_side, device):
    image = np.full(shape, 30, np.uint8)
    top, left = shape[0] * 2 // 3, shape[1] // 2
    image[top:, left:] = 220
    points = weights("rpautrat")[0](image, max_side=max_side, border=0, device=device)
    assert points.image_size == shape[::-1]
    assert ((points.xy >= 0) & (points.xy <= np.subtract(shape[::-1], 1))).all()
    assert np.linalg.norm(points.xy[:3] - [left - 0.5, top - 0.5], axis=1).min() < 2.5


def test_every_kind_of_array_batch_and_list(kind, photo):
    model = weights("magic_leap")[0]
    pair = np.stack([photo[100:170, 200:290], photo[300:370, 200:290]])
    on = "cpu" if kind.device == "cpu" else "cuda"
    for options in {}, {"max_points": 20}, {"max_points": 5000}:
        expected = [model(image, device=on, **options) for image in pair]
        batch = model(kind.put(pair), layout="NHW", **options)
        listed = model([kind.put(image) for image in pair], **options)
        for points, wanted in zip(batch + listed, expected * 2, strict=True):
            assert_same_points(points, wanted, kind.get)
            assert_same(kind.get(points.descriptors), wanted.descriptors)
    padded = model(kind.put(pair), layout="NHW", max_points=5000, padded=True)
    descriptors, size = kind.get(padded.descriptors)[1], len(expected[1])
    assert_same(descriptors[:size], expected[1].descriptors)
    assert not descriptors[size:].any()
    assert tuple(model(kind.put(photo[:5, :5])).descriptors.shape) == (0, 256)


def test_tracks_and_cells(kind, photo):
    model = weights("magic_leap")[0]
    image = kind.put(photo[:96, :128])
    tracks = kind.get(model(image, max_points=20).xy)
    xy = kind.get(model(image, avoid=tracks, min_distance=8, cell=32, per_cell=1).xy)
    assert np.linalg.norm(xy[:, None] - tracks, axis=2).min() >= 8
    assert len(xy) == len(np.unique(xy // 32, axis=0)) > 6


def test_a_list_may_outgrow_the_first_room(kind, photo):
    points = weights("magic_leap")[0](kind.put(photo[:80, :80]), threshold=-1, radius=0, border=0)
    np.testing.assert_allclose(
        np.linalg.norm(kind.get(points.descriptors), axis=1), np.ones(6400), 1e-5
    )


def test_a_graph_outlives_the_model(torch_cuda, photo):
    model = kp.SuperPoint(judge.random_state("magic_leap"))
    image = torch_cuda.put(photo)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        padded = model(image, max_points=300, padded=True)
    image.copy_(image.flip(0))
    expected = model(image, max_points=300)
    del model
    graph.replay()
    assert len(expected) == 300
    assert torch.equal(padded.descriptors, expected.descriptors)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("sampling", ["legacy", "centred"])
def test_decoding_alone(dtype, sampling, device):
    generator = torch.Generator().manual_seed(1)
    cells = [(3 * torch.randn(2, n, 15, 22, generator=generator)).to(dtype) for n in (65, 256)]
    xy, score, descriptors = judge.decode(*cells, sampling, 100)
    decode = functools.partial(kp.superpoint_decode, sampling=sampling, max_points=100, ties="all")
    cells = [x.to(device) for x in cells]
    scores, suppressed = torch.empty(2, 2, 120, 176, device=device)
    first = decode(*cells, layout="NCHW", scores_out=scores, suppressed_out=suppressed)[1]
    last = decode(*(x[1].permute(1, 2, 0).contiguous() for x in cells), layout="HWC")
    elsewhere = decode(*(x[1].cpu() for x in cells), device=device)
    for points in first, last, elsewhere:
        assert torch.equal(points.xy.cpu(), xy[1])
        torch.testing.assert_close(points.score.cpu(), score[1])
        torch.testing.assert_close(points.descriptors.cpu(), descriptors[1])
    torch.testing.assert_close(scores, judge.suppressed_scores(cells[0], radius=0, border=0))
    assert torch.equal(suppressed, kp.nms(scores, 4, rounds=3, ties="all", layout="NHW"))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_one_round_is_max_pool_equality(dtype, device):
    scores = torch.randn(1, 201, 333, generator=torch.Generator().manual_seed(1)).to(device, dtype)
    expected = torch.where(scores == torch.max_pool2d(scores, 9, 1, 4), scores, 0)
    assert torch.equal(
        kp.nms(scores[0], 4, ties="all").view(torch.uint8), expected[0].view(torch.uint8)
    )


def test_lightglue_form_and_pickling(photo):
    model = pickle.loads(pickle.dumps(weights("magic_leap")[0]))
    points = model(photo[:100, :200], max_points=9)
    entry = points[:7].to_lightglue()
    assert {name: tuple(x.shape) for name, x in entry.items()} == {
        "keypoints": (1, 7, 2),
        "keypoint_scores": (1, 7),
        "descriptors": (1, 7, 256),
        "image_size": (1, 2),
    }
    assert entry["image_size"].tolist() == [[200, 100]]
    assert_same(
        entry["descriptors"][0].numpy(), weights("magic_leap")[0](photo[:100, :200]).descriptors[:7]
    )
    with pytest.raises(ValueError, match="no descriptors"):
        kp.fast(photo).to_lightglue()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("model(a, max_side=7)", "max_side is 7; allowed: 8 to"),
        ("model(a, rounds=-1)", "rounds is -1"),
        ("model(a, sampling='x')", 'sampling is "x"; allowed: "legacy", "centred"'),
        ("model(a.astype('int16'))", "image.type is s16"),
        ("model(a, scores_out=cells[0])", "maps.scores is 3x2; allowed: 96x64"),
        ("decode(cells, cells[:65])", "logits.channels is 256; allowed: 65"),
        ("decode(cells[:65], cells[:, 1:])", "descriptors is 3x1 with 256 channels; allowed: 3x2"),
        ("decode(cells[None, :65], cells[None])", "or others with layout="),
        ("kp.superpoint_decode(cells[:65], cells)", "sampling"),
    ],
)
def test_errors_name_the_argument(call, message, noise):
    names = {
        "kp": kp,
        "model": weights("magic_leap")[0],
        "a": noise,
        "cells": np.zeros((256, 2, 3), np.float32),
        "decode": functools.partial(kp.superpoint_decode, sampling="legacy"),
    }
    with pytest.raises((ValueError, TypeError), match=message):
        eval(call, names)


def test_twelve_megapixels_need_under_a_gigabyte():
    code = f"""
import numpy, keenpoint, PIL.Image
photo = numpy.array(PIL.Image.open({str(ROOT / "samples/coffee.png")!r}))
image = numpy.tile(photo, (8, 7, 1))[:3000, :4000]
model = keenpoint.SuperPoint({str(data("superpoint", "superpoint_test_mit.safetensors"))!r})
points = model(image, context=keenpoint.Context(threads=16))
print(len(points), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    count, kilobytes = map(int, run_python(code).split())
    print(count, "points in", kilobytes, "KiB")
    assert count > 10_000
    assert kilobytes * 1024 < 1e9
