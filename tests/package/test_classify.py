"""examples/classify, built outside the checkout by its README's commands."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from support.litert import LiteRt
from support.package import MODELS, needed_libraries, shell, snippets
from support.runner import ROOT

T_SHIRT = ROOT / "models/t_shirt.png"


@pytest.fixture(scope="module", params=["cmake", "pkg-config"])
def program(request, prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside") / "classify"
    shutil.copytree(ROOT / "examples/classify", folder, ignore=shutil.ignore_patterns("build"))
    (script,) = [s for s in snippets("examples/classify/README.md", "sh") if request.param in s]
    shell(script, folder, prefix=prefix, CFLAGS="-std=c99 -pedantic -Wall -Wextra -Werror")
    assert "libweebill" in needed_libraries(folder / "build/classify")
    return folder / "build/classify"


def call(*arguments):
    result = subprocess.run(arguments, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


def test_agrees_with_litert(program, tmp_path):
    model = ROOT / "models/fashion_f32.tflite"
    # At the input's size, so that no way of resizing enters into it.
    picture = Image.open(T_SHIRT).convert("L").resize((28, 28))
    picture.save(tmp_path / "small.png")
    pixels = np.asarray(picture, np.float32).reshape(1, 28, 28, 1)
    (scores,) = LiteRt(model).run([pixels / 127.5 - 1])
    status, text = call(program, model, tmp_path / "small.png")
    best, score = re.fullmatch(r"class (\d+), score (.*)\n", text).groups()
    assert (status, int(best)) == (0, scores.argmax())
    assert float(score) == pytest.approx(scores.max(), abs=1e-3)  # It prints three places.


def test_the_readmes_t_shirt(program):
    status, text = call(program, ROOT / "models/fashion_int8.tflite", T_SHIRT)
    assert status == 0 and text.startswith("class 0, ")


def test_a_quantized_model_with_labels(program, tmp_path):
    Image.new("RGB", (9, 5), (1, 102, 3)).save(tmp_path / "green.png")
    result = call(program, MODELS / "labelled.tflite", tmp_path / "green.png")
    assert result == (0, "class 1 (green), score 20.000\n")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "usage"),
        (["missing.tflite", T_SHIRT], 1, "missing.tflite"),
        ([MODELS / "labelled.tflite", MODELS / "sums.onnx"], 1, "sums.onnx"),
        ([MODELS / "sums.onnx", T_SHIRT], 1, "picture"),
    ],
)
def test_errors(program, arguments, status, message):
    actual, text = call(program, *arguments)
    assert actual == status and message in text
