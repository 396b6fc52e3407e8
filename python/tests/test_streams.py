"""Work is ordered on the caller's stream, and can be captured."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import assert_same, assert_same_points

import keenpoint as kp

FEATURES = {"max_points": 200, "min_distance": 8}
HALF_A_SECOND = 10**9  # In GPU cycles.


def detect(image):
    return kp.canny(image, 50, 150), kp.shi_tomasi(image, padded=True, **FEATURES)


def assert_results(results, photo, get):
    edges, points = results
    assert_same(get(edges), kp.canny(photo, 50, 150))
    assert_same(get(points.xy)[: int(points.size)], kp.shi_tomasi(photo, **FEATURES).xy)


def test_pytorch_calls_queue_behind_a_busy_stream(torch_cuda, photo):
    torch = torch_cuda.module
    pinned = torch.from_numpy(photo).pin_memory()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        image = torch_cuda.put(photo * 0)
        detect(image)
        torch.cuda._sleep(HALF_A_SECOND)
        (slept := torch.cuda.Event()).record(stream)
        image.copy_(pinned, non_blocking=True)
        results = detect(image)
        assert not slept.query()
        assert_results(results, photo, torch_cuda.get)


def test_cupy_calls_queue_behind_a_busy_stream(cupy_cuda, photo):
    cupy = cupy_cuda.module
    spin = f"for (long long t = clock64(); clock64() - t < {HALF_A_SECOND};) {{}}"
    sleep = cupy.RawKernel(f'extern "C" __global__ void spin() {{ {spin} }}', "spin")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        source, image = cupy_cuda.put(photo), cupy_cuda.put(photo * 0)
        detect(image)
        sleep((1,), (1,), ())
        slept = stream.record()
        image[...] = source
        results = detect(image)
        assert not slept.done
        assert_results(results, photo, cupy_cuda.get)


def test_tracks_on_the_gpu_are_used_without_waiting(torch_cuda, photo):
    torch = torch_cuda.module
    tracks = kp.shi_tomasi(photo, **FEATURES).xy[:50]
    expected = kp.shi_tomasi(photo, avoid=tracks, **FEATURES).refined(photo)

    def top_up():
        points = kp.shi_tomasi([image] * 2, avoid=[xy] * 2, padded=True, **FEATURES)[1]
        return kp.describe_orb(image, kp.refine(image, points.xy))

    with torch.cuda.stream(stream := torch.cuda.Stream()):
        image, xy = torch_cuda.put(photo), torch_cuda.put(tracks)
        top_up()
        top_up()
        torch.cuda._sleep(HALF_A_SECOND)
        (slept := torch.cuda.Event()).record(stream)
        described = top_up()
        assert not slept.query()
        assert_same(torch_cuda.get(described.xy), expected.xy)


def test_streams_may_come_and_go(cupy_cuda, noise):
    streams = [cupy_cuda.module.cuda.Stream(non_blocking=True) for _ in range(40)]
    while streams:
        with streams.pop():
            assert_same_points(kp.fast(cupy_cuda.put(noise)), kp.fast(noise), cupy_cuda.get)


def test_eight_threads_with_a_stream_each(torch_cuda, photo):
    torch = torch_cuda.module

    def work(index):
        picture = np.roll(photo, 31 * index, axis=1)
        expected = kp.fast(picture, 10 + index)
        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(20):
                points = kp.fast(torch_cuda.put(picture), 10 + index)
                assert_same_points(points, expected, torch_cuda.get)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def test_a_graph_replays_on_new_images_after_its_thread_has_ended(torch_cuda, photo):
    torch = torch_cuda.module
    image = torch_cuda.put(photo * 0)
    graph = torch.cuda.CUDAGraph()

    def capture():
        with torch.cuda.graph(graph):
            with pytest.raises(kp.DeviceError, match="being captured"):
                kp.fast(image)
            return detect(image)

    with ThreadPoolExecutor(1) as pool:
        results = pool.submit(capture).result()
    for picture in photo, photo.T, photo * 0:
        image.copy_(torch_cuda.put(picture))
        graph.replay()
        assert_results(results, picture, torch_cuda.get)
