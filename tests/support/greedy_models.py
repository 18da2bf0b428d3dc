"""Small files that ask for far too much memory, or for far too much time.

They make their large tensors from one number, so that a test needs no large input.
"""

from collections.abc import Callable, Sequence
from typing import Any, SupportsBytes

import numpy as np
from onnx import helper

from support.onnx_builder import Input, OnnxModel
from support.tflite_builder import Model, Subgraph, Tensor, Type, int8, make_sparse

MEGA = 1 << 20
Maker = Callable[[], SupportsBytes]


def spread(g: OnnxModel, *shape: int, dtype: Any = np.float32) -> str:
    return g.node("Expand", Input([1], dtype), shape)


def onnx_of(build: Callable[[OnnxModel], str | Sequence[str]]) -> Maker:
    def make() -> bytes:
        g = OnnxModel(23)
        outputs = build(g)
        g.output(*([outputs] if isinstance(outputs, str) else outputs))
        return g.unchecked()

    return make


def tflite_of(build: Callable[[Model], Tensor]) -> Maker:
    def make() -> Model:
        g = Model()
        g.output(build(g))
        return g

    return make


def growing_tiles(g: OnnxModel) -> str:
    """Each is small enough to fold, given the one before."""
    x = g.node("ConstantOfShape", [1 << 17])
    for _ in range(7):
        x = g.node("Tile", x, [8])
    return x


def doubling_functions(g: OnnxModel, op: str, x: str) -> str:
    for level in range(30):
        inner = (f"F{level + 1}", "local") if level < 29 else (op, "")
        nodes = [helper.make_node(inner[0], [a], [b], domain=inner[1]) for a, b in ("xm", "my")]
        g.functions.append(helper.make_function("local", f"F{level}", ["x"], ["y"], nodes, []))
    return g.node("F0", x, domain="local")


def nested_scans(g: OnnxModel, depth: int = 28) -> str:
    """A loop's body is read more than once."""
    whole = g.input([2, 2])

    def scan(graph: OnnxModel, level: int) -> str:
        body = graph.subgraph()
        row = body.input([2])
        body.output(body.node("ReduceSum", scan(body, level + 1) if level < depth else row))
        return graph.node("Scan", whole, body=body, num_scan_inputs=1)

    return scan(g, 0)


def unrolled_loop(g: OnnxModel) -> str:
    body = g.subgraph()
    _, goes_on, items = body.input([], np.int64), body.input([], bool), body.input(None)
    body.output(goes_on, body.node("SequenceInsert", items, body.constant([1.0])))
    result = g.node("Loop", 1 << 40, True, g.node("SequenceEmpty"), body=body)
    return g.node("ConcatFromSequence", result, axis=0)


def nested_onnx_ifs() -> bytes:
    """By hand, since protobuf's own library stops at a depth of 100."""

    def field(number: int, content: bytes) -> bytes:
        length = bytes(len(content) >> shift & 127 | 128 for shift in (0, 7, 14))
        return bytes([number << 3 | 2]) + length + b"\0" + content

    graph = b""
    for _ in range(1000):
        graph = field(1, field(4, b"If") + field(5, field(6, graph)))
    return b"\x08\x08" + field(7, graph)


def tflite_ifs(depth: int) -> Maker:
    """Both branches are the next subgraph."""

    def make() -> Model:
        g = Model()
        caller: Subgraph = g
        for _ in range(depth):
            callee, flag = g.subgraph(), caller.input((), np.bool_)
            branches = {"then_subgraph_index": callee, "else_subgraph_index": callee}
            caller.output(caller.op("IF", [flag, flag], **branches))
            caller = callee
        caller.output(caller.input((), np.bool_))
        return g

    return make


def sparse_weights(g: Model, count: int, rows: int) -> Tensor:
    x = g.input((1,))
    for _ in range(count):
        stored = make_sparse(g, np.eye(2, dtype=np.float32), [0, 1], [0, 1], {})
        stored.raw.shape = [rows, 1 << 18]
        x = g.op("ADD", [x, g.op("DENSIFY", [stored])])
    return x


def huge_variables(g: Model, count: int, size: int) -> Tensor:
    x = g.input((1,))
    value = g.op("BROADCAST_TO", [x, [size, 1024]])
    for i in range(count):
        (handle,) = g.ops("VAR_HANDLE", [], [Type("RESOURCE", shape=())], shared_name=str(i))
        g.ops("ASSIGN_VARIABLE", [handle, value], [])
    return x


def shared_buffer(g: Model, kind: Any) -> Tensor:
    """Weights that differ in shape alone, so that each is packed apart."""
    buffer, x, results = g.buffer(bytes(MEGA)), g.input((1,), kind), []
    for i in range(2000):
        depth = MEGA // 4 - i
        weights = g.tensor((1, depth), kind)
        weights.raw.buffer = buffer
        row = g.op("BROADCAST_TO", [x, [1, depth]])
        results.append(g.op("FULLY_CONNECTED", [row, weights, None]))
    return g.op("CONCATENATION", results, axis=0)


TOO_LARGE: dict[str, Maker] = {
    "onnx input": onnx_of(lambda g: g.node("Relu", Input([MEGA, MEGA]))),
    "onnx fill": onnx_of(lambda g: g.node("ConstantOfShape", [MEGA, MEGA])),
    "onnx expand": onnx_of(lambda g: g.node("ReduceSum", spread(g, MEGA, MEGA))),
    "onnx tile": onnx_of(lambda g: g.node("Tile", Input([1, 1]), [MEGA, MEGA])),
    "onnx growing tiles": onnx_of(growing_tiles),
    "onnx pad": onnx_of(lambda g: g.node("Pad", np.ones((1, 1), "f"), [0, 0, MEGA - 1, MEGA - 1])),
    "onnx range": onnx_of(lambda g: g.node("Range", 0, 1 << 40, 1)),
    "onnx size from data": onnx_of(
        lambda g: g.node("ConstantOfShape", g.node("Mul", Input([1], np.int64), [MEGA, MEGA]))
    ),
    "onnx many outputs": onnx_of(lambda g: [spread(g, 1 << 28) for _ in range(1000)]),
    "onnx doubling functions": onnx_of(lambda g: doubling_functions(g, "Neg", g.input([1]))),
    "onnx doubling nothing": onnx_of(lambda g: doubling_functions(g, "Identity", g.input([1]))),
    "onnx doubling folds": onnx_of(
        lambda g: doubling_functions(g, "Erf", g.node("ConstantOfShape", [1 << 18]))
    ),
    "onnx nested scans": onnx_of(nested_scans),
    "onnx unrolled loop": onnx_of(unrolled_loop),
    "onnx nested ifs": nested_onnx_ifs,
    "tflite input": tflite_of(lambda g: g.op("NEG", [g.input((MEGA, MEGA))])),
    "tflite fill": tflite_of(lambda g: g.op("FILL", [[MEGA, MEGA], 1.0], np.float32)),
    "tflite tile": tflite_of(lambda g: g.op("TILE", [g.input((1, 1)), [MEGA, MEGA]])),
    "tflite pad": tflite_of(lambda g: g.op("PAD", [g.input((1, 1)), [[0, MEGA - 1]] * 2])),
    "tflite range": tflite_of(lambda g: g.op("RANGE", [0, 2**31 - 1, 1], np.int32)),
    "tflite sparse": tflite_of(lambda g: sparse_weights(g, 1, MEGA)),
    "tflite many sparse": tflite_of(lambda g: sparse_weights(g, 100, 1000)),
    "tflite state": tflite_of(lambda g: g.op("NEG", [g.variable((MEGA, MEGA))])),
    "tflite many variables": tflite_of(lambda g: huge_variables(g, 1000, 1 << 18)),
    "tflite shared buffer": tflite_of(lambda g: shared_buffer(g, np.float32)),
    "tflite shared uint8": tflite_of(lambda g: shared_buffer(g, Type(np.uint8, 1.0, 128))),
    "tflite doubling ifs": tflite_ifs(30),
    "tflite nested ifs": tflite_ifs(1000),
}


def endless_loop(g: OnnxModel) -> str:
    body = g.subgraph()
    _, goes_on, x = body.input([], np.int64), body.input([], bool), body.input([1])
    body.output(goes_on, body.node("Neg", x))
    return g.node("Loop", None, True, Input([1]), body=body)


def zeros(g: OnnxModel, *shape: int) -> str:
    """A constant, once it is folded."""
    return g.node("ConstantOfShape", shape)


def long_conv(op: str, channels: int, groups: int) -> Maker:
    def build(g: OnnxModel) -> str:
        weights = zeros(g, channels, channels // groups, 1 << 16)
        return g.node(op, spread(g, 1, channels, 1 << 22), weights, group=groups)

    return onnx_of(build)


def long_suppression(g: OnnxModel) -> str:
    count = 1 << 19
    return g.node("NonMaxSuppression", spread(g, 1, count, 4), spread(g, 1, 1, count), [count])


def long_int8_conv(g: Model) -> Tensor:
    image = g.op("BROADCAST_TO", [g.input((1,), int8(1.0)), [1, 4096, 4096, 1]])
    weights = g.constant(np.ones((1, 255, 255, 1)), int8(1.0))
    return g.op("CONV_2D", [image, weights, None], stride_w=1, stride_h=1)


def slow_folds(g: OnnxModel) -> str:
    """Each needs little memory."""
    x = zeros(g, 1, 1, 1 << 14, 4)
    for _ in range(100):
        x = g.node("Attention", x, x, x)
    return g.node("Add", x, Input([1]))


def many_products(g: OnnxModel) -> str:
    """Each is quick enough to fold."""
    x = zeros(g, 128, 128)
    for _ in range(2000):
        x = g.node("MatMul", x, x)
    return g.node("Add", x, endless_loop(g))


# Each would run for minutes or more.
TOO_SLOW: dict[str, Maker] = {
    "loop": onnx_of(endless_loop),
    "product": onnx_of(lambda g: g.node("MatMul", *[spread(g, 1 << 12, 1 << 12)] * 2)),
    "convolution": long_conv("Conv", 1, 1),
    "depthwise": long_conv("Conv", 2, 2),
    "transposed": long_conv("ConvTranspose", 1, 1),
    "int8": tflite_of(long_int8_conv),
    "pool": onnx_of(lambda g: g.node("MaxPool", spread(g, 1, 1, 1 << 22), kernel_shape=[MEGA])),
    "attention": onnx_of(lambda g: g.node("Attention", *[spread(g, 1, 1, 1 << 18, 4)] * 3)),
    "recurrent": onnx_of(
        lambda g: g.node(
            "RNN",
            spread(g, 1 << 13, 1, 1),
            zeros(g, 1, 2048, 1),
            spread(g, 1, 2048, 2048),
            hidden_size=2048,
        )
    ),
    "suppression": onnx_of(long_suppression),
    "slow folds": onnx_of(slow_folds),
    "many folds": onnx_of(many_products),
}
