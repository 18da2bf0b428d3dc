"""A build for one float model runs it, and names what it lacks. `scripts/size` calls this."""

import os
import shlex
from pathlib import Path

import numpy as np
import pytest
from support import runner
from support.compare import MODEL_TOLERANCE, assert_close
from support.tflite_builder import Model

KEPT = Path(os.environ.get("WEEBILL_ONLY_MODEL", ""))
pytestmark = pytest.mark.skipif(not KEPT.name, reason="no build for one model: run scripts/size")


def use_small_build(monkeypatch):
    monkeypatch.setattr(runner, "COMMAND", shlex.split(os.environ["WEEBILL_OTHER_RUNNER"]))


def one_operator(name, *constants, dtype=np.float32):
    g = Model()
    g.output(g.op(name, [g.input((2, 3), dtype), *constants]))
    return g


def test_runs_its_model(rng, monkeypatch):
    (entry,) = runner.inspect(KEPT)["entry_points"]
    shape = [max(extent, 1) for extent in entry["inputs"][0]["shape"]]
    inputs = [rng.uniform(-1, 1, shape).astype(np.float32)]
    (expected,) = runner.run(KEPT, inputs)
    use_small_build(monkeypatch)
    (output,) = runner.run(KEPT, inputs, threads=2)
    assert_close(output, expected, MODEL_TOLERANCE)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (one_operator("CUMSUM", 0), "CumulativeSum.*leaves out this operator"),
        (one_operator("COS"), "leaves out the function Cos"),
        (one_operator("ADD", [1, 2, 3], dtype=np.int32), "leaves out the type Int32"),
    ],
)
def test_names_what_is_left_out(model, message, monkeypatch):
    with runner.converted(model) as file:
        use_small_build(monkeypatch)
        with pytest.raises(runner.RunnerError, match=f"{message}.*WEEBILL_ONLY_MODELS"):
            runner.inspect(file)


def test_reads_no_other_format(monkeypatch):
    use_small_build(monkeypatch)
    with pytest.raises(runner.RunnerError, match="leaves out all formats but .wbm"):
        runner.inspect(runner.ROOT / "models/fashion_f32.tflite")
