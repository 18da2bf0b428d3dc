"""Small models for the tests of the Python package."""

from typing import Any

import numpy as np

from support import runner, tflite_builder
from support.onnx_builder import OnnxModel, Shape

FASHION = runner.ROOT / "models/fashion_f32.tflite"
FASHION_INT8 = runner.ROOT / "models/fashion_int8.tflite"
T_SHIRT = runner.ROOT / "models/t_shirt.png"


def identity(shape: Shape, dtype: Any = np.float32) -> bytes:
    """Returns its input `x`."""
    model = OnnxModel()
    return bytes(model.output(model.node("Identity", model.input(shape, dtype, "x"))))


def adder() -> bytes:
    """Its signatures give `sum` = `a` + `b`, and `negated` = -`x`."""
    model = tflite_builder.Model()
    a, b = model.input([2], name="first"), model.input([2], name="second")
    total = model.op("ADD", [a, b])
    model.output(total)
    model.signature("add", {"a": a, "b": b}, {"sum": total})
    other = model.subgraph()
    x = other.input([-1])
    negated = other.op("NEG", [x])
    other.output(negated)
    other.signature("negate", {"x": x}, {"negated": negated})
    return bytes(model)


def counter() -> bytes:
    """Counts up to its input `steps`, which can take as long as a test wants."""
    model = OnnxModel()
    steps = model.input([], np.int64, "steps")
    body = model.subgraph()
    body.input([], np.int64)
    going, count = body.input([], np.bool_), body.input([], np.int64)
    body.output(body.node("Identity", going), body.node("Add", count, 1))
    return bytes(model.output(model.node("Loop", steps, np.True_, 0, body=body)))


def swish(**attributes: Any) -> bytes:
    """One node of an operator that Weebill lacks."""
    model = OnnxModel()
    x = model.input(["n"], name="x")
    return bytes(model.output(model.node("Swish", x, domain="com.example", **attributes)))
