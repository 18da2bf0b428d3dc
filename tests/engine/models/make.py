"""Writes the small models that the tests of the C API and of custom operators load.

PYTHONPATH=tests python tests/engine/models/make.py
"""

import io
import zipfile
from pathlib import Path
from typing import Any, SupportsBytes

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as fb
from flatbuffers import flexbuffers
from onnx import helper
from support import tosa_builder
from support.onnx_builder import Input, OnnxModel, one_node
from support.tflite_builder import Model, Type, uint8

DOMAIN = "com.example"
# Both formats then name it alike.
CUSTOM = f"{DOMAIN}.Op"
ATTRIBUTES: dict[str, Any] = {
    "axes": [1, -2, 1 << 40],
    "depth": 7,
    "factor": 2.5,
    "mode": "fast",
    "weights": [0.5, -1.5],
}


def named(model: OnnxModel, name: str) -> str:
    """Renames the output of the last node."""
    model.graph.node[-1].output[0] = name
    return name


def signatures() -> Model:
    """`add` gives `sum` = `a` + `b`. `count` adds `x` to a variable, and gives that `total`."""
    model = Model()
    pair = Type(shape=(2,))
    a, b = model.input([2], name="first"), model.input([2], name="second")
    total = model.op("ADD", [a, b], model.tensor([2], np.float32, "third"))
    model.output(total)
    model.signature("add", {"a": a, "b": b}, {"sum": total})

    other = model.subgraph()
    x = other.input([2])
    variable = other.op("VAR_HANDLE", [], Type("RESOURCE", shape=()), shared_name="total")
    total = other.op("ADD", [other.op("READ_VARIABLE", [variable], pair), x], pair)
    other.ops("ASSIGN_VARIABLE", [variable, total], [])
    other.output(total)
    other.signature("count", {"x": x}, {"total": total})
    return model


def sums() -> OnnxModel:
    """`once` is the running sum of `x`, `twice` is that of `once`, and `evens` is `x[::2]`."""
    model = OnnxModel()
    x = model.input(["n"], name="x")
    model.node("CumSum", x, 0)
    model.node("CumSum", named(model, "once"), 0)
    twice = named(model, "twice")
    model.node("Slice", x, [0], [(1 << 63) - 1], [0], [2])
    return model.output(twice, named(model, "evens"))


def counter(step: str = "Add", domain: str = "") -> OnnxModel:
    """Starts from [0], and `steps` times applies `step` to that and [1]."""
    model = OnnxModel()
    steps = model.input([], np.int64, "steps")
    body = model.subgraph()
    body.input([], np.int64)
    going, count = body.input([], np.bool_), body.input([1])
    body.output(body.node("Identity", going), body.node(step, count, [1.0], domain=domain))
    return model.output(model.node("Loop", steps, np.True_, [0.0], body=body))


def image() -> OnnxModel:
    model = OnnxModel()
    return model.output(model.node("Neg", model.input([1, "h", "w", 3], name="image")))


def sigmoid() -> tosa_builder.Model:
    """Needs TOSA's floating-point profile, and nothing else."""
    model = tosa_builder.Model()
    model.output(model.op("SIGMOID", [model.input([2])]))
    return model


def metadata(mean: list[float], deviation: list[float], labels_file: str) -> bytes:
    """For one input and one output, by the field numbers of schema/tflite/metadata.fbs."""
    builder = flatbuffers.Builder()

    def table(offsets: dict[int, int], tags: dict[int, int] | None = None) -> int:
        builder.StartObject(8)
        for slot, offset in offsets.items():
            builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
        for slot, tag in (tags or {}).items():
            builder.PrependUint8Slot(slot, tag, 0)
        return int(builder.EndObject())

    def list_of(offset: int) -> int:
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(offset)
        return int(builder.EndVector())

    means, deviations = (builder.CreateNumpyVector(np.array(x, "f4")) for x in (mean, deviation))
    normalization = table({1: table({0: means, 1: deviations})}, {0: 1})
    axis_labels = table({0: builder.CreateString(labels_file)}, {2: 2})
    inputs = list_of(table({4: list_of(normalization)}))
    outputs = list_of(table({6: list_of(axis_labels)}))
    builder.Finish(table({3: list_of(table({2: inputs, 3: outputs}))}), b"M001")
    return bytes(builder.Output())


def labelled() -> bytes:
    """Scores the colour of one pixel. Its metadata has a normalization and labels."""
    model = Model()
    pixel = model.input([1, 1, 1, 3], uint8(0.5, 100), "pixel")
    model.output(model.op("RESHAPE", [pixel, [1, 3]]))
    entry = fb.MetadataT()
    entry.name = "TFLITE_METADATA"
    entry.buffer = model.buffer(metadata([1, 2, 3], [4, 5, 6], "labels.txt"))
    model.file.metadata = [entry]
    contents = io.BytesIO(bytes(model))
    with zipfile.ZipFile(contents, "a") as archive:
        archive.writestr(zipfile.ZipInfo("labels.txt"), "red\ngreen\nblue\n")
    return contents.getvalue()


def custom_onnx() -> OnnxModel:
    """1 + Op(-x), for `x` of [n, 2]."""
    model = OnnxModel()
    x = model.node("Neg", model.input(["n", 2], name="x"))
    return model.output(model.node("Add", model.node("Op", x, domain=DOMAIN, **ATTRIBUTES), 1.0))


def custom_tflite() -> Model:
    """The same as `custom_onnx`."""
    model = Model()
    x = model.op("NEG", [model.input([-1, 2], name="x")])
    y = model.op(CUSTOM, [x], custom_options=bytes(flexbuffers.Dumps(ATTRIBUTES)))
    model.output(model.op("ADD", [y, 1.0]))
    return model


def ports_onnx() -> OnnxModel:
    """Op takes an input, nothing and a constant, and has two outputs."""
    return one_node("Op", Input(["n", 2]), None, np.array([3, 1], "i4"), domain=DOMAIN, outputs=2)


def ports_tflite() -> Model:
    """The same as `ports_onnx`."""
    model = Model()
    model.output(*model.ops(CUSTOM, [model.input([-1, 2]), None, [3, 1]], [np.float32, np.int32]))
    return model


def custom_quantized() -> Model:
    """Op lies between two uint8 tensors, and its options are no FlexBuffer."""
    model = Model()
    x = model.op("QUANTIZE", [model.input([3])], uint8(0.5, 100))
    y = model.op(CUSTOM, [x], Type(np.uint8, 0.25, 10, shape=[3]), custom_options=b"a\0c")
    model.output(model.op("DEQUANTIZE", [y], np.float32))
    return model


def custom_nchw() -> OnnxModel:
    """Op lies between two convolutions that each exchange the two channels."""
    model = OnnxModel()
    exchange = np.array([[0, 1], [1, 0]], np.float32).reshape(2, 2, 1, 1)
    x = model.node("Conv", model.input([1, 2, 1, 3]), exchange)
    return model.output(model.node("Conv", model.node("Op", x, domain=DOMAIN), exchange))


def custom_function() -> OnnxModel:
    """The file defines Op itself, as a negation."""
    model = one_node("Op", Input(["n", 2]), domain=DOMAIN)
    body, opsets = [helper.make_node("Neg", ["x"], ["y"])], [helper.make_opsetid("", 21)]
    model.functions.append(helper.make_function(DOMAIN, "Op", ["x"], ["y"], body, opsets))
    return model


def main() -> None:
    models: dict[str, SupportsBytes] = {
        "counter.onnx": counter(),
        "custom.onnx": custom_onnx(),
        "custom.tflite": custom_tflite(),
        "custom_constant.onnx": one_node("Op", [[1.0, 2.0]], domain=DOMAIN),
        "custom_function.onnx": custom_function(),
        "custom_loop.onnx": counter("Op", DOMAIN),
        "custom_nchw.onnx": custom_nchw(),
        "custom_ports.onnx": ports_onnx(),
        "custom_ports.tflite": ports_tflite(),
        "custom_quantized.tflite": custom_quantized(),
        "custom_tensor_attribute.onnx": one_node("Op", Input([2]), domain=DOMAIN, table=np.ones(2)),
        "custom_too_wide.onnx": one_node("Op", Input([2]), domain=DOMAIN, outputs=33),
        "image.onnx": image(),
        "labelled.tflite": labelled(),
        "sigmoid.tosa": sigmoid(),
        "signatures.tflite": signatures(),
        "sums.onnx": sums(),
    }
    for name, model in models.items():
        (Path(__file__).parent / name).write_bytes(bytes(model))


if __name__ == "__main__":
    main()
