"""Writes small .tosa files.

    g = Model()
    x = g.input((2, 3))
    g.output(g.op("REDUCE_SUM", [x], (2, 1), axis=1))
    runner.run(g, [array])

TOSA declares every shape, so an operator is told its output's. Nothing is validated, so that tests
can write bad files too, and the lists of a `Block` may be changed at will.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from numpy.typing import ArrayLike

_SCHEMA = re.sub(
    r"//.*", "", (Path(__file__).resolve().parents[2] / "schema/tosa/graph.fbs").read_text()
)
_ENUMS = {
    name: re.findall(r"\w+", body) for name, body in re.findall(r"enum (\w+).*?{([^}]*)", _SCHEMA)
}
# Each table's fields and their types, in the order of their slots.
_TABLES = {
    name: re.findall(r"(\w+): ([\w\[\]]+)", body.replace("attribute:", "kind: ubyte; attribute:"))
    for name, body in re.findall(r"table (\w+) {([^}]*)", _SCHEMA)
}
_ATTRIBUTES = dict(re.findall(r"([A-Z_0-9]+): (\w+) = ", _SCHEMA))
_SCALARS = {"bool": "Bool", "ubyte": "Uint8", "int": "Int32", "uint": "Uint32", "ulong": "Uint64"}
_TYPE_NAMES = {"float32": "FP32", "float16": "FP16", "int64": "INT48"}

Fields = dict[str, Any]


def type_name(dtype: Any) -> str:
    """TOSA's name for a NumPy type, where int64 stands for INT48. A string is kept."""
    if isinstance(dtype, str):
        return dtype
    return _TYPE_NAMES.get(np.dtype(dtype).name, np.dtype(dtype).name.upper())


def _write_part(out: flatbuffers.Builder, kind: str, value: Any) -> Any:
    """The offset of a string, a vector or a table."""
    if kind == "string":
        return out.CreateString(value)
    if kind == "[ubyte]":
        out.Prep(8, len(value))
        return out.CreateByteVector(bytes(value))
    if kind == "[int]":
        return out.CreateNumpyVector(np.array(value, np.int32))
    if kind == "Attribute":
        return _write_table(out, *value)
    if not kind.startswith("["):
        return _write_table(out, kind, value)
    offsets = [_write_part(out, kind[1:-1], item) for item in value]
    out.StartVector(4, len(offsets), 4)
    for offset in reversed(offsets):
        out.PrependUOffsetTRelative(offset)
    return out.EndVector()


def _write_table(out: flatbuffers.Builder, table: str, fields: Fields) -> Any:
    layout = _TABLES.get(table, [])
    assert set(fields) <= {name for name, _ in layout}, f"{table} lacks one of {list(fields)}"
    slots = []
    for slot, (name, kind) in enumerate(layout):
        if (value := fields.get(name)) is None:
            continue
        if kind in _ENUMS:
            kind, value = "uint", _ENUMS[kind].index(value) if isinstance(value, str) else value
        if kind in _SCALARS:
            slots.append((slot, _SCALARS[kind], value))
        else:
            slots.append((slot, "UOffsetTRelative", _write_part(out, kind, value)))
    out.StartObject(len(layout))
    for slot, kind, value in slots:
        getattr(out, f"Prepend{kind}Slot")(slot, value, None)
    return out.EndObject()


@dataclass
class Block:
    """Tensors go by their names. The lists hold the fields of the schema's tables."""

    name: str
    tensors: list[Fields] = field(default_factory=list)
    shapes: list[Fields] = field(default_factory=list)
    operators: list[Fields] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> Fields:
        return next(tensor for tensor in self.tensors if tensor["name"] == name)

    def tensor(
        self, shape: Sequence[int], dtype: Any = np.float32, name: str = "", **fields: Any
    ) -> str:
        name = name or f"{self.name}_{len(self.tensors)}"
        self.tensors.append({"name": name, "shape": shape, "type": type_name(dtype), **fields})
        return name

    def input(self, shape: Sequence[int], dtype: Any = np.float32, name: str = "") -> str:
        self.inputs.append(self.tensor(shape, dtype, name))
        return self.inputs[-1]

    def output(self, *tensors: str) -> None:
        self.outputs += tensors

    def constant(self, values: ArrayLike, dtype: Any = np.float32, name: str = "") -> str:
        array = np.array(values, dtype, order="C")
        data = array.reshape(-1, 1).view(np.uint8)[:, :6]  # Only INT48 loses bytes.
        tensor = self.tensor(array.shape, dtype, name, data=data.tobytes())
        self.add("CONST", [], [tensor])
        return tensor

    def shape(self, values: Sequence[int]) -> str:
        name = f"{self.name}_shape_{len(self.shapes)}"
        data = np.array(values, np.int64).tobytes()
        self.shapes.append({"name": name, "rank": len(values), "data": data})
        self.add("CONST_SHAPE", [], [name])
        return name

    def variable(self, name: str, initial: ArrayLike, dtype: Any = np.float32) -> str:
        array = np.array(initial, dtype)
        return self.tensor(
            array.shape, dtype, variable=True, variable_name=name, data=array.tobytes()
        )

    def add(self, code: str, inputs: Sequence[str], outputs: Sequence[str], **fields: Any) -> None:
        """An operator that writes tensors which exist. `fields` are its attribute's."""
        attribute = (_ATTRIBUTES.get(code), fields)
        self.operators.append(
            {"op": code, "kind": _ENUMS["Op"].index(code), "attribute": attribute}
            | {"inputs": list(inputs), "outputs": list(outputs)}
        )

    def op(
        self,
        code: str,
        inputs: Sequence[str],
        shape: Sequence[int] | None = None,
        dtype: Any = None,
        name: str = "",
        **fields: Any,
    ) -> str:
        """An operator with one new output, by default like its first input."""
        first = self[inputs[0]]
        shape = first["shape"] if shape is None else shape
        output = self.tensor(shape, dtype or first["type"], name)
        self.add(code, inputs, [output], **fields)
        return output


class Model(Block):
    """The main block, and the file around it."""

    def __init__(self) -> None:
        super().__init__("main")
        self.version = (1, 0, 0)
        self.writer_version: tuple[int, int, int] | None = None
        self.blocks: list[Block] = [self]

    def block(self, name: str) -> Block:
        """Another block, in a region of its own, for control flow to name."""
        self.blocks.append(Block(name))
        return self.blocks[-1]

    def __bytes__(self) -> bytes:
        def version(numbers: tuple[int, int, int] | None) -> Fields | None:
            names = [name for name, _ in _TABLES["Version"]]
            return None if numbers is None else dict(zip(names, numbers, strict=True))

        regions = [
            {"name": block.name, "blocks": [{n: getattr(block, n) for n, _ in _TABLES["Block"]}]}
            for block in self.blocks
        ]
        fields = {"version": version(self.version), "writer_version": version(self.writer_version)}
        out = flatbuffers.Builder()
        out.Finish(_write_table(out, "Graph", fields | {"regions": regions}), b"TOSA")
        return bytes(out.Output())
