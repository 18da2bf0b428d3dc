"""Subgraphs, functions and sequences."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from support import runner
from support.check import check_refused
from support.onnx_builder import Input, OnnxModel
from support.onnx_check import check_onnx


def branch(g, op, *operands, **attributes):
    inner = g.subgraph()
    return inner.output(inner.node(op, *operands, **attributes))


def loop_body(g):
    body = g.subgraph()
    return body, body.input([], np.int64), body.input([], bool)


@pytest.mark.parametrize("flag", [False, True])
def test_nested_branches_capture_and_change_shape(flag, rng):
    g = OnnxModel()
    x, condition = g.input(["n", 3]), g.input([], bool)
    weights = g.constant(rng.random((3, 3), np.float32))
    outer = g.subgraph()
    inner = outer.node(
        "If",
        condition,
        then_branch=branch(g, "Concat", x, weights, axis=0),
        else_branch=branch(g, "Neg", x),
    )
    other = branch(g, "Identity", weights)
    g.output(g.node("If", condition, then_branch=outer.output(inner), else_branch=other))
    check_onnx(g, [rng.random((2, 3), np.float32), np.array(flag)])


def test_known_condition_reads_one_branch():
    g = OnnxModel()
    x = g.input(["n", 3])
    is_three = g.node("Equal", g.node("Shape", x, start=1), [3])
    flat = branch(g, "Reshape", x, [-1])
    g.output(g.node("If", is_three, then_branch=flat, else_branch=branch(g, "Neg", x)))
    check_onnx(g)


def squeezed_if_one(g, x):
    """How PyTorch exports `squeeze` on a dynamic axis."""
    is_one = g.node("Equal", g.node("Shape", x, start=1), [1])
    squeezed = branch(g, "Squeeze", x, [1])
    return g.node("If", is_one, then_branch=squeezed, else_branch=branch(g, "Identity", x))


@pytest.mark.parametrize(("permutation", "good", "bad"), [([0], 1, 2), ([1, 0], 2, 1)])
def test_the_branch_whose_rank_fits_is_kept(permutation, good, bad, rng):
    g = OnnxModel()
    g.output(g.node("Transpose", squeezed_if_one(g, g.input([3, "n"])), perm=permutation))
    check_onnx(g, [rng.random((3, good), np.float32)])
    check_refused(g, "another rank", [rng.random((3, bad), np.float32)])


def test_a_branch_that_cannot_run_is_refused_only_if_taken(rng):
    g = OnnxModel()
    x, condition = g.input([6]), g.input([], bool)
    broken = branch(g, "Reshape", x, [4])
    g.output(g.node("If", condition, then_branch=broken, else_branch=branch(g, "Neg", x)))
    values = rng.random(6, np.float32)
    np.testing.assert_array_equal(runner.run(g, [values, np.array(False)])[0], -values)
    check_refused(g, "then_branch fails", [values, np.array(True)])


@pytest.mark.parametrize("turns", [0, 1, 9])
def test_loop_grows_stacks_and_stops(turns, rng):
    g = OnnxModel()
    x, count = g.input([2]), g.input([], np.int64)
    body, number, _ = loop_body(g)
    grown = body.node("Concat", body.input([None]), x, axis=0)
    scaled = body.node("Mul", x, body.node("Cast", number, to=TensorProto.FLOAT))
    body.output(body.node("Less", number, 4), grown, scaled)
    g.output(*g.node_outputs("Loop", 2, count, np.array(True), x, body=body))
    check_onnx(g, [rng.random(2, np.float32), np.array(turns)])


def test_loop_stacks_what_data_shapes():
    g = OnnxModel()
    size = g.input([1], np.int64)
    body, number, goes_on = loop_body(g)
    body.output(body.node("Identity", goes_on), body.node("Expand", number, size))
    g.output(g.node("Loop", 3, np.array(True), body=body))
    check_onnx(g, [np.array([4])])


def test_loop_without_a_count():
    g = OnnxModel()
    body, _, _ = loop_body(g)
    doubled = body.node("Mul", body.input([]), 2.0)
    body.output(body.node("Less", doubled, 100.0), doubled)
    g.output(g.node("Loop", None, np.array(True), Input([]), body=body))
    check_onnx(g, [np.array(3, np.float32)])


def test_scan_along_any_axis_in_either_direction():
    g = OnnxModel()
    body = g.subgraph()
    total = body.node("Add", body.input([2, 3]), body.input([2, 3]))
    body.output(total, body.node("Mul", total, body.input([3])))
    operands = [Input([2, 3]), Input([2, "n", 3]), Input(["n", 3])]
    order = {"scan_input_axes": [-2, 0], "scan_input_directions": [1, 0]}
    order |= {"scan_output_axes": [2], "scan_output_directions": [1]}
    g.output(*g.node_outputs("Scan", 2, *operands, body=body, num_scan_inputs=2, **order))
    check_onnx(g)


def test_sequences():
    g = OnnxModel()
    x = g.input(["n", 5])
    columns = g.node("SplitToSequence", x, axis=1, keepdims=0)
    last = g.node("SequenceAt", g.node("SplitToSequence", x, 2, axis=-1), -1)
    columns = g.node("SequenceErase", columns, 1)
    columns = g.node("SequenceInsert", columns, g.node("SequenceAt", columns, -1), 0)
    pair = g.node("SequenceConstruct", x, last)
    g.output(g.node("ConcatFromSequence", columns, axis=-1, new_axis=1))
    g.output(g.node("ConcatFromSequence", pair, axis=1), g.node("SequenceLength", columns))
    check_onnx(g)


def test_loop_that_appends_to_a_sequence():
    g = OnnxModel()
    x = g.input([3, "n"])
    body, number, goes_on = loop_body(g)
    rows = helper.make_tensor_sequence_value_info("rows", TensorProto.FLOAT, None)
    body.graph.input.append(rows)
    longer = body.node("SequenceInsert", "rows", body.node("Gather", x, number), 0)
    body.output(body.node("Identity", goes_on), longer)
    rows = g.node("Loop", 3, np.array(True), g.node("SequenceEmpty"), body=body)
    check_onnx(g.output(g.node("ConcatFromSequence", rows, axis=0)))


FUNCTIONS = [
    """<domain: "local", opset_import: ["": 18]>
    Leak <slope: float = 0.5> (x, low) => (y, unused) {
        leaked = LeakyRelu <alpha: float = @slope> (x)
        y = Clip (leaked, low)
        unused = Neg (x)
    }""",
    """<domain: "local", opset_import: ["": 18, "local": 1]>
    Twice <slope> (x, flag) => (y) {
        y = If (flag) <
            then_branch = a () => (float[n] p) { p, r = local.Leak <slope: float = @slope> (x) },
            else_branch = b () => (float[n] q) { q = Add (x, x) }>
    }""",
]


def test_functions_with_references_defaults_and_inputs_left_out(rng):
    g = OnnxModel(18)
    g.functions = [onnx.parser.parse_function(text) for text in FUNCTIONS]
    x, flag = g.input([9]), g.input([], bool)
    g.output(g.node_outputs("Leak", 2, x, -0.1, domain="local")[0])
    g.output(g.node("Twice", x, flag, domain="local", slope=3.0))
    check_onnx(g, [rng.standard_normal(9, np.float32), np.array(True)])
