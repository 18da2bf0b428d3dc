"""A file may count an axis from the end. The passes must see the same graph either way."""

import numpy as np
import pytest
from support.check import check
from support.tflite_builder import Model
from support.transformer import operator_counts


@pytest.mark.parametrize("axis", [2, -3])
def test_attention_reads_through_a_gather(axis):
    g = Model()
    packed = g.input((1, 2, 3, 5, 4))  # Batch, heads, the three operands, rows and depth.
    query, key, value = (g.op("GATHER", [packed, i], axis=axis) for i in range(3))
    weights = g.op("SOFTMAX", [g.op("BATCH_MATMUL", [query, key], adj_y=True)], beta=1.0)
    g.output(g.op("BATCH_MATMUL", [weights, value]))
    check(g)
    assert operator_counts(g) == {"Attention": 1}


@pytest.mark.parametrize("axis", [3, -1])
def test_a_pointwise_convolution_takes_the_parts_of_a_concatenation(axis, rng):
    g = Model()
    joined = g.op("CONCATENATION", [g.input((1, 3, 5, 16)), g.input((1, 3, 5, 8))], axis=axis)
    weights, bias = (rng.standard_normal(shape, np.float32) for shape in [(4, 1, 1, 24), 4])
    g.output(g.op("CONV_2D", [joined, weights, bias], stride_w=1, stride_h=1))
    check(g)
    assert operator_counts(g) == {"Conv": 1, "Conv+Add": 1}
