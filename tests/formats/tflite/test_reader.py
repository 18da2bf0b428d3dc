"""The ways in which a file may store things, and the options that change what is read."""

import re

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as fb
from support import runner
from support.check import check, check_refused
from support.compare import assert_equal
from support.litert import random_array
from support.tflite_builder import Model, Type, int8, make_sparse, uint8


def two_steps():
    g = Model()
    a, b = g.input((2, 3), name="a"), g.input((3,), name="b")
    total = g.op("ADD", [a, b], g.tensor((2, 3), np.float32, "total"))
    result = g.op("NEG", [total], g.tensor((2, 3), np.float32, "result"))
    g.output(result)
    g.signature("sum", {"right": b, "left": a}, {"negated": result})
    return g


def names(ports):
    return [(port["name"], port["tensor_name"]) for port in ports]


def test_signatures_are_entry_points_in_the_subgraphs_order():
    g = two_steps()
    other = g.subgraph()
    x = other.input((4,))
    magnitude, negated = other.op("ABS", [x]), other.op("NEG", [x])
    other.output(magnitude, negated)
    other.signature("split", {"x": x}, {"a": negated, "b": magnitude})
    g.file.signatureDefs.reverse()

    first, second = runner.inspect(g)["entry_points"]
    assert (first["name"], second["name"]) == ("sum", "split")
    assert names(first["inputs"]) == [("left", "a"), ("right", "b")]
    assert [port["name"] for port in second["outputs"]] == ["b", "a"]
    check(g)
    check(g, entry="split")


def test_old_files_have_only_the_narrow_operator_code():
    g = two_steps()
    for code in g.file.operatorCodes:
        code.builtinCode = 0
    check(g)


def test_an_input_a_constant_and_a_repeat_may_be_outputs():
    g = Model()
    x = g.input((3,))
    y = g.op("NEG", [x])
    g.output(x, y, y, g.constant([1, 2]))
    check(g)


def test_names_are_unique_even_if_the_files_are_not():
    g = Model()
    x = g.input((3,), name="same")
    for name in ["same", "same", "", "same#1"]:
        x = g.op("NEG", [x])
        x.raw.name = name
    g.output(x)
    nodes = runner.inspect(g, "--isa", "reference")["entry_points"][0]["nodes"]
    values = [nodes[0]["inputs"][0]["name"], *(node["outputs"][0]["name"] for node in nodes)]
    assert values[0] == "same" and len(set(values)) == 5 and "" not in values


def test_buffers_may_be_empty_or_too_long():
    g = Model()
    x, bias = g.input((2,)), g.constant([1.0, 2.0, 3.0])
    x.raw.buffer = g.buffer(b"")
    g.file.buffers[x.raw.buffer].data = None
    bias.raw.shape = [2]
    g.output(g.op("ADD", [x, bias]))
    check(g)


@pytest.mark.parametrize("offset", [4096, 4097, 4098])
def test_data_after_the_flatbuffer_at_any_alignment(offset, rng):
    g = Model()
    x, bias = random_array(rng, (2, 40))
    constant = g.constant(bias)
    buffer = g.file.buffers[constant.raw.buffer]
    buffer.data, buffer.offset, buffer.size = None, offset, bias.nbytes
    g.output(g.op("ADD", [g.input((40,)), constant]))
    file = bytes(g).ljust(offset, b"\0") + bias.tobytes()
    assert_equal(runner.run(file, [x])[0], x + bias)
    check_refused(file[:-1], "truncated")


def sparse_values(rng, shape, dtype):
    return (rng.integers(-100, 100, shape) * (rng.random(shape) < 0.2)).astype(dtype)


@pytest.mark.parametrize("index_type", [np.uint8, np.uint16, np.int32])
@pytest.mark.parametrize(
    ("dtype", "shape", "order", "sparse_levels", "blocks"),
    [
        (np.float32, (6, 8), [0, 1], [1], {}),
        (np.float32, (6, 8), [1, 0], [0, 1], {}),
        (np.int8, (4, 8), [0, 1, 2, 3], [1], {0: 2, 1: 4}),
        (np.float16, (8, 1, 1, 12), [0, 1, 2, 3, 4], [3], {3: 4}),
    ],
)
def test_densify(dtype, shape, order, sparse_levels, blocks, index_type, rng):
    g = Model()
    values = sparse_values(rng, shape, dtype)
    stored = make_sparse(g, values, order, sparse_levels, blocks, index_type)
    g.output(g.op("DENSIFY", [stored]))
    assert_equal(check(g, [], tolerance=0)[0], values)


@pytest.mark.parametrize(("order", "blocks"), [([0, 1], {}), ([0, 1, 2], {1: 4})])
def test_fully_connected_takes_sparse_weights(order, blocks, rng):
    g = Model()
    weights = make_sparse(g, sparse_values(rng, (5, 16), np.float32), order, [1], blocks)
    g.output(g.op("FULLY_CONNECTED", [g.input((3, 16)), weights, random_array(rng, (5,))]))
    check(g)


def test_float16_weights_are_widened_at_load(rng):
    g = Model()
    weights = g.op("DEQUANTIZE", [random_array(rng, (5, 16), np.float16)], np.float32)
    g.output(g.op("FULLY_CONNECTED", [g.input((3, 16)), weights, None]))
    check(g)
    assert runner.inspect(g)["entry_points"][0]["operators"] == {"MatMul": 1}


@pytest.mark.parametrize("zero_points", [-1, 0])
def test_blocks_without_zero_points(zero_points, rng):
    g = Model()
    rows = g.input((3,), np.int32)
    table = g.blockwise_constant(rng.integers(-8, 8, (5, 64)), rng.uniform(0.1, 1, (5, 2)))
    table.raw.quantization.details.zeroPoints = zero_points  # 0 leaves the field out.
    g.output(g.op("EMBEDDING_LOOKUP", [rows, table], np.float32))
    check(g, [np.int32([4, 0, 2])])


def test_uint8_stays_uint8_for_the_app(rng):
    g = Model()
    x = g.input((256,), uint8(0.03, 100))
    g.output(
        g.op("ADD", [x, g.constant(rng.integers(0, 256, 256), uint8(0.01, 3))], uint8(0.05, 60))
    )
    g.output(g.op("CAST", [x], np.float32))
    check(g, [np.arange(256, dtype=np.uint8)])
    (entry,) = runner.inspect(g)["entry_points"]
    ends = [entry["inputs"][0], entry["outputs"][0]]
    assert [(end["type"], end["quantization"]["zero_points"]) for end in ends] == [
        ("uint8", [100]),
        ("uint8", [60]),
    ]


def test_old_dynamic_range_weights_are_signed_though_labelled_uint8(rng):
    g = Model()
    table = rng.integers(-127, 128, (5, 8)).astype(np.int8).view(np.uint8)
    weights = g.constant(table, uint8(0.01, 0))
    g.output(g.op("EMBEDDING_LOOKUP", [g.input((3,), np.int32), weights], np.float32))
    check(g, [np.int32([4, 0, 2])])


def test_faults_that_nothing_uses_are_no_errors(rng):
    g = Model()
    g.tensor((2,), "STRING")
    g.tensor((2,), int8(float("nan"), 1000))
    pixels = g.input((4,), uint8(0.0, 0))
    g.output(g.op("CAST", [pixels], Type(np.float32, scale=-1.0)))
    x = random_array(rng, (4,), np.uint8)
    assert_equal(runner.run(g, [x])[0], x.astype(np.float32))


def test_a_stale_shape_without_has_rank_is_ignored():
    g = two_steps()
    total = g.raw.tensors[2]
    total.shape, total.hasRank = [7], False
    check(g)


@pytest.mark.parametrize("name", ["left", "a"])
def test_a_shape_is_freed_by_either_name(name, rng):
    inputs = [random_array(rng, (5, 3)), random_array(rng, (3,))]
    check(two_steps(), inputs, flags=["--shape", f"{name}=?x3"])
    check(two_steps(), inputs, flags=["--shape", f"{name}=5x3"])
    check_refused(two_steps(), "left", inputs)


def test_an_input_is_fixed_to_a_constant(tmp_path, rng):
    a, b = random_array(rng, (2, 3)), random_array(rng, (3,))
    np.save(tmp_path / "a.npy", a)
    assert_equal(
        runner.run(two_steps(), [b], flags=["--constant", f"left={tmp_path}/a.npy"])[0], -(a + b)
    )
    with pytest.raises(runner.RunnerError, match=r"input 'right'.*float32\[2, 3\].*float32\[3\]"):
        runner.inspect(two_steps(), "--constant", f"right={tmp_path}/a.npy")


def test_chosen_outputs_need_only_their_own_nodes(rng):
    g = two_steps()
    g.output(g.op("NoSuchOperator", [0], np.float32))
    a, b = random_array(rng, (2, 3)), random_array(rng, (3,))
    outputs = runner.run(g, [a, b], flags=["--output", "negated", "--output", "total"])
    np.testing.assert_array_equal(outputs, [-(a + b), a + b])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--shape", "middle=1"], "no input named 'middle'; it has 'left', 'right'"),
        (["--shape", "left=2"], "input 'left'.*rank 1.*rank 2"),
        (["--output", "middle"], "no tensor named 'middle'.*'total'"),
    ],
)
def test_bad_options(flags, message, tmp_path):
    (tmp_path / "model").write_bytes(bytes(two_steps()))
    result = runner.call("inspect", tmp_path / "model", *flags)
    assert result.returncode in (1, 2)
    assert re.search(message, result.stderr)


def test_damaged_metadata_is_passed_over():
    g = two_steps()
    entry = fb.MetadataT()
    entry.name, entry.buffer = "TFLITE_METADATA", g.buffer(b"\xff\xff\xff\x7fM001" * 4)
    g.file.metadata = [entry]
    assert "mean" not in runner.inspect(g)["entry_points"][0]["inputs"][0]
