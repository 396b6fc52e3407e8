"""Each kind of array, in each layout, gives what a plain NumPy array gives."""

import gc
import threading

import numpy as np
import pytest
from helpers import assert_same, assert_same_points
from PIL import Image

import keenpoint as kp


def test_results_are_of_the_same_kind_with_the_same_bytes(kind, photo, colour):
    image = kind.put(photo)
    for make in [
        lambda x: kp.canny(x, 50, 150),
        lambda x: kp.threshold(x, "otsu"),
        lambda x: kp.sobel(x, size=7)[1],
        lambda x: kp.nms(kp.corner_response(x), 4),
    ]:
        assert_same(kind.get(make(image)), make(photo))
    for detect in kp.fast, kp.harris, kp.shi_tomasi, kp.peaks:
        assert_same_points(detect(image), detect(photo), kind.get)
    assert_same(kind.get(kp.to_grey(kind.put(colour))), kp.to_grey(colour))
    assert kp.threshold_level(image) == kp.threshold_level(photo)


def test_work_runs_on_any_device_and_results_come_home(kind, noise):
    mask = noise > 60
    for device in kp.devices():
        image = kind.put(noise)
        assert_same(kind.get(kp.canny(image, 50, 150, device=device)), kp.canny(noise, 50, 150))
        for given in mask, kind.put(mask):
            points = kp.fast(image, mask=given, context=kp.Context(device))
            assert_same_points(points, kp.fast(noise, mask=mask), kind.get)


def test_lists_of_any_length(kind):
    scores = np.random.default_rng(2).random((400, 500), np.float32)
    for options in {}, {"max_points": 70_000}, {"min_distance": 1.5}, {"threshold": 2}:
        points = kp.peaks(kind.put(scores), 0, **options)
        assert_same_points(points, kp.peaks(scores, 0, **options), kind.get)
    assert points.xy.shape == (0, 2)


@pytest.mark.parametrize("view", ["a[::-1]", "a[:, ::-1]", "a[:, ::2]", "a.T", "a[1:, 3:]"])
def test_views(writable, noise, view):
    if writable.library == "torch" and "-1" in view:
        pytest.skip("PyTorch has no negative strides")
    for dtype, detect in ("uint8", kp.fast), ("float32", kp.peaks):
        plain = eval(view, {"a": noise.astype(dtype)}).copy()
        strided = eval(view, {"a": writable.put(noise.astype(dtype))})
        assert_same_points(detect(strided), detect(plain), writable.get)
        assert_same(writable.get(kp.nms(strided)), kp.nms(plain))


def test_read_only_broadcast_and_misaligned_arrays(noise):
    repeated = np.broadcast_to(noise[0], noise.shape)
    assert_same(kp.canny(repeated, 50, 150), kp.canny(repeated.copy(), 50, 150))
    records = np.zeros(noise.shape, [("flag", "u1"), ("score", "f4")])
    records["score"] = noise
    assert_same(kp.nms(records["score"]), kp.nms(noise.astype("f4")))


@pytest.mark.parametrize("mode", ["L", "LA", "1", "P", "RGB", "RGBA", "CMYK", "YCbCr", "HSV"])
def test_pil_images_are_read_as_they_look(colour, mode):
    picture = Image.fromarray(colour).convert(mode)
    assert_same(kp.to_grey(picture), kp.to_grey(np.array(picture.convert("RGB"))))


def test_deep_pil_images_keep_their_depth(noise):
    deep = noise.astype("u2") * 200
    picture = Image.frombytes("I;16B", (96, 64), deep.astype(">u2").tobytes())
    assert_same(kp.threshold(picture, 9000, mode="trunc"), np.minimum(deep, 9000))


def test_tensors_that_need_gradients(noise):
    torch = pytest.importorskip("torch")
    scores = torch.tensor(noise, dtype=torch.float32, requires_grad=True)
    assert_same(kp.nms(scores).numpy(), kp.nms(noise.astype("f4")))


def test_out_is_written_in_place(writable, noise):
    image = writable.put(noise)
    whole = writable.put(np.full((64, 192), 7, np.uint8))
    for device in kp.devices():
        out = whole[:, ::2]
        assert kp.canny(image, 50, 150, out=out, device=device) is out
        assert_same(writable.get(whole)[:, ::2], kp.canny(noise, 50, 150))
        assert (writable.get(whole)[:, 1::2] == 7).all()
        kp.threshold(noise, 99, out=out, device=device)
        assert_same(writable.get(out), kp.threshold(noise, 99))
    both = writable.put(np.zeros((2, 64, 96), np.int16))
    kp.sobel(image, out=(both[0], both[1]))
    assert_same(writable.get(both), np.stack(kp.sobel(noise)))
    kp.threshold(image, 127, out=image)
    assert_same(writable.get(image), kp.threshold(noise, 127))


def test_layouts(kind, colour):
    images = np.stack([colour, colour[::-1]])
    greys = np.stack([kp.to_grey(image) for image in images])
    planar = kind.put(images.transpose(0, 3, 1, 2))
    assert_same(kind.get(kp.to_grey(kind.put(images), layout="NHWC")), greys)
    assert_same(kind.get(kp.to_grey(planar, layout="NCHW")), greys[:, None])
    assert_same(kind.get(kp.to_grey(planar[0], layout="CHW")), greys[:1])
    masks = greys > 99
    for mask, second in (masks[0], masks[0]), (masks, masks[1]), (masks[:, None], masks[1]):
        lists = kp.fast(planar, layout="NCHW", mask=kind.put(mask))
        assert len(lists) == 2
        assert_same_points(lists[1], kp.fast(greys[1], mask=second), kind.get)


def test_each_image_has_its_own_level(kind, photo):
    images = np.stack([photo, photo // 3])
    batch = kind.put(images)
    levels = kp.threshold_level(batch, layout="NHW")
    assert levels.tolist() == kp.threshold_level(list(images))
    expected = np.stack([kp.threshold(images[0], "otsu", 5), kp.threshold(images[1], "otsu", 9)])
    for given in levels, levels.tolist(), kind.put(np.float32(levels.tolist())):
        assert_same(kind.get(kp.threshold(batch, given, [5, 9], layout="NHW")), expected)
        assert_same(kind.get(kp.threshold([batch[0], batch[1]], given, [5, 9])[1]), expected[1])


def test_a_list_of_mixed_sizes(kind, noise):
    square = np.zeros((50, 70), np.uint8)
    square[16:40, 16:48] = 255
    images = [np.zeros((9, 9), np.uint8), square, noise]
    masks = [None, square, noise > 50]
    given = [kind.put(image) for image in images]
    for points, image, mask in zip(kp.fast(given, mask=masks), images, masks, strict=True):
        assert_same_points(points, kp.fast(image, mask=mask), kind.get)
    for edges, image in zip(kp.canny(given, 50, 150), images, strict=True):
        assert_same(kind.get(edges), kp.canny(image, 50, 150))
    assert kp.fast([]) == []


def test_padded_points(kind, noise):
    exact = kp.fast(noise, 120, max_points=300)
    assert 0 < len(exact) < 300
    batch = kp.fast(kind.put([noise, noise * 0]), 120, layout="NHW", max_points=300, padded=True)
    xy, score, size, found = map(kind.get, batch[:4])
    assert batch.descriptors is None
    assert size.tolist() == found.tolist() == [len(exact), 0]
    padding = 300 - len(exact)
    assert_same(xy, np.stack([np.pad(exact.xy, [(0, padding), (0, 0)]), np.zeros((300, 2), "f4")]))
    assert_same(score[0], np.pad(exact.score, (0, padding)))

    one = kp.fast(kind.put(noise), 120, max_points=5, padded=True)
    assert_same(kind.get(one.xy), exact.xy[:5])
    assert (int(one.size), int(one.found)) == (5, exact.found)


def test_a_result_outlives_its_owner_and_is_freed_on_another_thread(kind, photo):
    consumer = kind.module.numpy if kind.library == "jax" else kind.module
    context = kp.Context()
    held = [consumer.from_dlpack(kp.canny(kind.put(photo), 50, 150, context=context))]
    del context
    gc.collect()
    for level in range(5):
        kp.canny(kind.put(255 - photo), level, 9)
    assert_same(kind.get(held[0]), kp.canny(photo, 50, 150))
    thread = threading.Thread(target=held.clear)
    thread.start()
    thread.join()
    assert_same(kind.get(kp.canny(kind.put(photo), 50, 150)), kp.canny(photo, 50, 150))
