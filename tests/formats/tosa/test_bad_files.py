"""A bad file gets exit status 1 and a message that names the cause.

The operators' own error conditions are in the conformance cases.
"""

import numpy as np
import pytest
from support import runner
from support.check import check_refused
from support.mutants import load_and_run
from support.tosa_builder import Model


def small_model():
    g = Model()
    total = g.op("ADD", [g.input((4,), name="x"), g.constant([1] * 4, name="bias")], name="total")
    g.output(g.op("ABS", [total], name="y"))
    return g


def branch_to(block, callee, x, condition):
    y = block.tensor(block[x]["shape"])
    block.add("COND_IF", [condition, condition, x], [y], then_graph=callee, else_graph=callee)
    return y


def nested_model(depth, calls=1):
    """Each block calls the next `calls` times, on a constant condition."""
    g = Model()
    for level in range(depth + 1):
        block = g.block(f"level{level}") if level else g
        condition = block.input((), bool) if level else block.constant(True, bool)
        x = block.input((1,))
        for _ in range(calls if level < depth else 0):
            x = branch_to(block, f"level{level + 1}", x, condition)
        block.output(x)
    return g


@pytest.mark.parametrize(
    ("version", "message"),
    [
        ((0, 80, 1), r"TOSA version 0\.80\.1, but must have 1\.0"),
        ((2, 0, 0), r"version 2\.0\.0"),
        ((1, 1, 0), "early draft"),
    ],
)
def test_other_versions(version, message):
    g = small_model()
    g.version = version
    check_refused(g, message)


def test_truncated():
    content = bytes(small_model())
    for size in np.linspace(8, len(content) - 8, 8, dtype=int):
        check_refused(content[:size], "truncated")


@pytest.mark.parametrize(
    ("table", "field", "value", "message"),
    [
        ("block", "name", "other", "no region or block named 'main'"),
        ("block", "inputs", ["z"], "no tensor named 'z'"),
        ("block", "inputs", ["x", "x"], "'x' is written twice"),
        ("block", "inputs", [], "'x' is read, but is no input"),
        ("add", "inputs", ["x"], r"node 'total' \(ADD\): it has 1 inputs, but must have 2"),
        ("add", "inputs", ["x", "y"], "depends on itself"),
        ("add", "outputs", ["bias"], "'bias' is written twice"),
        ("add", "op", 9999, "operator 9999.*no such operator"),
        ("add", "op", "MATMUL_T", r"MATMUL_T.*TOSA 1\.0 has no such operator"),
        ("add", "op", "MAXIMUM", "attribute is missing"),
        ("x", "name", "bias", "two tensors are named 'bias'"),
        ("x", "shape", [-1], "every extent must be fixed"),
        ("x", "shape", [0], "at least 1"),
        ("x", "shape", [1] * 7, "rank is 7, but level 8K allows 6"),
        ("x", "shape", [2**31 - 1] * 6, "level 8K allows 4294967295 bytes"),
        ("x", "is_unranked", True, "every extent must be fixed"),
        ("x", "variable", True, "'x' is a variable"),
        ("x", "type", "INT32", "must be that of its input1"),
        ("bias", "data", bytes(15), "15 bytes of data, but FP32.4. needs 16"),
        ("bias", "type", 77, "type 77"),
        ("y", "shape", [5], r"output has the shape \[5\], but must have \[4\]"),
    ],
)
def test_broken_field(table, field, value, message):
    g = small_model()
    tables = {"block": vars(g), "add": g.operators[1]}
    (tables[table] if table in tables else g[table])[field] = value
    check_refused(g, message)


def test_data_past_the_end():
    g = small_model()
    g["bias"].update(data=None, offset=64, size=2**64 - 1)
    check_refused(g, "pass its end")


@pytest.mark.parametrize("name", ["BF16", "FP8E4M3", "FP8E5M2", "INT4", "INT64"])
def test_types_of_missing_extensions(name):
    g = Model()
    g.output(g.op("IDENTITY", [g.input((2,), name)]))
    check_refused(g, f"needs EXT-{name}.*not supported")


def test_an_operand_that_must_be_constant():
    g = Model()
    g.output(g.op("NEGATE", [g.input((2,), np.int8), *[g.input((1,), np.int8)] * 2]))
    check_refused(g, "input_zp is not a constant; that needs EXT-DYNAMIC")


def test_inexact_rounding():
    g = Model()
    operands = [g.input((2,), np.int8), g.constant([1], np.int32), *[g.constant([2], np.int8)] * 3]
    g.output(g.op("RESCALE", operands, scale32=True, rounding_mode="INEXACT_ROUND"))
    check_refused(g, "needs EXT-INEXACTROUND")


@pytest.mark.parametrize(
    ("shape", "declared", "message"),
    [
        ([-1, 2], (3, 2), "its shape is -1"),
        ([6], (3, 2), "its shape has 1 elements, but must have 2"),
        ([2, 2], (2, 2), "4 elements, but must have the input's 6"),
        ([2**62, 4], (3, 2), "its shape is 4611686018427387904"),
    ],
)
def test_reshape_takes_a_full_shape(shape, declared, message):
    g = Model()
    g.output(g.op("RESHAPE", [g.input((2, 3)), g.shape(shape)], declared))
    check_refused(g, message)


def test_a_window_past_the_level():
    g = Model()
    window = {"kernel": [8193, 1], "stride": [1, 1], "pad": [0] * 4}
    g.output(g.op("MAX_POOL2D", [g.input((1, 8193, 1, 1), np.int8)], (1, 1, 1, 1), **window))
    check_refused(g, "is 8193, but level 8K allows 8192")


@pytest.mark.parametrize("index", [-1, 3, 2**31 - 1])
@pytest.mark.parametrize("code", ["GATHER", "SCATTER"])
def test_an_index_outside(code, index):
    g = Model()
    operands = [g.input((2, 3, 1)), g.input((2, 1), np.int32)]
    if code == "GATHER":
        g.output(g.op(code, operands, (2, 1, 1)))
    else:
        g.output(g.op(code, [*operands, g.constant([[[1]], [[2]]])]))
    check_refused(g, str(index), [np.zeros((2, 3, 1), np.float32), np.int32([[index], [0]])])


def test_nesting():
    runner.inspect(nested_model(6))
    check_refused(nested_model(7), "nesting of control flow is 7")
    check_refused(nested_model(6, calls=40), "repeats its parts too often")


@pytest.mark.parametrize(
    ("callee", "message"),
    [("level1", "calls itself"), ("main", "block 'main' has 1 inputs"), ("z", "no region")],
)
def test_a_wrong_callee(callee, message):
    g = nested_model(2)
    g.blocks[1].operators[0]["attribute"][1]["else_graph"] = callee
    check_refused(g, message)


def test_one_variable_of_two_types():
    g = Model()
    g.output(g.op("VARIABLE_READ", [g.variable("v", [1])]))
    g.output(g.op("VARIABLE_READ", [g.variable("v", [1, 2])]))
    check_refused(g, r"variable 'v' is FP32\[2\] here, but FP32\[1\] elsewhere")


def test_two_regions_of_one_name():
    g = Model()
    g.block("twin"), g.block("twin")
    g.add("COND_IF", [g.input((), bool)], [], then_graph="twin", else_graph="twin")
    check_refused(g, "several regions are named 'twin'")


def test_another_input_shape():
    with pytest.raises(runner.RunnerError, match="a TOSA graph fixes every shape"):
        runner.inspect(small_model(), "--shape", "x=8")


def test_mutants(rng, tmp_path):
    g = nested_model(2)
    image, zero = g.input((1, 4, 4, 2)), g.constant([0])
    window = {"pad": [1, 1, 1, 1], "stride": [1, 1], "dilation": [1, 1], "acc_type": "FP32"}
    weights = g.constant(np.ones((2, 3, 3, 2)))
    image = g.op("CONV2D", [image, weights, zero, zero, zero], **window)
    grid = [g.shape([2, 1, 2, 1]), g.shape([0, 0]), g.shape([1, 1])]
    g.output(g.op("RESIZE", [image, *grid], (1, 8, 8, 2), mode="BILINEAR"))
    content = np.frombuffer(bytes(g), np.uint8)
    assert load_and_run(content.tobytes(), tmp_path)
    outcomes = set()
    for _ in range(100):
        mutant = content.copy()
        mutant[rng.integers(8, len(mutant))] = rng.choice([0, 1, 2, 7, 128, 255])
        outcomes.add(load_and_run(mutant.tobytes(), tmp_path))
    assert outcomes == {True, False}


def test_a_constant_that_writes_a_variable_needs_data():
    g = Model()
    variable = g.tensor((2, 3), variable=True, variable_name="state")
    g.add("CONST", [], [variable])
    g.output(g.op("ABS", [variable]))
    check_refused(g, "has 0 bytes of data, but needs 24")
