"""`weebill run --dump` and `verify --expect`."""

import json

import numpy as np
import pytest
from support import litert, runner
from support.tflite_builder import Model, int8


@pytest.fixture
def fused(work):
    """The tensor "../doubled" is lost when the model is fused."""
    model = Model()
    doubled = model.tensor((2,), np.float32, "../doubled")
    model.op("MUL", [model.input((2,), name="x"), 2.0], doubled)
    model.output(model.op("RELU", [doubled], model.tensor((2,), np.float32, "y")))
    return work.save(model)


def test_any_tensor_can_be_dumped(work, fused):
    flags = ("--value", "x=-1,3", "--dump", "../doubled", "--dump", "y", "--dump", "x")
    arrays, notes = work.outputs(fused, *flags)
    assert [list(array) for array in arrays] == [[-2, 6], [0, 6], [-1, 3], [0, 6]]
    assert "saved '../doubled' as " in notes and "dump_0.npy" in notes
    assert "'../doubled'" in work.refusal(2, "run", fused, "--value", "x=1", "--dump", "tripled")


def test_a_stream_dumps_each_run(work, fused):
    frames = work.save(np.float32([[1, 2], [3, -4]]))
    (doubled, _), _ = work.outputs(fused, "--stream", "--input", frames, "--dump", "../doubled")
    assert doubled.tolist() == [[2, 4], [6, -8]]


def test_expectations(work, fused):
    def verify(output, *flags):
        flags += ("--expect", f"../doubled={work.save(np.float64([-2, 6]))}", "--json")
        expected = work.save(np.float32(output))
        result = runner.call("verify", fused, "--value", "x=-1,3", "--expect", expected, *flags)
        report = json.loads(result.stdout)
        assert result.returncode == (0 if report["ok"] else 1)
        assert report["expected"][1]["ok"]
        return report["expected"][0].get("how")

    assert verify([0, 6.005]) is None
    assert "most at element 1 with 6 against 6.01" in verify([0, 6.01])
    assert verify([0, 6.01], "--tolerance", 0.01) is None
    assert "against nan" in verify([0, np.nan])
    assert "float32 [1, 2]" in verify([[0, 6]])
    assert "missing for 'x'" in work.refusal(2, "verify", fused, "--expect", "y=y.npy")
    assert "'y'" in work.refusal(2, "verify", fused, "--value", "x=1", "--expect", "z=y.npy")


@pytest.mark.parametrize(
    ("kind", "expected", "status"),
    [
        (int8(0.5, 2), np.int8([7]), 0),
        (int8(0.5, 2), np.int8([8]), 1),
        (int8(0.5, 2), np.float32([2.4]), 0),
        (int8(0.5, 2), np.float32([6]), 1),
        (np.int32, np.int64([6]), 0),
        (np.int32, np.int64([7]), 1),
    ],
)
def test_integers_are_stored_and_floats_real(work, kind, expected, status):
    flags = ("--value", "x=6", "--expect", work.save(expected))
    assert runner.call("verify", work.identity((1,), kind), *flags).returncode == status


@pytest.mark.parametrize("name", ["fashion_f32.tflite", "fashion_int8.tflite"])
def test_another_engines_results_pass(work, models, rng, name):
    pixels = rng.uniform(-1, 1, (1, 28, 28, 1)).astype(np.float32)
    image = (127 * pixels).astype(np.int8) if "int8" in name else pixels
    (scores,) = litert.LiteRt(models / name).run([image])
    arguments = ("verify", models / name, "--input", work.save(image), "--expect")
    assert runner.output_of(*arguments, work.save(scores)).startswith("ok: ")
    assert runner.call(*arguments, work.save(np.roll(scores, 1))).returncode == 1
