"""What the conformance cases lack: graphs of several operators, variables, and load options."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import runner
from support.tosa_builder import Model
from support.tosa_reference import run_reference


def check(g, inputs, tolerance=1e-5):
    expected = run_reference(g, inputs)
    for isa in runner.isas():
        for ours, theirs in zip(runner.run(g, inputs, isa=isa), expected, strict=True):
            assert_allclose(ours, theirs, tolerance, tolerance, err_msg=isa, strict=True)


def operators(g):
    return [node["op"] for node in runner.nodes(g)]


def normal(rng, *shape):
    return rng.standard_normal(shape, np.float32)


def test_operators_in_any_order(rng):
    g = Model()
    x = g.input((3,))
    g.output(g.op("SUB", [g.op("EXP", [x]), g.op("ABS", [g.constant([-1, 2, -3])])]))
    g.operators.reverse()
    values = normal(rng, 3)
    assert_allclose(runner.run(g, [values]), [np.exp(values) - [1, 2, 3]], atol=1e-5)


def test_the_default_stamp_of_arms_tools_and_shapes_as_tensors():
    g = Model()
    g.version, g.writer_version = (1, 1, 0), (2026, 11, 0)
    shape = g.tensor((1,), "SHAPE", data=np.int64([2]).tobytes())
    g.add("CONST_SHAPE", [], [shape])
    g.output(g.op("RESHAPE", [g.input((2, 1)), shape], (2,)))
    assert_array_equal(runner.run(g, [np.float32([[1], [2]])]), [[1, 2]])


def test_data_after_the_flatbuffer():
    g = Model()
    g.output(g.op("ADD", [g.input((2,)), g.constant([0, 0], name="far")]))
    g["far"].update(data=None, offset=1001, size=8)
    content = bytes(g).ljust(1001, b"\0") + np.float32([10, 20]).tobytes()
    assert_array_equal(runner.run(content, [np.float32([1, 2])]), [[11, 22]])


def test_any_tensor_may_be_the_output():
    g = Model()
    g.output(g.op("CAST", [g.op("ABS", [g.input((2,))], name="size")], dtype="BF16"))
    assert_array_equal(runner.run(g, [np.float32([-1, 2])], flags=["--output", "size"]), [[1, 2]])


def test_inspect_says_what_a_file_needs():
    g = Model()
    g.output(g.op("LOGICAL_NOT", [g.input((2,), bool)]))
    assert runner.inspect(g)["requirements"] == ["PRO-INT or PRO-FP"]
    g.output(g.op("ARGMAX", [g.input((2,), np.int16)], (), np.int32, axis=0))
    g.output(g.op("VARIABLE_READ", [g.variable("v", [1])]))
    with runner.converted(g) as wbm:
        assert "PRO-INT, PRO-FP, EXT-INT16, EXT-VARIABLE" in runner.output_of("inspect", wbm)


@pytest.mark.parametrize(
    ("read", "write"), [("VARIABLE_READ", "VARIABLE_WRITE"), ("IDENTITY", "IDENTITY")]
)
def test_a_variable_lasts_between_runs(read, write):
    g = Model()
    total = g.variable("total", [10, 20])
    before = g.op(read, [total])
    g.add(write, [g.op("ADD", [before, g.input((2,))])], [total])
    g.output(before, g.op(read, [total]))
    runs = [[np.float32([1, 2])]] * 2
    expected = [[[10, 20], [11, 22]], [[11, 22], [12, 24]]]
    assert_array_equal(runner.stream(g, runs), expected)
    with runner.converted(g) as wbm:
        assert_array_equal(runner.stream(wbm, runs), expected)


def test_a_branch_inside_a_loop_writes_a_variable():
    """Counts the steps from 0 up to the input that are above 2."""
    g = Model()
    test, body, count, skip = map(g.block, ["test", "body", "count", "skip"])
    test.output(test.op("GREATER", [test.input(()), test.input(())], dtype=bool))
    end, step = body.input(()), body.input(())
    above = body.op("GREATER", [step, body.constant(2)], dtype=bool)
    body.add("COND_IF", [above], [], then_graph="count", else_graph=skip.name)
    body.output(end, body.op("ADD", [step, body.constant(1)]))
    counter = count.variable("count", 0)
    more = count.op("ADD", [count.op("VARIABLE_READ", [counter]), count.constant(1)])
    count.add("VARIABLE_WRITE", [more], [counter])
    results = [g.tensor(()), g.tensor(())]
    g.add("WHILE_LOOP", [g.input(()), g.constant(0)], results, cond_graph="test", body_graph="body")
    g.output(results[1], g.op("VARIABLE_READ", [g.variable("count", 0)]))
    assert_array_equal(runner.stream(g, [[np.float32(6)], [np.float32(4)]]), [[6, 3], [4, 4]])


def test_a_chosen_output_keeps_the_branch_that_writes_its_variable():
    g = Model()
    write = g.block("write")
    write.add("VARIABLE_WRITE", [write.constant([7, 8])], [write.variable("v", [10, 20])])
    write.output(write.constant(0))
    g.op("COND_IF", [g.input((), bool)], (), np.float32, then_graph="write", else_graph="write")
    g.output(read := g.op("VARIABLE_READ", [g.variable("v", [10, 20])]))
    assert_array_equal(runner.run(g, [np.array(True)], flags=["--output", read]), [[7, 8]])


def test_a_variable_starts_from_a_block_that_only_declares_it():
    g = Model()
    g.variable("v", [10, 20])
    read = g.block("read")
    read.output(read.op("VARIABLE_READ", [read.tensor((2,), variable=True, variable_name="v")]))
    branches = {"then_graph": "read", "else_graph": "read"}
    g.output(g.op("COND_IF", [g.input((), bool)], (2,), np.float32, **branches))
    assert_array_equal(runner.run(g, [np.array(True)]), [[10, 20]])


@pytest.mark.parametrize("axis", [0, 1])
def test_softmax_over_the_last_axis_is_one_node(axis, rng):
    g = Model()
    x = g.input((5, 7))
    kept = (1, 7) if axis == 0 else (5, 1)
    largest = g.op("REDUCE_MAX", [x], kept, axis=axis, nan_mode="PROPAGATE")
    powers = g.op("EXP", [g.op("SUB", [x, largest])])
    inverse = g.op("RECIPROCAL", [g.op("REDUCE_SUM", [powers], kept, axis=axis)])
    g.output(g.op("MUL", [powers, inverse, g.constant([0], np.int8)]))
    values = normal(rng, 5, 7)
    values[1, 2] = np.nan
    check(g, [values])
    assert (operators(g) == ["Softmax"]) == (axis == 1)


@pytest.mark.parametrize("mode", ["NEAREST", "BILINEAR"])
@pytest.mark.parametrize(
    ("scale", "offset", "border", "size", "usual"),
    [((4, 2), -1, 1, 10, True), ((9, 4), 0, 0, 10, True), ((3, 1), 2, -1, 10, False)],
)
def test_resize_on_a_usual_grid_gets_the_tuned_kernel(
    mode, scale, offset, border, size, usual, rng
):
    g = Model()
    grid = [g.shape(scale * 2), g.shape([offset] * 2), g.shape([border] * 2)]
    g.output(g.op("RESIZE", [g.input((2, 5, 5, 3)), *grid], (2, size, size, 3), mode=mode))
    check(g, [normal(rng, 2, 5, 5, 3)])
    assert operators(g)[-1].startswith("Resize") == usual


@pytest.mark.parametrize("nan_mode", ["PROPAGATE", "IGNORE"])
def test_nan_modes_survive_fusion(nan_mode, rng):
    g = Model()
    zero = g.constant([0])
    window = {"pad": [0] * 4, "stride": [1, 1], "dilation": [1, 1], "acc_type": "FP32"}
    operands = [g.input((1, 4, 4, 3)), g.constant(normal(rng, 20, 1, 1, 3)), zero, zero, zero]
    bounds = {"min_val": np.float32(-1).tobytes(), "max_val": np.float32(1).tobytes()}
    image = g.op("CONV2D", operands, (1, 4, 4, 20), **window)
    image = g.op("CLAMP", [image], nan_mode=nan_mode, **bounds)
    pool = {"kernel": [2, 2], "stride": [2, 2], "pad": [0] * 4}
    g.output(g.op("MAX_POOL2D", [image], (1, 2, 2, 20), nan_mode=nan_mode, **pool))
    values = normal(rng, 1, 4, 4, 3)
    values[0, 1, 2, 0] = np.nan
    check(g, [values])


@pytest.mark.parametrize("local_bound", [False, True])
def test_local_bound_rules_out_winograd(local_bound, rng):
    g = Model()
    zero = g.constant([0])
    window = {"pad": [1] * 4, "stride": [1, 1], "dilation": [1, 1], "acc_type": "FP32"}
    operands = [g.input((1, 16, 16, 16)), g.constant(normal(rng, 16, 3, 3, 16)), zero, zero, zero]
    g.output(g.op("CONV2D", operands, local_bound=local_bound, **window))
    with runner.converted(g) as wbm:
        for model in (g, wbm):
            (node,) = runner.nodes(model)
            assert ("winograd" in node["kernel"]) != local_bound
