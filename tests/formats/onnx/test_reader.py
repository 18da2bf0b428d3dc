"""Tensors, names, symbols and options."""

import os
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from support import runner
from support.check import check_refused
from support.compare import assert_close
from support.onnx_builder import Input, OnnxModel, one_node
from support.onnx_check import check_onnx
from support.onnx_runtime import OnnxRuntime

DECODER = Path(__file__).with_name("decoder") / "decoder.onnx"


def ports(model, kind, *flags):
    return runner.inspect(model, *flags)["entry_points"][0][kind]


@pytest.mark.parametrize("raw", [False, True])
def test_every_encoding(raw):
    g = OnnxModel()
    expected = []
    signed = "FLOAT DOUBLE FLOAT16 BFLOAT16 INT8 INT16 INT32 INT64 INT4"
    for name in f"{signed} UINT8 UINT16 UINT32 UINT64 UINT4 BOOL".split():
        number = TensorProto.DataType.Value(name)
        values = np.array([-7, 0, 5] if name in signed.split() else [9, 0, 1])
        array = values.astype(helper.tensor_dtype_to_np_dtype(number))
        # The names have many lengths, so some raw data is not aligned.
        typed = helper.make_tensor(name, number, [3], array)
        g.graph.initializer.append(numpy_helper.from_array(array, name) if raw else typed)
        g.output(g.node("Cast", name, to=TensorProto.FLOAT))
        expected.append(array.astype(np.float32))
    np.testing.assert_array_equal(runner.run(g, []), expected)


@pytest.mark.parametrize("indices", [[1, 5], [[0, 1], [1, 2]]])
def test_sparse_initializer(indices):
    g = one_node("Add", Input([2, 3]), "sparse")
    values = numpy_helper.from_array(np.float32([2, 3]), "sparse")
    places = numpy_helper.from_array(np.array(indices))
    g.graph.sparse_initializer.append(helper.make_sparse_tensor(values, places, [2, 3]))
    check_onnx(g)


def test_halves_stay_at_the_ends(rng):
    g = OnnxModel()
    weights = rng.standard_normal((8, 4)).astype(np.float16)
    hidden = g.node("MatMul", Input(["n", 8], np.float16), weights)
    g.output(g.node("Relu", hidden))
    assert check_onnx(g, tolerance=2**-10)[0].dtype == np.float16
    assert ports(g, "outputs", "--output", hidden)[0]["type"] == "float16"


def test_nodes_out_of_order():
    g = OnnxModel()
    x = g.input([3])
    g.output(g.node("Sub", g.node("Exp", g.node("Neg", x)), x))
    model = g.proto()
    model.graph.node.reverse()
    check_onnx(model.SerializeToString())


def test_initializer_that_is_also_an_input():
    g = OnnxModel(9)
    g.output(g.node("Add", Input([2]), g.input([2], name="bias")))
    g.graph.initializer.append(numpy_helper.from_array(np.float32([1, 2]), "bias"))
    check_onnx(g)
    both = [np.float32([1, 1]), np.float32([5, 6])]
    assert runner.run(g, both, flags=["--shape", "bias=2"])[0].tolist() == [6, 7]


def test_chosen_outputs_leave_blockers_out():
    g = OnnxModel()
    hidden = g.node("Neg", Input([2]))
    g.output(g.node("Mystery", hidden, domain="example"))
    assert runner.run(g, [np.float32([1, 2])], flags=["--output", hidden])[0].tolist() == [-1, -2]


def test_a_name_that_the_graph_matches_up_is_one_symbol():
    model = one_node("Add", Input(["batch", "length"]), Input(["batch", "length"]))
    dimensions = ports(model, "outputs")[0]["dimensions"]
    assert [item["expression"] for item in dimensions] == ["batch", "length"]
    arrays = [np.zeros((2, 3), np.float32), np.zeros((2, 4), np.float32)]
    check_refused(model, "by the other inputs", arrays)


def test_one_name_on_axes_of_different_sizes(rng):
    g = OnnxModel()
    joined = g.node("Concat", Input(["n", "size"]), Input(["n", "size"]), axis=1)
    g.output(g.node("Add", joined, Input(["n", "size"])), g.node("Neg", Input(["n", "n"])))
    shapes = [(2, 1), (2, 3), (2, 4), (5, 6)]
    check_onnx(g, [rng.random(shape, np.float32) for shape in shapes])


def test_unnamed_dimensions(rng):
    model = one_node("Add", Input([None, -1, "?"]), Input(["?", 1, "?"]))
    check_onnx(model, [rng.random((2, 3, 4), np.float32), rng.random((1, 1, 4), np.float32)])


def test_unknown_rank_needs_a_shape():
    g = OnnxModel()
    g.output(g.node("Neg", g.input(None, name="x")))
    check_refused(g, "input 'x'.*give it a shape")
    check_onnx(g, [np.ones((2, 3), np.float32)], flags=["--shape", "x=?x3"])


@pytest.fixture
def split_model(tmp_path, rng):
    """A model with a small and a large tensor in the file `data` beside it."""
    g = OnnxModel()
    hidden = g.node("Add", Input([1, 130]), rng.random(130, np.float32))
    g.output(g.node("MatMul", hidden, rng.random((130, 130), np.float32)))
    path = tmp_path / "folder" / "model.onnx"
    path.parent.mkdir()
    onnx.save(g.proto(), path, save_as_external_data=True, location="data", size_threshold=0)
    return path


def test_external_data(split_model):
    check_onnx(split_model)


def test_external_data_behind_the_links_of_a_cache(split_model, tmp_path):
    snapshot = tmp_path / "snapshot"
    snapshot.mkdir()
    for name in ["model.onnx", "data"]:
        (snapshot / name).symlink_to(f"../folder/{name}")
    x = [np.ones((1, 130), np.float32)]
    assert_close(runner.run(snapshot / "model.onnx", x)[0], OnnxRuntime(split_model).run(x)[0])


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("location", "../outside", "inside the model's folder"),
        ("location", "{root}/outside", "inside the model's folder"),
        ("location", "link", "leads out"),
        ("location", "missing", "'missing'.*No such file"),
        ("location", "pipe", "not a regular file"),
        ("location", "pointer", "Git LFS"),
        ("offset", "-4", "do not lie within"),
        ("offset", "9" * 18, "do not lie within"),
        ("offset", "x", "must be a number"),
        ("length", "4", "the length is 4"),
    ],
)
def test_bad_external_data(split_model, tmp_path, key, value, message):
    folder = split_model.parent
    (tmp_path / "outside").write_bytes((folder / "data").read_bytes())
    (folder / "link").symlink_to(tmp_path / "outside")
    (folder / "pointer").write_text("version https://git-lfs.github.com/spec/v1\n")
    os.mkfifo(folder / "pipe")
    model = onnx.load(split_model, load_external_data=False)
    for entry in model.graph.initializer[0].external_data:
        if entry.key == key:
            entry.value = value.format(root=tmp_path)
    split_model.write_bytes(model.SerializeToString())
    check_refused(split_model, message)


def test_decoder_cache_starts_empty_and_goes_round(rng):
    tokens = rng.integers(16, size=(6, 2, 1))
    oracle = OnnxRuntime(DECODER)
    cache = empty = [np.zeros((2, 2, 0, 4), np.float32)] * 2
    check_onnx(DECODER, [tokens[..., 0].T.copy(), *empty])
    all_logits = []
    for step in tokens:
        logits, *cache = oracle.run([step, *cache])
        all_logits.append(logits)
    flags = ["--stream", "--carry", "keys=past_keys", "--carry", "values=past_values"]
    actual = runner.run(DECODER, [tokens], flags=flags)
    for ours, theirs in zip(actual, [np.stack(all_logits), *cache], strict=True):
        assert_close(ours, theirs)
