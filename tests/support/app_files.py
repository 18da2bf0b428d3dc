"""The files that the Java and Swift tests read."""

import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as fb
from PIL import Image

from support import python_models, runner, tflite_builder
from support.litert import LiteRt, random_array
from support.onnx_builder import OnnxModel

_TYPES = "float32 float16 float64 int8 uint8 int16 uint16 int32 uint32 int64 uint64 bool complex64"


def _identities(types: dict[str, str]) -> bytes:
    model = OnnxModel()
    for name, dtype in types.items():
        model.output(model.node("Identity", model.input(["n"], np.dtype(dtype), name)))
    return bytes(model)


def _total() -> bytes:
    model = OnnxModel()
    model.node("Add", model.input([2], name="x"), model.input([2], name="total"))
    model.graph.node[0].output[0] = "sum"
    return bytes(model.output("sum"))


def _write_picture_model(path: Path) -> None:
    """It returns its input, an RGB image of any size, and has metadata."""
    scaling = {"mean": [1, 2, 3], "deviation": [4, 5, 6]}
    unit = {"options_type": "NormalizationOptions", "options": scaling}
    labels = {"name": "labels.txt", "type": "TENSOR_AXIS_LABELS"}
    tensors = {
        "input_tensor_metadata": [{"process_units": [unit]}],
        "output_tensor_metadata": [{"associated_files": [labels]}],
    }
    source = path.with_suffix(".json")
    source.write_text(json.dumps({"subgraph_metadata": [tensors]}))
    schema = runner.ROOT / "schema/tflite/metadata.fbs"
    subprocess.run(["flatc", "--binary", "-o", path.parent, schema, source], check=True)

    model = tflite_builder.Model()
    model.output(model.op("ADD", [model.input([1, -1, -1, 3], name="image"), 0.0]))
    entry = fb.MetadataT()
    entry.name = "TFLITE_METADATA"
    entry.buffer = model.buffer(path.with_suffix(".bin").read_bytes())
    model.file.metadata = [entry]
    path.write_bytes(bytes(model))
    with zipfile.ZipFile(path, "a") as appended:
        appended.writestr("labels.txt", "red\ngreen\nblue\n")


def _camera_frame() -> bytes:
    """The T-shirt in NV12 of 160x112, which a quarter turn clockwise makes upright."""
    shirt = np.asarray(Image.open(python_models.T_SHIRT).convert("L").resize((112, 112)))
    luma = np.rot90(np.pad(shirt, [(24, 24), (0, 0)]))
    return luma.tobytes() + bytes([128]) * (luma.size // 2)


def write(folder: Path) -> None:
    with zipfile.ZipFile(folder / "app.apk", "w") as apk:
        apk.write(python_models.FASHION, "compressed.tflite", zipfile.ZIP_DEFLATED)
        for name in "fashion_f32.tflite", "fashion_int8.tflite", "fashion_labels.txt":
            apk.write(shutil.copy(runner.ROOT / "models" / name, folder), name)

    _write_picture_model(folder / "picture.tflite")
    images = random_array(np.random.default_rng(0), [8, 28, 28, 1])
    (scores,) = LiteRt(python_models.FASHION).run([images])
    files = {
        "images.f32": images.tobytes(),
        "scores.f32": scores.tobytes(),
        "frame.nv12": _camera_frame(),
        "adder.tflite": python_models.adder(),
        "counter.onnx": python_models.counter(),
        "total.onnx": _total(),
        "every_type.onnx": _identities({name.upper(): name for name in _TYPES.split()}),
        "odd_name.onnx": _identities({"größe\N{BIRD}": "float32"}),
        "many_inputs.onnx": _identities({f"x{i}": "float32" for i in range(600)}),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
