"""Deep stacks of layers whose paddings are computed from dynamic extents."""

import numpy as np
import pytest
from support import runner
from support.check import check
from support.litert import random_array
from support.tflite_builder import Model


def ints(*values):
    return np.array(values, np.int32)


def dilated_layer(g, rng, x, blocks, before, after):
    """As the converter writes it: the padding fills the last block, and is cropped again."""
    axes = len(blocks)
    extents = g.op("SLICE", [g.op("SHAPE", [x], np.int32, out_type=np.int32), ints(1), ints(axes)])
    shortfall = g.op("SUB", [g.constant(-before - after), extents])
    extra = g.op("FLOOR_MOD", [shortfall, blocks])
    pads = g.op("PACK", [g.constant(before), g.op("ADD", [extra, after])], values_count=2, axis=1)
    crops = g.op("PACK", [g.constant(0 * before), extra], values_count=2, axis=1)
    x = g.op("SPACE_TO_BATCH_ND", [x, blocks, pads])
    if axes == 1:
        x = g.op("EXPAND_DIMS", [x, ints(1)])
    weights = random_array(rng, (4, 1 if axes == 1 else 3, 3, 4)) / 3
    x = g.op(
        "CONV_2D",
        [x, weights, random_array(rng, (4,))],
        padding="VALID",
        stride_h=1,
        stride_w=1,
        fused_activation_function="RELU_N1_TO_1",
    )
    if axes == 1:
        x = g.op("SQUEEZE", [x], squeeze_dims=[1])
    return x, crops


@pytest.mark.parametrize("space", [(13,), (7, 10)])
@pytest.mark.parametrize("is_plain", [True, False])
def test_dilated_convolutions(rng, space, is_plain):
    g = Model()
    x = g.input((-1, *[-1] * len(space), 4))
    for layer in range(8):
        blocks = ints(2 + layer % 3, 3)[: len(space)]
        before = blocks * (1 + layer % 2)
        y, crops = dilated_layer(g, rng, x, blocks, before, 2 * blocks - before)
        if not is_plain:
            y = g.op("MUL", [y, y])
        x = g.op("ADD", [x, g.op("BATCH_TO_SPACE_ND", [y, blocks, crops])])
    g.output(x)
    check(g, [random_array(rng, (2, *space, 4))], tolerance=1e-4)
    if is_plain:
        model = runner.inspect(g)
        assert model["outputs"][0]["dimensions"] == model["inputs"][0]["dimensions"]
        assert "Transpose" not in model["entry_points"][0]["operators"]


def test_window_partitions(rng):
    """Each layer pads to whole windows, works on those, and crops again."""
    g = Model()
    x = g.input((1, -1, -1, 2))
    for _ in range(8):
        shape = g.op("SHAPE", [x], np.int32, out_type=np.int32)
        extra = g.op("FLOOR_MOD", [g.op("NEG", [shape]), ints(1, 4, 4, 1)])
        pads = g.op("PACK", [g.constant(ints(0, 0, 0, 0)), extra], values_count=2, axis=1)
        windows = g.op("RESHAPE", [g.op("PAD", [x, pads]), ints(-1, 16, 2)])
        windows = g.op("SOFTMAX", [windows], beta=1.0)
        padded = g.op("RESHAPE", [windows, g.op("ADD", [shape, extra])])
        x = g.op(
            "ADD", [x, g.op("STRIDED_SLICE", [padded, ints(0, 0, 0, 0), shape, ints(1, 1, 1, 1)])]
        )
    g.output(x)
    for height, width in [(8, 4), (7, 13)]:
        check(g, [random_array(rng, (1, height, width, 2))])
