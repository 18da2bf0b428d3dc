"""Seeds for the ONNX operators that otherwise have only ONNX's own test files.

Attributes are spelled out, since a mutation seldom adds one.
"""

import numpy as np
import pytest
from support.mutants import load_and_run
from support.onnx_builder import Input, one_node

ROWS, IMAGE = Input(["n", 4]), Input([2, 4, 5, 6])
FLAGS, BITS = Input(["n", 4], bool), Input(["n", 4], np.uint8)
UNARY = "Acos Acosh Asin Asinh Atan Atanh Cos Cosh IsNaN Log Mish Round Sign Sin Sinh Tan"


def ones(*shape):
    return np.ones(shape, np.float32)


def node(op, *operands, opset=24, **attributes):
    return pytest.param(one_node(op, *operands, opset=opset, **attributes), id=op)


SEEDS = [
    *(node(op, ROWS) for op in UNARY.split()),
    *(node(op, FLAGS, FLAGS) for op in ["And", "Or", "Xor"]),
    *(node(f"Bitwise{op}", BITS, BITS) for op in ["And", "Or", "Xor"]),
    *(
        node(f"{op}Window", 9, periodic=0, output_datatype=1)
        for op in ["Blackman", "Hamming", "Hann"]
    ),
    node("Not", FLAGS),
    node("BitwiseNot", BITS),
    node("BitShift", BITS, BITS, direction="LEFT"),
    node("BitCast", ROWS, to=6, opset=26),
    node("GreaterOrEqual", ROWS, 0.5),
    node("IsInf", ROWS, detect_negative=0, detect_positive=1),
    node("Celu", ROWS, alpha=2.0),
    node("Selu", ROWS, alpha=2.0, gamma=3.0),
    node("Shrink", ROWS, bias=1.0, lambd=0.5),
    node("CumProd", ROWS, 1, exclusive=1, reverse=1, opset=26),
    node("EyeLike", ROWS, k=1, dtype=7),
    node("RandomUniformLike", ROWS, low=1.0, high=2.0, seed=3.0, dtype=1),
    node("GlobalMaxPool", IMAGE),
    node("DepthToSpace", IMAGE, blocksize=2, mode="DCR"),
    node("MeanVarianceNormalization", IMAGE, axes=[0, 2, 3]),
    node("CenterCropPad", IMAGE, [3, 9], axes=[2, -1]),
    node("AffineGrid", Input([2, 2, 3]), [2, 3, 4, 5], align_corners=1),
    node("AffineGrid", Input([2, 3, 4]), [2, 3, 2, 4, 5], align_corners=0),
    node(
        "Col2Im",
        Input([2, 12, 9]),
        [4, 5],
        [2, 2],
        dilations=[1, 1],
        pads=[0, 0, 0, 1],
        strides=[1, 2],
    ),
    node(
        "DeformConv",
        *(IMAGE, ones(4, 2, 2, 2), Input([2, 16, 4, 5]), ones(4), Input([2, 8, 4, 5])),
        **{"group": 2, "offset_group": 2, "kernel_shape": [2, 2], "pads": [0, 0, 0, 0]},
        **{"strides": [1, 1], "dilations": [1, 1]},
    ),
    node("MelWeightMatrix", 8, 16, 8192, 0.0, 4096.0, output_datatype=1),
    node(
        "NegativeLogLikelihoodLoss",
        Input([3, 4]),
        [0, 3, 1],
        ones(4),
        ignore_index=1,
        reduction="mean",
    ),
    node(
        "SoftmaxCrossEntropyLoss", Input([1, 4, 2]), [[0, 3]], ones(4), outputs=2, reduction="sum"
    ),
    node("ReverseSequence", Input([3, 4]), [1, 4, 2], batch_axis=0, time_axis=1),
    node("Scatter", Input([3, 4]), [[0, 2]], Input([1, 2]), axis=1, opset=9),
    node("TensorScatter", IMAGE, Input([2, 4, 2, 6]), [1, 4], axis=2, mode="circular"),
    node("TensorScatter", IMAGE, Input([2, 4, 2, 6]), [1, 3], axis=-2, mode="linear"),
    node("RotaryEmbedding", IMAGE, ones(2, 5, 3), ones(2, 5, 3), interleaved=1),
    node(
        "RotaryEmbedding",
        *(Input([1, 2, 12]), ones(7, 2), ones(7, 2), [[3, 4]]),
        **{"num_heads": 2, "rotary_embedding_dim": 4},
    ),
]


@pytest.mark.parametrize("model", SEEDS)
def test_seed_runs(model, tmp_path):
    assert load_and_run(model.unchecked(), tmp_path)
