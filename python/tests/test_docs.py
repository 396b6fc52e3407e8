"""The manual's examples run, and the stubs match the module."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, Kind
from PIL import Image

import keenpoint as kp

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_of(language):
    found = [
        pytest.param(block, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, block in enumerate(
            re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)
        )
    ]
    assert found
    return found


@pytest.mark.parametrize("block", blocks_of("python"))
def test_python_examples(block, tmp_path, monkeypatch, colour):
    if "cuda" in block:
        Kind("torch-cuda")
    monkeypatch.chdir(tmp_path)
    Image.fromarray(colour).save("photo.jpg")
    if "weights.safetensors" in block:
        state = pytest.importorskip("torch_superpoint").random_state("magic_leap")
        kp.convert_weights(state, "weights.safetensors")
    exec(block, {})


@pytest.mark.parametrize("block", blocks_of("cpp"))
def test_cpp_examples_come_from_programs_that_are_run(block):
    programs = [*(ROOT / "examples").glob("*.cpp"), ROOT / "tests/opencv_test.cpp"]
    assert any("".join(block.split()) in "".join(path.read_text().split()) for path in programs)


def test_the_example_that_matches_two_images(tmp_path, colour):
    paths = [tmp_path / name for name in ("first.png", "second.png", "drawn.png")]
    Image.fromarray(colour).save(paths[0])
    Image.fromarray(colour).rotate(40, Image.Resampling.BICUBIC).resize((480, 320)).save(paths[1])
    printed = subprocess.check_output([sys.executable, ROOT / "examples/match_images.py", *paths])
    good, matches = map(int, re.findall(rb"\d+", printed))
    assert good > max(200, 0.7 * matches)
    drawn = np.array(Image.open(paths[2]))
    assert drawn.shape == (400, 600 + 480, 3)
    assert (drawn[:, :600] != colour).any()


def parameters_of(function):
    return {argument.arg for argument in function.args.args + function.args.kwonlyargs}


def test_stubs_name_every_parameter():
    stubs = ast.parse((Path(kp.__file__).parent / "_core.pyi").read_text()).body
    keywords = {}
    checked = set()
    for node in stubs:
        if isinstance(node, ast.ClassDef):
            inherited = [keywords.get(base.id, set()) for base in node.bases]
            own = {field.target.id for field in node.body if isinstance(field, ast.AnnAssign)}
            keywords[node.name] = own.union(*inherited)
        elif isinstance(node, ast.FunctionDef) and node.name in kp.__all__:
            signature, documentation, _ = getattr(kp, node.name).__nb_signature__[0]
            real = ast.parse(re.sub(r"\\=?\d+", "None", signature) + ": ...").body[0]
            unpacked = keywords[node.args.kwarg.annotation.slice.id] if node.args.kwarg else set()
            assert parameters_of(node) | unpacked == parameters_of(real), node.name
            assert documentation
            checked.add(node.name)
    assert checked == {
        name for name in kp.__all__ if hasattr(getattr(kp, name), "__nb_signature__")
    }
