"""Seeds for the TOSA operators that otherwise have only the conformance suite's files."""

import numpy as np
import pytest
from support.mutants import load_and_run
from support.tosa_builder import Model

SHAPE = (2, 4, 8)
REAL, WHOLE, FLAG = ((SHAPE, dtype) for dtype in (np.float32, np.int32, np.bool_))
NANS = {"nan_mode": "IGNORE"}
WINDOW = {"kernel": [2, 3], "stride": [2, 1], "pad": [0, 0, 1, 1]}
ZERO = np.zeros(1, np.float32)


def node(code, operands, results=None, **fields):
    """An operand is an input's shape and type, a constant array, or a list that is a shape."""
    g = Model()
    add = {
        tuple: lambda x: g.input(*x),
        np.ndarray: lambda x: g.constant(x, x.dtype),
        list: g.shape,
    }
    inputs = [add[type(operand)](operand) for operand in operands]
    g.output(*(g.tensor(*result) for result in results or operands[:1]))
    g.add(code, inputs, g.outputs, **fields)
    return pytest.param(g, id=code)


def real(*shape):
    return shape, np.float32


SEEDS = [
    *(
        node(op, [REAL])
        for op in ["ERF", "SIGMOID", "TANH", "CEIL", "FLOOR", "COS", "SIN", "LOG", "RSQRT"]
    ),
    *(node(op, [WHOLE]) for op in ["BITWISE_NOT", "CLZ"]),
    *(node(f"BITWISE_{op}", [WHOLE, WHOLE]) for op in ["AND", "OR"]),
    *(node(f"LOGICAL_{op}", [FLAG, FLAG]) for op in ["AND", "OR", "XOR"]),
    *(node(op, [REAL, real(1, 4, 1)], **NANS) for op in ["MAXIMUM", "MINIMUM"]),
    *(node(op, [REAL, REAL], [FLAG]) for op in ["EQUAL", "GREATER_EQUAL"]),
    *(node(f"REDUCE_{op}", [FLAG], [((2, 1, 8), np.bool_)], axis=1) for op in ["ALL", "ANY"]),
    *(node(f"REDUCE_{op}", [REAL], [real(2, 1, 8)], axis=1, **NANS) for op in ["MIN", "PRODUCT"]),
    node("POW", [REAL, REAL]),
    node("SELECT", [FLAG, REAL, REAL], [REAL]),
    node("ARGMAX", [REAL], [((2, 8), np.int32)], axis=1, **NANS),
    node("FFT2D", [REAL, REAL], [REAL, REAL], inverse=True),
    node("RFFT2D", [REAL], [real(2, 4, 5)] * 2),
    node("MAX_POOL2D", [real(1, *SHAPE)], [real(1, 1, 4, 8)], **WINDOW, **NANS),
    node(
        "AVG_POOL2D", [real(1, *SHAPE), ZERO, ZERO], [real(1, 1, 4, 8)], **WINDOW, acc_type="FP32"
    ),
    node("CONCAT", [REAL, REAL], [real(2, 8, 8)], axis=1),
    node("REVERSE", [REAL], axis=2),
    node("PAD", [REAL, [0, 1, 2, 0, 1, 1], ZERO], [real(3, 6, 10)]),
    node("SLICE", [REAL, [0, 1, 2], [2, 2, 3]], [real(2, 2, 3)]),
    node("TILE", [REAL, [2, 1, 3]], [real(4, 4, 24)]),
    node("GATHER", [REAL, np.int32([[0, 3, 1]] * 2)], [real(2, 3, 8)]),
    node("SCATTER", [REAL, np.int32([[0, 3, 1]] * 2), real(2, 3, 8)]),
]


@pytest.mark.parametrize("model", SEEDS)
def test_seed_runs(model, tmp_path):
    assert load_and_run(bytes(model), tmp_path)
