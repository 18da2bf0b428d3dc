"""A bad file gets exit status 1 and a message that names the cause."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from support import runner
from support.check import check_refused
from support.greedy_models import nested_onnx_ifs
from support.mutants import load_and_run
from support.onnx_builder import Input, OnnxModel, one_node

DECODER = (Path(__file__).with_name("decoder") / "decoder.onnx").read_bytes()
CONTROL = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["": 18, "local": 1]>
control (float[n, 4] x, bool flag) => (float[] y, float[] z, float[] w)
<int64 three = {3}, int64[1] one = {1}, int64[1] back = {-1}> {
    y, stack = Loop (three, flag, x) <body = turn (int64 i, bool on, float[] a) => (go, b, c) {
        go = Identity (on)
        b = Concat <axis = 0> (a, x)
        c = If (on) <
            then_branch = yes () => (p) { p = local.Halves <axis = 1> (x) },
            else_branch = no () => (q) { q = Slice (x, back, one, one, back) }>
    }>
    z = Scan (stack) <num_scan_inputs = 1, body = row (float[] r) => (s) { s = Flatten (r) }>
    parts = SplitToSequence <axis = 1> (x)
    w = ConcatFromSequence <axis = 0, new_axis = 1> (parts)
}
<domain: "local", opset_import: ["": 18]>
Halves <axis> (x) => (y) { y, rest = Split <axis: int = @axis, num_outputs = 2> (x) }
""").SerializeToString()


def function(name, *calls):
    """Of the domain "local", as are the functions that it calls one after the other."""
    nodes = [
        helper.make_node(call, [f"v{i}"], [f"v{i + 1}"], domain="" if call == "Neg" else "local")
        for i, call in enumerate(calls)
    ]
    return helper.make_function("local", name, ["v0"], [f"v{len(calls)}"], nodes, [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html><html></html>", "HTML page"),
        (b"\x14\0\0\0ORTM" + bytes(30), "ONNX Runtime's own format"),
        (onnx.numpy_helper.from_array(np.zeros(4)).SerializeToString(), "no ONNX model"),
        (b"\x08" + b"\xff" * 30, "damaged"),
    ],
)
def test_not_a_model(content, message):
    check_refused(content, message)


def test_truncated():
    for size in np.linspace(8, len(DECODER) - 6, 12, dtype=int):
        check_refused(DECODER[:size], "truncated")


def test_one_error_lists_every_blocker():
    g = OnnxModel(13)
    g.functions = [function("Outer", "InFunction")]
    x = g.input([2])
    inner = g.subgraph()
    inner.output(inner.node("InBranch", x))
    g.output(g.node("If", Input([], bool), then_branch=inner, else_branch=inner))
    g.output(g.node("Outer", x, domain="local", size=1), g.node("Relu", x, slope=1.0))
    g.output(g.node("Relu", x, domain="example"), g.node("CastLike", x, x))
    with pytest.raises(runner.RunnerError) as error:
        runner.inspect(g.unchecked())
    for blocker in [
        "InBranch (2 nodes)",
        "local.InFunction (1 node)",
        "local.Outer with the attribute 'size'",
        "Relu with the attribute 'slope'",
        "example.Relu",
        "CastLike in opset 13, outside 15 to",
    ]:
        assert blocker in str(error.value)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (one_node("Relu", Input([2]), opset=99), "opset 99, which is newer than"),
        (one_node("Squeeze", Input([1]), axes=[0]), "'axes' does not apply .* opset 21"),
        (one_node("Flatten", Input([1]), axis=1.0), "'axis' is a float, but must be an integer"),
        (one_node("Concat", Input([1])), "lacks the attribute 'axis'"),
        (one_node("Reshape", Input([1])), "1 inputs, but needs 2"),
        (one_node("Relu", Input([1]), outputs=2), "2 outputs"),
        (one_node("Relu", "nowhere"), "nothing defines the tensor 'nowhere'"),
        (one_node("Relu", "relu_0"), "depends on itself"),
        (one_node("Relu", Input([2**40, 2**40])), "input 'input_0'"),
        (one_node("Relu", Input([1] * 9)), "rank"),
        (one_node("Identity", Input([1], object)), "string is not supported"),
        (one_node("ConstantOfShape", [2**40, 2**40]), "ConstantOfShape"),
        (one_node("SequenceConstruct", Input([1])), "only tensors"),
        (one_node("SplitToSequence", Input([2**39])), "short length"),
        (OnnxModel(), "no outputs"),
    ],
)
def test_bad_node(model, message):
    check_refused(model.unchecked(), message)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"dims": [2**38], "raw_data": bytes(4)}, "needs 1099511627776 bytes, but has 4"),
        ({"dims": [-1]}, "-1"),
        ({"dims": [1], "int64_data": [1]}, "does not suit"),
        ({"data_type": TensorProto.FLOAT8E5M2}, "float8e5m2 is not supported"),
    ],
)
def test_bad_tensor(fields, message):
    g = one_node("Neg", "bad")
    g.graph.initializer.append(TensorProto(**{"name": "bad", "data_type": 1} | fields))
    check_refused(g.unchecked(), f"initializer 'bad'.*{message}")


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        ([function("F0", "F1"), function("F1", "F0")], "calls itself"),
        ([function(f"F{i}", f"F{i + 1}" if i < 99 else "Neg") for i in range(100)], "nested"),
    ],
)
def test_endless_functions(functions, message):
    g = one_node("F0", Input([1]), domain="local")
    g.functions = functions
    check_refused(g.unchecked(), message)


def test_deep_nesting():
    check_refused(nested_onnx_ifs(), "nested more than 32 deep")


def mutate_node(content, rng):
    model = onnx.load_from_string(content)
    nodes = list(model.graph.node)
    for node in nodes:
        nodes.extend(inner for item in node.attribute for inner in item.g.node)
    node, other = (nodes[i] for i in rng.integers(len(nodes), size=2))
    extreme = int(rng.choice([-(2**63), -9, -1, 0, 1, 2, 2**31, 2**63 - 1]))
    integers = [item.int64_data for item in model.graph.initializer if item.int64_data]
    choice = rng.integers(5)
    if choice == 0:
        node.op_type = other.op_type
    elif choice == 1:
        del node.input[-1]
    elif choice == 2 and node.attribute:
        node.attribute[0].i = extreme
    elif choice == 3:
        integers[rng.integers(len(integers))][-1] = extreme
    else:
        node.input[rng.integers(len(node.input))] = other.input[0]
    return model.SerializeToString()


@pytest.mark.parametrize("original", [DECODER, CONTROL], ids=["decoder", "control"])
def test_mutants_never_crash(original, rng, tmp_path):
    assert load_and_run(original, tmp_path)
    outcomes = set()
    for _ in range(60):
        content = np.frombuffer(original, np.uint8).copy()
        content[rng.integers(min(content.size, 1200))] = rng.integers(256)
        outcomes.add(load_and_run(content.tobytes(), tmp_path))
        outcomes.add(load_and_run(mutate_node(original, rng), tmp_path))
    assert outcomes == {False, True}


def test_a_list_of_fixed_length_from_parts_of_dynamic_length():
    g = OnnxModel(19)
    head = g.input(["n"])
    tail = g.node(
        "ConstantOfShape", g.node("Sub", [2], g.node("Shape", head)), value=np.float32([1])
    )
    region = g.node("Concat", head, tail, axis=0)
    mode = {"coordinate_transformation_mode": "tf_crop_and_resize"}
    g.output(g.node("Resize", Input([4]), region, None, [4], **mode))
    ramp = np.arange(4, dtype=np.float32)
    np.testing.assert_array_equal(runner.run(g.unchecked(), [np.float32([0]), ramp])[0], ramp)


def test_a_branch_whose_output_has_no_name():
    g = OnnxModel()
    g.graph.node.append(helper.make_node("Relu", [g.input([1])], [""]))
    branch = g.subgraph().output("")
    g.output(g.node("If", Input([], bool), then_branch=branch, else_branch=branch))
    check_refused(g.unchecked(), "has no name")


def test_a_row_outside_a_table_that_has_lost_its_axis_of_scales():
    g = OnnxModel()
    cube = g.node("DequantizeLinear", np.ones((2, 2, 2), np.int8), np.float32([1, 2]), axis=2)
    table = g.node("Reshape", g.node("Slice", cube, [0], [1], [2]), [2, 2])
    g.output(g.node("Add", g.node("Gather", table, [5]), Input([2])))
    check_refused(g.unchecked(), "5")
