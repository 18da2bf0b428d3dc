"""ONNX's own node tests, from the `onnx` package, run as they are.

Each must pass at ONNX's tolerance, unless `refused_cases.txt` lists it: then it must be refused by
name. A few are `DISPUTED`. Choose an operator's cases with `-k`, as in `-k Softmax`.
"""

from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, numpy_helper
from support import runner
from support.onnx_runtime import OnnxRuntime

FOLDER = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
RELATIVE, ABSOLUTE = 1e-3, 1e-7  # ONNX's own tolerance.
TYPES = {
    TensorProto.DataType.Value(name)
    for name in "BOOL FLOAT16 FLOAT INT8 UINT8 INT16 UINT16 INT32 UINT32 INT64".split()  # noqa: SIM905
}


def is_random(node):
    trains = node.op_type == "Dropout" and len(node.input) == 3
    return trains or node.op_type.startswith(("Random", "Bernoulli"))


def read_cases():
    """The operators of each case that is not random, and has only `TYPES` at its ends."""
    cases = {}
    for path in sorted(FOLDER.glob("*/model.onnx")):
        graph = onnx.load_model_from_string(path.read_bytes()).graph
        ends = {value.type.tensor_type.elem_type for value in [*graph.input, *graph.output]}
        if ends <= TYPES and not any(map(is_random, graph.node)):
            cases[path.parent.name] = sorted({node.op_type for node in graph.node})
    return cases


CASES = read_cases()
LINES = (Path(__file__).parent / "refused_cases.txt").read_text().splitlines()
PATTERNS = [pattern for line in LINES for pattern in line.partition("#")[0].split()]
REFUSED = {name for name in CASES if any(fnmatchcase(name, pattern) for pattern in PATTERNS)}


def by_onnx_runtime(model, inputs):
    return OnnxRuntime(model).run(inputs)


def by_inverse_transform(_model, inputs):
    signal = np.fft.ifft(inputs[0].astype(np.float64) @ [1, 1j], axis=1)
    return [np.stack([signal.real, signal.imag], axis=-1).astype(np.float32)]


def by_saturating_product(_model, inputs):
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = (x.astype(np.float64) for x in inputs)
    steps = np.rint((a - a_zero) @ (b - b_zero) * (a_scale * b_scale / scale))
    return [np.clip(steps + zero, -128, 127).astype(np.int8)]


# Cases whose stored results are not what the specification defines, and what gives that instead.
DISPUTED = {
    # They store float32 rounding noise, of 1.9e-7, where the exact result is 0.
    "test_dft_inverse": by_inverse_transform,
    "test_dft_inverse_opset19": by_inverse_transform,
    # Indices are flat positions in the output. It takes them in a smaller image, and pads that.
    "test_maxunpool_export_with_output_shape": by_onnx_runtime,
    # Quantizing saturates. They store results that have wrapped round.
    "test_qlinearmatmul_2D_int8_float16": by_saturating_product,
    "test_qlinearmatmul_2D_int8_float32": by_saturating_product,
    "test_qlinearmatmul_3D_int8_float16": by_saturating_product,
    "test_qlinearmatmul_3D_int8_float32": by_saturating_product,
    # align_corners divides by the resized tensor's length less 1. They use it before rounding.
    "test_resize_downsample_scales_cubic_align_corners": by_onnx_runtime,
    "test_resize_downsample_scales_linear_align_corners": by_onnx_runtime,
}


def label(name):
    return f"{CASES[name][0]}-{name}" if len(CASES[name]) == 1 else name


def read_tensors(name, stem):
    folder = FOLDER / name / "test_data_set_0"
    paths = [folder / f"{stem}_{i}.pb" for i in range(len(list(folder.glob(f"{stem}_*"))))]
    return [numpy_helper.to_array(onnx.load_tensor_from_string(p.read_bytes())) for p in paths]


def assert_gives(name, expected):
    actual = runner.run(FOLDER / name / "model.onnx", read_tensors(name, "input"))
    for i, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        relative = RELATIVE if theirs.dtype.kind == "f" else 0
        np.testing.assert_allclose(
            ours, theirs, relative, ABSOLUTE, err_msg=f"output {i}", strict=True
        )


def test_enough_cases_pass():
    assert len(CASES) == 1365
    assert len(CASES) - len(REFUSED) - len(DISPUTED) >= 1100
    assert all(any(fnmatchcase(name, pattern) for name in CASES) for pattern in PATTERNS)


@pytest.mark.parametrize("name", sorted(CASES.keys() - REFUSED - DISPUTED.keys()), ids=label)
def test_passes(name):
    assert_gives(name, read_tensors(name, "output"))


@pytest.mark.parametrize("name", sorted(DISPUTED), ids=label)
def test_follows_the_specification(name):
    expected = DISPUTED[name](FOLDER / name / "model.onnx", read_tensors(name, "input"))
    assert_gives(name, expected)
    assert not np.allclose(expected[0], read_tensors(name, "output")[0], RELATIVE, ABSOLUTE)


@pytest.mark.parametrize("name", sorted(REFUSED), ids=label)
def test_is_refused_by_name(name):
    names = [*CASES[name], "node '[^']+'"]  # Of an operator, or of a node.
    with pytest.raises(runner.RunnerError, match="|".join(names)):
        runner.run(FOLDER / name / "model.onnx", read_tensors(name, "input"))
