"""Checks the random graph of a seed against a peer, and Weebill's paths against each other."""

import copy
from collections.abc import Callable

import numpy as np
from fuzz.differential.blocks import grow
from fuzz.differential.graph import Graph
from fuzz.differential.onnx_writer import OnnxWriter
from fuzz.differential.tflite_writer import TfliteWriter
from support import runner
from support.compare import assert_equal, assert_within_steps
from support.litert import Array, Arrays, LiteRt, random_array
from support.onnx_runtime import OnnxRuntime
from support.tflite_builder import Model

_TOLERANCE = 1e-4


def _assert_near(actual: Array, expected: Array) -> None:
    """The terms of a result are about 1, and so are their errors' bounds if they cancel."""
    bound = _TOLERANCE * max(1, np.abs(expected).max())
    np.testing.assert_allclose(actual, expected, rtol=0, atol=bound, strict=True)


def _compare(what: str, ours: Arrays, theirs: Arrays, rule: Callable[[Array, Array], None]) -> None:
    for i, (actual, expected) in enumerate(zip(ours, theirs, strict=True)):
        try:
            rule(actual, expected)
        except AssertionError as error:
            raise AssertionError(f"{what}, output {i}: {error}") from None


def _check_paths(model: bytes, inputs: Arrays, expected: Arrays) -> None:
    rule = _assert_near if expected[0].dtype.kind == "f" else assert_equal
    results = [runner.run(model, inputs, isa=isa) for isa in runner.isas()]
    _compare("reference", results[0], expected, rule)
    for isa, outputs in zip(runner.isas()[1:], results[1:], strict=True):
        _compare(f"{isa} against reference", outputs, results[0], rule)
    with runner.through_wbm() as flags:
        converted = runner.run(model, inputs, threads=3, flags=flags)
    _compare("as a .wbm on 3 threads", converted, results[-1], assert_equal)


def _noise(g: Graph, run: int, dtype: type = np.float32) -> list[Array]:
    return [random_array(g.rng, value.shapes[run], dtype) for value in g.inputs]


def _trace_integers(model: Model, inputs: Arrays) -> dict[int, Array]:
    """Each tensor's value on the reference path, by its index."""
    whole = copy.deepcopy(model)
    whole.raw.outputs = [index for op in whole.raw.operators for index in op.outputs]
    outputs = runner.run(bytes(whole), inputs, isa="reference")
    return dict(zip(whole.raw.inputs + whole.raw.outputs, [*inputs, *outputs], strict=True))


def _check_each_operator(model: Model, tensors: dict[int, Array]) -> None:
    """Rounding compounds, so LiteRT gets a model whose operators all read Weebill's tensors."""
    apart = copy.deepcopy(model)
    graph = apart.raw
    copies = {index: len(graph.tensors) + i for i, index in enumerate(tensors)}
    graph.tensors += [copy.copy(graph.tensors[index]) for index in tensors]
    for index, array in tensors.items():
        graph.tensors[copies[index]].shape = list(array.shape)
    for op in graph.operators:
        op.inputs = [copies.get(index, index) for index in op.inputs]
    graph.inputs = list(copies.values())
    graph.outputs = [index for op in graph.operators for index in op.outputs]
    expected = LiteRt(apart).run(list(tensors.values()))
    ours = [tensors[index] for index in graph.outputs]
    _compare("each operator against LiteRT", ours, expected, assert_within_steps)


def check_tflite_float(rng: np.random.Generator) -> None:
    writer = TfliteWriter(rng, is_quantized=False)
    g = Graph(writer, rng)
    grow(g, runs=1)
    model, inputs = bytes(writer.model), _noise(g, 0)
    _check_paths(model, inputs, LiteRt(model).run(inputs))


def check_tflite_int8(rng: np.random.Generator) -> None:
    writer = TfliteWriter(rng, is_quantized=True)
    g = Graph(writer, rng)
    outputs = grow(g, runs=1)
    inputs = _noise(g, 0, np.int8)
    tensors = _trace_integers(writer.model, inputs)
    _check_paths(bytes(writer.model), inputs, [tensors[value.handle.index] for value in outputs])
    _check_each_operator(writer.model, tensors)


def check_onnx_float(rng: np.random.Generator) -> None:
    writer = OnnxWriter(rng)
    g = Graph(writer, rng)
    runs = int(rng.choice([1, 2, 2, 2]))
    grow(g, runs)
    model = bytes(writer.model)
    oracle = OnnxRuntime(model)
    for run in range(runs):
        inputs = _noise(g, run)
        _check_paths(model, inputs, oracle.run(inputs))
