"""`weebill compare`. `statistics_test.cc` tests its verdicts, and no test here needs one."""

import json

import numpy as np
import pytest
from support import runner
from support.onnx_builder import OnnxModel
from support.tflite_builder import Model, int8


def compare(*arguments):
    """One round, which is too few to tell."""
    result = runner.json_of("compare", *arguments, "--max-secs", 1e-6)
    assert (result["verdict"], result["rounds"]) == ("inconclusive", 1)
    return result


def test_the_exit_status_follows_the_interval(layers):
    result = runner.call("compare", layers(1), layers(4), "--rounds", 10, "--json")
    report = json.loads(result.stdout)
    ratios = np.divide(report["b"]["round_ms"], report["a"]["round_ms"])
    expected = {"low": ratios.min(), "median": np.median(ratios), "high": ratios.max()}
    assert report["ratio"] == pytest.approx(expected)
    is_shown = ratios.min() > 1.05
    assert (report["verdict"] == "regression", result.returncode) == (is_shown, int(is_shown))
    assert "conv1" in [change["name"] for change in report["node_changes"] if change["a_ms"] == 0]


def test_text(layers):
    lines = runner.output_of("compare", layers(1), layers(1), "--max-secs", 1e-6).splitlines()
    assert lines[-1].startswith("inconclusive: noise hides whether B is more than 5% slower")
    assert lines[-3].split()[:2] == ["0", "0"]


@pytest.mark.parametrize("onnx_first", [False, True])
def test_inputs_cross_formats_layouts_and_types(work, onnx_first):
    planar = OnnxModel()
    planar.output(planar.node("Relu", planar.input(["n", 3, 4, 5], name="image")))
    packed = Model()
    packed.output(packed.op("RELU", [packed.input((1, 4, 5, 3), int8(1 / 100), "pixels")]))
    paths = [work.save(packed), work.save(planar)][:: -1 if onnx_first else 1]
    values = work.save(np.linspace(0, 0.9, 60, dtype=np.float32).reshape(1, 3, 4, 5))
    (drift,) = compare(*paths, "--input", f"image={values}")["drift"]
    assert drift["difference"]["largest_magnitude"] == pytest.approx(0.9)
    assert 0 < drift["difference"]["largest"] <= 0.5001 / 100
    (drift,) = compare(*paths, "--shape", "image=1x3x4x5")["drift"]
    assert drift["difference"]["largest"] <= 0.5001 / 100


def test_drift_is_in_real_numbers(work):
    def adding(amount, name):
        model = Model()
        model.output(model.op("ADD", [model.input((4,), name=name), amount]))
        return work.save(model)

    (drift,) = compare(adding(1.0, "x"), adding(1.5, "y"), "--value", "y=2")["drift"]
    assert drift["difference"] == {"largest": 0.5, "rms": 0.5, "largest_magnitude": 3}


def test_models_with_other_inputs_are_still_timed(layers):
    result = compare(layers(1), layers(1, (1, 6, 6, 8)))
    assert result["drift"] is None
    assert result["b"]["shapes"] == {"x": [1, 6, 6, 8]}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--max-regression 5", "such as 5%"),
        ("--max-regression -1%", "such as 5%"),
        ("--rounds 9", "from 10"),
        ("--value c=1", "the inputs are"),
    ],
)
def test_wrong_calls(work, subtract, flags, cause):
    assert cause in work.refusal(2, "compare", subtract, subtract, *flags.split())
