import subprocess
import sys

import numpy as np


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def assert_same_points(actual, expected, get=np.asarray):
    assert actual.found == expected.found
    for name in "xy", "score", "level", "angle", "descriptors":
        if getattr(expected, name) is None:
            assert getattr(actual, name) is None
        else:
            assert_same(get(getattr(actual, name)), getattr(expected, name))


def run_python(code, cwd=None):
    """Runs code in a fresh interpreter, and returns what it printed."""
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=200, cwd=cwd
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
