"""A bad file gets exit status 1 and a message that names the cause."""

from pathlib import Path

import numpy as np
import pytest
from support import runner
from support.check import check_refused
from support.mutants import load_and_run
from support.tflite_builder import Model, Type, int8, make_sparse, pack, unpack

EXPORTS = Path(__file__).with_name("keras_exports")


def small_model():
    g = Model()
    total = g.op("ADD", [g.input((4,), name="x"), g.constant([1.0] * 4, name="bias")])
    total.raw.name = "total"
    g.output(g.op("NEG", [total]))
    return g


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\x1c\0\0\0TFL", "only 7 bytes"),
        (b"just some text", "not a TFLite or ONNX model"),
        (b"PK\x03\x04" + bytes(30), "zip archive"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"\xff\xff\xff\xffTFL3" + bytes(30), "truncated or damaged"),
    ],
)
def test_not_a_model(content, message):
    check_refused(content, message)


def test_truncated():
    content = (EXPORTS / "gru_f32.tflite").read_bytes()
    for size in np.linspace(8, len(content) - 8, 12, dtype=int):
        check_refused(content[:size], "truncated")


@pytest.mark.parametrize(
    ("table", "field", "value", "message"),
    [
        ("file", "version", 4, "version is 4"),
        ("file", "subgraphs", [], "no subgraph 0"),
        ("file", "operatorCodes", None, "no operator code"),
        ("graph", "inputs", [9], "no tensor 9"),
        ("graph", "inputs", [0, 0], "'x' is written twice"),
        ("graph", "inputs", [], "'x' is read before it is written"),
        ("graph", "outputs", [-1], "no tensor -1"),
        ("add", "inputs", [0], r"node 'total' \(ADD\): it has 1 inputs, but needs 2"),
        ("add", "inputs", [0, 1, 1], "at most 2"),
        ("add", "inputs", [0, -1], "input 1 is left out"),
        ("add", "inputs", [0, -2], "no tensor -2"),
        ("add", "inputs", [0, 3], "cycle"),
        ("add", "outputs", [], "0 outputs, but must have 1"),
        ("add", "outputs", [0], "'x' is written twice"),
        ("x", "shape", [-5], "input 'x'.*negative"),
        ("x", "shape", [1] * 9, "'x'.*rank is 9"),
        ("x", "shape", [2**31 - 1] * 4, "input 'x'.*more than"),
        ("x", "shape", [3], r"node 'total' \(ADD\)"),
        ("x", "type", 5, "'x'.*STRING"),
        ("x", "type", 99, "'x'.*99"),
        ("bias", "shape", [5], "'bias'.*16 bytes.*needs 20"),
        ("bias", "buffer", 50, "'bias'.*no buffer 50"),
        ("bias", "isVariable", True, "'bias'.*may not have data"),
        ("bias", "externalBuffer", 1, "'bias'.*another file"),
        ("total", "type", 2, r"node 'total' \(ADD\).*int32"),
        ("total", "hasRank", True, r"'total'.*declares the shape \[\].*\[4\]"),
    ],
)
def test_inconsistent(table, field, value, message):
    g = small_model()
    tables = {"file": g.file, "graph": g.raw, "add": g.raw.operators[0]}
    tables |= {tensor.name: tensor for tensor in g.raw.tensors}
    setattr(tables[table], field, value)
    check_refused(g, message)


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (int8(0.0), "scale is 0"),
        (int8(-1.0), "scale is -1"),
        (int8(float("inf")), "scale is inf"),
        (int8(float("nan")), "scale is nan"),
        (int8(1.0, 128), "zero point is 128"),
        (int8(1.0, 2**40), f"zero point is {2**40}"),
        (Type(np.uint8, 1.0, -1), "zero point is -1"),
        (Type(np.int8, [1.0, 1.0]), "2 scales"),
        (Type(np.int8, [1.0] * 3, [0, 0]), "3 scales but 2 zero points"),
        (Type(np.int8, [1.0] * 3, axis=2), "axis 2"),
    ],
)
@pytest.mark.parametrize("position", ["input", "weights", "output"])
def test_bad_quantization_names_the_tensor(position, kind, message):
    kinds = {"input": int8(1.0), "weights": int8(1.0), "output": int8(1.0), position: kind}
    g = Model()
    x = g.input((3, 3), kinds["input"], "input")
    weights = g.constant(np.ones((3, 3)), kinds["weights"], "weights")
    g.output(
        g.op("FULLY_CONNECTED", [x, weights, None], g.tensor((3, 3), kinds["output"], "output"))
    )
    check_refused(g, f"tensor '{position}'.*{message}")


def test_unsupported_operators_are_listed_from_every_case():
    g = Model()
    for name in ("FlexErf", "SKIP_GRAM"):
        sub = g.subgraph()
        sub.output(sub.op(name, [sub.input((1,))]))
    inputs = [g.input((), np.int32), g.input((1,))]
    g.output(g.op("STABLEHLO_CASE", inputs, np.float32, branch_subgraph_indices=[1, 2]))
    check_refused(g, r"FlexErf \(1 node\), SKIP_GRAM")


def test_all_unsupported_operators_are_listed_at_once():
    g = Model()
    sub = g.subgraph()
    sub.output(sub.op("SKIP_GRAM", [sub.input((1,))]))
    x = g.op("FlexErf", [g.op("FlexErf", [g.op("HASHTABLE_SIZE", [g.input((1,))])])])
    x = g.op("STABLEHLO_COMPOSITE", [x], decomposition_subgraph_index=sub)
    g.output(g.op("NEG", [x]))
    g.file.operatorCodes[-1].builtinCode = 5000
    check_refused(g, r"FlexErf \(2 nodes\), HASHTABLE_SIZE \(1 node\), SKIP_GRAM .*, builtin 5000")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda s: s.traversalOrder.__setitem__(0, 1), "permutation"),
        (lambda s: s.blockMap.__setitem__(0, 2), "do not divide axis 2"),
        (lambda s: s.dimMetadata.pop(), "levels"),
        (lambda s: setattr(s.dimMetadata[0], "denseSize", 5), "size 5"),
        (lambda s: setattr(s.dimMetadata[2], "denseSize", 0), "blocks of 0"),
        (lambda s: s.dimMetadata[1].arraySegments.values.__setitem__(1, 99), "segments"),
        (lambda s: s.dimMetadata[1].arrayIndices.values.__setitem__(0, 2), "index is 2"),
    ],
)
def test_bad_sparse_format(damage, message):
    g = Model()
    stored = make_sparse(g, np.eye(4, dtype=np.float32), [0, 1, 2], [1], {1: 2})
    damage(stored.raw.sparsity)
    g.output(g.op("DENSIFY", [stored]))
    check_refused(g, message)


def mutate_field(file, rng):
    """Changes one number that the verifier cannot know to be wrong."""
    extremes = [-(2**31), -2, -1, 0, 1, 2, 3, 7, 2**31 - 1]
    graph = rng.choice(file.subgraphs)
    op, tensor = rng.choice(graph.operators), rng.choice(graph.tensors)
    vectors = [op.inputs, op.outputs, tensor.shape, file.buffers[tensor.buffer].data]
    choice = rng.integers(len(vectors) + 3)
    if choice < len(vectors):
        vector = vectors[choice]
        if vector is not None and len(vector):
            value = rng.choice([rng.choice(extremes), rng.integers(len(graph.tensors))])
            vector[rng.integers(len(vector))] = np.int64(value).astype(vector.dtype)
    elif choice == len(vectors):
        op.opcodeIndex = rng.integers(len(file.operatorCodes))
    elif choice == len(vectors) + 1:
        tensor.type = rng.integers(20)
    else:
        tensor.shape, tensor.shapeSignature = rng.integers(0, 4, rng.integers(6)), None


@pytest.mark.parametrize("name", ["attention_dynrange", "convolutional_int8", "gru_f32"])
def test_mutants_never_crash(name, rng, tmp_path):
    original = (EXPORTS / f"{name}.tflite").read_bytes()
    outcomes = set()
    for _ in range(30):
        content = np.frombuffer(original, np.uint8).copy()
        content[rng.integers(content.size, size=3)] = rng.integers(256, size=3)
        outcomes.add(load_and_run(content.tobytes(), tmp_path))
        file = unpack(bytearray(original))
        mutate_field(file, rng)
        outcomes.add(load_and_run(pack(file), tmp_path))
    assert outcomes == {False, True}


@pytest.mark.parametrize("name", ["TANH", "LOGISTIC", "RELU", "QUANTIZE", "ABS"])
@pytest.mark.parametrize("dtype", [np.int8, np.int16])
@pytest.mark.parametrize("scales", [(1e-45, 1.0), (1.0, 1e-45), (1e-45, 1e-45)])
def test_a_denormal_scale_runs(name, dtype, scales):
    """A run flushes it to 0, so a sanitized build sees any NaN that becomes an integer."""
    source, result = (Type(dtype, scale) for scale in scales)
    g = Model()
    g.output(g.op(name, [g.input((3,), source)], result))
    (output,) = runner.run(g, [np.array([-5, 0, 5], dtype)])
    assert (output.dtype, output.shape) == (dtype, (3,))
