"""A list of images is one batch, and each result is that of the image on its own."""

import numpy as np
import pytest
from helpers import assert_same, assert_same_points

import keenpoint as kp


@pytest.fixture
def mixed(photo, noise):
    crops = [photo[7 * i : 90 + 11 * i, 200 - 9 * i : 300] for i in range(18)]
    return [photo * 0, noise, photo[:1, :1], *crops, photo]


@pytest.mark.parametrize(
    "detect",
    [
        kp.fast,
        lambda images: kp.fast(images, 1, nms=False),  # Outgrows a GPU's first room.
        lambda images: kp.shi_tomasi(images, max_points=100, min_distance=5),
        lambda images: kp.harris(images, levels=3, cell=32, per_cell=2),
        lambda images: kp.orb(images, 300),
        lambda images: kp.orb(images, None),
    ],
)
def test_points(kind, mixed, detect):
    for points, image in zip(detect([kind.put(image) for image in mixed]), mixed, strict=True):
        assert_same_points(points, detect(image), kind.get)


def test_padded_points(kind, mixed):
    lists = kp.fast([kind.put(image) for image in mixed], max_points=50, padded=True)
    for points, image in zip(lists, mixed, strict=True):
        assert_same(kind.get(points.xy)[: int(points.size)], kp.fast(image, max_points=50).xy)


def test_maps(kind, mixed):
    images = [kind.put(image) for image in mixed]
    edges, gradients = kp.canny(images, 50, 150), kp.sobel(images)
    binary = kp.threshold(images, list(range(len(mixed))))
    for i, image in enumerate(mixed):
        assert_same(kind.get(edges[i]), kp.canny(image, 50, 150))
        assert_same(kind.get(gradients[i][1]), kp.sobel(image)[1])
        assert_same(kind.get(binary[i]), kp.threshold(image, i))
    assert kp.threshold_level(images) == [kp.threshold_level(image) for image in mixed]


def test_images_may_live_in_different_places(kind, mixed):
    images = [kind.put(image) if i % 2 else image for i, image in enumerate(mixed)]
    for device in None, "cpu", kind.device:
        lists, edges = kp.fast(images, device=device), kp.canny(images, 50, 150, device=device)
        for i, image in enumerate(mixed):
            get = kind.get if i % 2 else np.asarray
            assert_same_points(lists[i], kp.fast(image), get)
            assert_same(get(edges[i]), kp.canny(image, 50, 150))


def test_thousands_of_small_images(writable, noise):
    lists = kp.fast([writable.put(noise[:16, :16]), writable.put(noise[:20, :24])] * 1500)
    assert [len(points) for points in lists[:2]] * 1500 == list(map(len, lists))
    assert_same_points(lists[-1], kp.fast(noise[:20, :24]), writable.get)


def test_a_bad_image_leaves_the_next_call_sound(kind, mixed):
    images = [kind.put(image) for image in mixed]
    with pytest.raises(TypeError, match=r"image\.type is s16"):
        kp.fast([*images, kind.put(mixed[1].astype("i2"))])
    assert_same_points(kp.fast(images)[1], kp.fast(mixed[1]), kind.get)
    assert kp.fast([]) == []
