"""Imports, threads, forks and exits."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import assert_same_points, run_python

import keenpoint as kp

PICTURE = """
import keenpoint as kp, numpy as np, os
image = np.random.default_rng(1).integers(0, 256, (1000, 1000), np.uint8)
"""


def test_importing_and_cpu_work_load_no_library_or_driver():
    assert (
        run_python("""
import sys, keenpoint as kp
print([name for name in ("numpy", "torch", "cupy", "jax", "PIL", "cv2") if name in sys.modules])
import numpy as np
kp.fast(np.zeros((9, 9), np.uint8))
print([name for name in ("libcuda", "libOpenCL") if name in open("/proc/self/maps").read()])
""")
        == "[]\n[]"
    )


@pytest.mark.parametrize("context", [None, kp.Context(threads=2)])
def test_eight_threads(photo, context):
    def detect(index):
        return kp.fast(photo[index:], 10 + index, context=context)

    expected = [detect(index) for index in range(8)]
    with ThreadPoolExecutor(8) as pool:
        for index, points in enumerate(pool.map(detect, list(range(8)) * 20)):
            assert_same_points(points, expected[index % 8])


def test_the_gil_is_released():
    image = np.zeros((2000, 2000), np.uint8)
    ticked = threading.Event()
    gate = threading.Lock()
    gate.acquire()
    thread = threading.Thread(target=lambda: gate.acquire() and ticked.set())
    out = kp.canny(image, 50, 150)
    interval = sys.getswitchinterval()
    # From here on the other thread runs only if a call lets it.
    sys.setswitchinterval(1000)
    try:
        thread.start()
        gate.release()
        assert any(kp.canny(image, 50, 150, out=out) is out and ticked.is_set() for _ in range(999))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_set_num_threads():
    count = "kp.fast(image); print(len(os.listdir('/proc/self/task')) - before)\n"
    started = run_python(
        f"{PICTURE}before = len(os.listdir('/proc/self/task'))\n"
        f"kp.set_num_threads(1); {count}kp.set_num_threads(2); {count}"
        "print(min(len(os.sched_getaffinity(0)) - 1, 1))"
    ).split()
    assert started[:2] == ["0", started[2]]


def test_forked_data_loader_workers():
    pytest.importorskip("torch")
    code = """
import torch
expected = len(kp.fast(image))
class Corners(torch.utils.data.Dataset):
    def __len__(self): return 6
    def __getitem__(self, index): return len(kp.fast(torch.from_numpy(image)))
loader = torch.utils.data.DataLoader(Corners(), num_workers=2, multiprocessing_context="fork")
print([int(count) for count in loader] == [expected] * 6)
"""
    assert run_python(PICTURE + code) == "True"


def in_forked_child(before, call):
    return run_python(f"""{PICTURE}{before}
if os.fork() == 0:
    try:
        print({call})
    except kp.DeviceError as error:
        print(error)
else:
    assert os.wait()[1] == 0
""")


def test_a_forked_child_works_on_the_cpu():
    assert in_forked_child("n = len(kp.fast(image))", "len(kp.fast(image)) == n") == "True"


BUSY = """
import threading, time
def work(call, side):
    while True:
        call(image[:side, :side])
for call in kp.fast, kp.sobel, kp.orb, lambda part: kp.harris([part, part]):
    for side in 50, 1000:
        threading.Thread(target=work, args=(call, side), daemon=True).start()
time.sleep(0.05)
"""


def test_the_interpreter_exits_with_work_in_flight():
    """A handler from before the import runs late, and may still have a thread make calls."""
    handler = """
import atexit, threading
asked, answered = threading.Event(), threading.Event()
def answer():
    asked.wait()
    print(len(kp.fast(image, max_points=7)))
    answered.set()
threading.Thread(target=answer, daemon=True).start()
atexit.register(lambda: (asked.set(), answered.wait()))
"""
    assert run_python(handler + PICTURE + BUSY) == "7"


def test_a_child_forked_with_work_in_flight_works_and_exits():
    assert in_forked_child(BUSY, "len(kp.fast(image, max_points=7))") == "7"


def test_a_forked_child_is_told_to_spawn_for_a_gpu():
    gpus = kp.devices()[1:]
    if not gpus:
        pytest.skip("no GPU")
    for device in gpus:
        call = f"kp.canny(image, 1, 2, device='{device}')"
        assert "spawn" in in_forked_child(call, call)
        assert "spawn" in in_forked_child("kp.devices()", call)


@pytest.mark.usefixtures("torch_cuda")
def test_it_is_told_so_if_another_library_started_cuda():
    before = "import torch; torch.zeros(1, device='cuda')"
    assert "spawn" in in_forked_child(before, "kp.fast(image, device='cuda')")
