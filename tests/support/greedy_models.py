"""Small files that ask for far too much memory, or for far too much time.

They make their large tensors from one number, so that a test needs no large input.
"""

from collections.abc import Callable, Sequence
from typing import Any, SupportsBytes

import numpy as np
from onnx import NodeProto, helper

from support import tosa_builder
from support.onnx_builder import Input, OnnxModel
from support.tflite_builder import Model, Subgraph, Tensor, Type, int8, make_sparse
from support.wbm_builder import Wbm, node, window

MEGA = 1 << 20
Maker = Callable[[], SupportsBytes]
Tosa = tosa_builder.Model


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


def tosa_of(build: Callable[[Tosa], str | Sequence[str]]) -> Maker:
    def make() -> Tosa:
        g = Tosa()
        outputs = build(g)
        g.output(*([outputs] if isinstance(outputs, str) else outputs))
        return g

    return make


def tosa_spread(g: Tosa, *shape: int, dtype: Any = np.float32) -> str:
    return g.op("TILE", [g.input([1] * len(shape), dtype), g.shape(shape)], shape)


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


def often_called(*nodes: NodeProto) -> Maker:
    """A function from x to y, which is called 4,096 times."""

    def build(g: OnnxModel) -> str:
        for level in range(12):
            pairs = [("x", "m"), ("m", "y")]
            calls = [helper.make_node(f"F{level + 1}", [a], [b], domain="local") for a, b in pairs]
            g.functions.append(helper.make_function("local", f"F{level}", ["x"], ["y"], calls, []))
        g.functions.append(helper.make_function("local", "F12", ["x"], ["y"], nodes, []))
        return g.node("F0", g.input([1]), domain="local")

    return onnx_of(build)


def shared_scales(g: OnnxModel) -> list[str]:
    """Each result's type has a copy of them."""
    stored = g.constant(np.ones(1 << 16, np.int8))
    scales = g.constant(np.ones(1 << 16, np.float32))
    parts = [g.node("DequantizeLinear", stored, scales, axis=0) for _ in range(10_000)]
    return [g.node("Sum", *parts)]


def shared_boundaries(g: Model) -> Tensor:
    """Each call has a copy of them."""
    callee, x = g.subgraph(), g.input((1,), np.int32)
    boundaries = np.arange(1 << 18, dtype=np.float32)
    callee.output(callee.op("BUCKETIZE", [callee.input((1,), np.int32)], boundaries=boundaries))
    for _ in range(5000):
        x = g.op("STABLEHLO_COMPOSITE", [x], decomposition_subgraph_index=callee)
    return x


def long_axes(g: OnnxModel) -> str:
    """Each node would read them all."""
    x, axes = g.input([1]), g.node("ConstantOfShape", [1 << 16], value=np.zeros(1, np.int64))
    for _ in range(1000):
        x = g.node("ReduceSum", x, axes)
    return x


def nested_scans(g: OnnxModel, depth: int = 28) -> str:
    """A loop's body is read more than once."""
    whole = g.input([2, 2])

    def scan(graph: OnnxModel, level: int) -> str:
        body = graph.subgraph()
        row = body.input([2])
        inner = scan(body, level + 1) if level < depth else row
        body.output(body.node("ReduceSum", inner, keepdims=0))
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


def tflite_ifs(depth: int, doubling: bool = False) -> Maker:
    """The next subgraph is one branch, or both."""

    def make() -> Model:
        g = Model()
        other = g.subgraph()
        other.output(other.op("LOGICAL_NOT", [other.input((), np.bool_)]))
        caller: Subgraph = g
        for _ in range(depth):
            callee, flag = g.subgraph(), caller.input((), np.bool_)
            otherwise = callee if doubling else other
            branches = {"then_subgraph_index": callee, "else_subgraph_index": otherwise}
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


def shared_buffer(g: Model, kind: Any, elements: int) -> Tensor:
    """Weights that differ in shape alone, so that each is packed apart."""
    buffer, x, results = g.buffer(bytes(MEGA)), g.input((1,), kind), []
    for i in range(600):
        depth = elements - i
        weights = g.tensor((1, depth), kind)
        weights.raw.buffer = buffer
        row = g.op("BROADCAST_TO", [x, [1, depth]])
        results.append(g.op("FULLY_CONNECTED", [row, weights, None]))
    return g.op("CONCATENATION", results, axis=0)


def tosa_ifs(depth: int, calls: int, last: Callable[[tosa_builder.Block, str], object]) -> Maker:
    """Each block calls the next so many times, and the innermost does `last` to its input."""

    def build(g: Tosa) -> str:
        block: tosa_builder.Block = g
        for level in range(depth):
            flag, callee = block.input((), bool), f"level{level}"
            for _ in range(calls):
                block.add("COND_IF", [flag, flag], [], then_graph=callee, else_graph=callee)
            block = g.block(callee)
        last(block, block.input((), bool))
        return g.inputs[0]

    return tosa_of(build)


def long_resize(block: tosa_builder.Block, _: str) -> str:
    """The reader looks at each row and column."""
    grid = [block.shape([1] * 4), block.shape([0, 0]), block.shape([0, 0])]
    image = block.tensor((1, 16383, 16383, 1), variable=True, variable_name="image")
    return block.op("RESIZE", [image, *grid], mode="NEAREST")


def growing_tosa_tiles(g: Tosa) -> list[str]:
    x = g.constant([1] * 16)
    for _ in range(8):
        x = g.op("TILE", [x, g.shape([8])], [8 * g[x]["shape"][0]])
    return [g.op("ABS", [x]) for _ in range(100)]


def wbm_ifs() -> bytes:
    g = Wbm()
    branch, inner = g.operator("If"), g.graph()
    for _ in range(1000):
        inner = g.graph(nodes=[node(branch, [], subgraphs=[inner, inner])])
    return g.finish(nodes=[node(branch, [], subgraphs=[inner, inner])])


def wbm_joined_scales() -> bytes:
    g = Wbm()
    concat = g.operator("Concat", "movement")
    nodes = [node(concat, [0] * 1000), node(concat, [1] * 10_000)]
    return g.finish(inputs=[g.value([100], np.int8, [1] * 100)], nodes=nodes, outputs=[2])


def wbm_shared_attributes() -> bytes:
    g = Wbm()
    nodes = [node(g.operator("Bucketize", "indexing", boundaries=[0] * 200_000), [0])] * 10_000
    return g.finish(inputs=[g.value([1])], nodes=nodes, outputs=range(1, len(nodes) + 1))


def wbm_deep_attention() -> bytes:
    """All its keys are one row, by a stride of 0."""
    g, depth = Wbm(), 1 << 15
    dims = [g.dim(d) for d in [1, 1, 1, 1 << 24, depth, 1, 0] + [0, 0, 0, 0, 1] * 3]
    nodes = [node(g.operator("Attention", "transformer"), [0, 0, 0], dims=dims)]
    return g.finish(inputs=[g.value([depth])], nodes=nodes, outputs=[1])


def shared_tosa_scales(g: Tosa) -> str:
    """Each node has a copy of them."""
    channels, zero = 100_000, g.constant([0], np.int8)
    scales = [g.constant([1 << 14] * channels, np.int16), g.constant([14] * channels, np.int8)]
    x = g.input([channels], np.int8)
    for _ in range(5000):
        x = g.op(
            "RESCALE", [x, *scales, zero, zero], per_channel=True, rounding_mode="SINGLE_ROUND"
        )
    return x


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
    "onnx repeated list": often_called(
        helper.make_node("Constant", [], ["list"], value_ints=[0] * (1 << 18)),
        helper.make_node("CastLike", ["x", "list"], ["y"]),
    ),
    "onnx repeated name": often_called(
        helper.make_node("Neg", ["x"], ["n" * MEGA]), helper.make_node("Neg", ["n" * MEGA], ["y"])
    ),
    "onnx shared scales": onnx_of(shared_scales),
    "onnx long axes": onnx_of(long_axes),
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
    "tflite shared buffer": tflite_of(lambda g: shared_buffer(g, np.float32, MEGA // 4)),
    "tflite shared uint8": tflite_of(lambda g: shared_buffer(g, Type(np.uint8, 1.0, 128), MEGA)),
    "tflite shared boundaries": tflite_of(shared_boundaries),
    "tflite doubling ifs": tflite_ifs(30, doubling=True),
    "tflite nested ifs": tflite_ifs(1000),
    "tosa input": tosa_of(lambda g: g.op("ABS", [g.input((MEGA, MEGA))])),
    "tosa many outputs": tosa_of(lambda g: [tosa_spread(g, 1 << 28) for _ in range(1000)]),
    "tosa growing tiles": tosa_of(growing_tosa_tiles),
    "tosa many variables": tosa_of(
        lambda g: [g.op("ABS", [g.tensor([1 << 28], variable=True)]) for _ in range(1000)]
    ),
    "tosa many calls": tosa_ifs(6, 40, lambda block, x: block.op("LOGICAL_NOT", [x])),
    "tosa many resizes": tosa_ifs(3, 40, long_resize),
    "tosa nested ifs": tosa_ifs(1000, 1, lambda *_: None),
    "tosa shared scales": tosa_of(shared_tosa_scales),
    "wbm nested ifs": wbm_ifs,
    "wbm joined scales": wbm_joined_scales,
    "wbm shared attributes": wbm_shared_attributes,
    "wbm deep attention": wbm_deep_attention,
}


def endless_loop(g: OnnxModel) -> str:
    body = g.subgraph()
    _, goes_on, x = body.input([], np.int64), body.input([], bool), body.input([1])
    body.output(goes_on, body.node("Neg", x))
    return g.node("Loop", None, True, g.input([1], name="x"), body=body)


def endless_tflite_loop(g: Model) -> Tensor:
    condition, body = g.subgraph(), g.subgraph()
    condition.input((1,))
    condition.output(condition.constant(True))
    body.output(body.op("NEG", [body.input((1,))]))
    return g.op("WHILE", [g.input((1,))], cond_subgraph_index=condition, body_subgraph_index=body)


def endless_tosa_loop(g: Tosa) -> str:
    """Neither block has a node to run."""
    condition, body = g.block("condition"), g.block("body")
    condition.input((1,))
    condition.output(condition.constant(True, bool))
    body.output(body.input((1,)))
    return g.op("WHILE_LOOP", [g.input((1,))], cond_graph="condition", body_graph="body")


def long_tosa_conv(dtype: Any, accumulator: Any) -> Maker:
    def build(g: Tosa) -> str:
        zero, weights = g.constant([0], dtype), g.constant(np.ones((1, 255, 255, 1)), dtype)
        image = tosa_spread(g, 1, 2048, 2048, 1, dtype=dtype)
        operands = [image, weights, g.constant([0], accumulator), zero, zero]
        window: Any = {"pad": [127] * 4, "stride": [1, 1], "dilation": [1, 1]}
        kind = tosa_builder.type_name(accumulator)
        return g.op("CONV2D", operands, None, accumulator, acc_type=kind, **window)

    return tosa_of(build)


def long_tosa_average(g: Tosa) -> str:
    zero = g.constant([0], np.int8)
    window: Any = {"kernel": [1023, 1023], "stride": [1, 1], "pad": [511] * 4, "acc_type": "INT32"}
    return g.op(
        "AVG_POOL2D", [tosa_spread(g, 1, 2048, 2048, 1, dtype=np.int8), zero, zero], **window
    )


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


def long_attention(g: OnnxModel) -> str:
    """Its scores fit in memory, since the reference path holds them all."""
    return g.node("Attention", *[spread(g, 1, 1, 1 << 13, 1 << 9)] * 3)


def long_int8_conv(g: Model) -> Tensor:
    image = g.op("BROADCAST_TO", [g.input((1,), int8(1.0)), [1, 4096, 4096, 1]])
    weights = g.constant(np.ones((1, 255, 255, 1)), int8(1.0))
    return g.op("CONV_2D", [image, weights, None], stride_w=1, stride_h=1)


def long_int16_chain() -> bytes:
    """Its members run reference loops, on one long row."""
    g = Wbm()
    convs = [
        g.operator("Conv", "product", height=window(), width=window(1, p)) for p in (1 << 17, 0)
    ]
    weights = [g.constant(np.ones((256, 1, 1, depth), np.int8), [1]) for depth in (1, 256)]
    result = g.encoding(np.int16, [1])
    nodes = [node(convs[0], [0, 1], result=result), node(convs[1], [3, 2], result=result)]
    image = g.value([1, 1, 1, 1], np.int16, [1])
    return g.finish(inputs=[image], constants=weights, nodes=nodes, outputs=[4])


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


def many_true_masks(g: OnnxModel) -> list[str]:
    """Each use would have a rewrite read the whole mask."""
    mask, x = g.constant(np.ones(1 << 18, bool)), g.node("Cast", endless_loop(g), to=9)
    for _ in range(10_000):
        x = g.node("And", x, mask)
    return [x]


# Each would run for a second or more, and most for hours or for ever.
TOO_SLOW: dict[str, Maker] = {
    "loop": onnx_of(endless_loop),
    "tflite loop": tflite_of(endless_tflite_loop),
    "tosa loop": tosa_of(endless_tosa_loop),
    "tosa convolution": long_tosa_conv(np.float32, np.float32),
    "tosa int8": long_tosa_conv(np.int8, np.int32),
    "tosa average": tosa_of(long_tosa_average),
    "spectrum": onnx_of(lambda g: g.node("DFT", spread(g, 100, (1 << 16) + 1, 2))),
    "product": onnx_of(lambda g: g.node("MatMul", *[spread(g, 1 << 12, 1 << 12)] * 2)),
    "convolution": long_conv("Conv", 1, 1),
    "depthwise": long_conv("Conv", 2, 2),
    "transposed": long_conv("ConvTranspose", 1, 1),
    "int8": tflite_of(long_int8_conv),
    "int16 chain": long_int16_chain,
    "pool": onnx_of(lambda g: g.node("MaxPool", spread(g, 1, 1, 1 << 22), kernel_shape=[MEGA])),
    "attention": onnx_of(long_attention),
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
    "many masks": onnx_of(many_true_masks),
}
