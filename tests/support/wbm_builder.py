"""Writes .wbm files that the converter never would, field by field and without checks."""

import json
import struct
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
Table = dict[str, Any]
Shape = Sequence[int | str]  # A string names a symbol.

# The leading fields of the tables in schema/native/model.fbs, by the list that holds them.
_FIELDS = {
    "model": "symbols dims encodings types operators graphs entry_points",
    "symbols": "name typical",
    "dims": "kind a",
    "encodings": "element scales",
    "types": "encoding shape",
    "operators": "name attributes",
    "graphs": "inputs input_symbols constants nodes outputs",
    "constants": "name type offset bytes",
    "nodes": "name op inputs outputs dims result subgraphs",
    "entry_points": "name graph inputs outputs",
    "inputs": "name type",
    "outputs": "name type",
}
_ELEMENTS = {"float32": 0, "int8": 3, "int16": 5, "int32": 7, "bool": 11}


def _write(out: flatbuffers.Builder, kind: str, part: Any) -> Any:
    if isinstance(part, str):
        return out.CreateString(part)
    if isinstance(part, bytes):
        out.Prep(8, len(part))
        return out.CreateByteVector(part)
    if isinstance(part, dict):
        offsets = {name: _write(out, name, v) for name, v in part.items() if not isinstance(v, int)}
        fields = _FIELDS[kind].split()
        out.StartObject(len(fields))
        for name, value in part.items():
            if name in offsets:
                out.PrependUOffsetTRelativeSlot(fields.index(name), offsets[name], None)
            else:  # A narrower field reads the low bytes.
                out.PrependInt64Slot(fields.index(name), value, None)
        return out.EndObject()
    if not any(isinstance(item, dict) for item in part):
        return out.CreateNumpyVector(np.array(part, np.float32 if kind == "scales" else np.int32))
    tables = [_write(out, kind, item) for item in part]
    out.StartVector(4, len(tables), 4)
    for table in reversed(tables):
        out.PrependUOffsetTRelative(table)
    return out.EndVector()


def window(stride: int = 1, before: int = 0) -> Table:
    pads = {"padding": "kExplicit", "pad_before": before, "pad_after": 0}
    return {"stride": stride, "dilation": 1, **pads}


def node(op: int, inputs: Sequence[int], *outputs: Table, **fields: Any) -> Table:
    """A graph's values are numbered from its inputs, through its constants, to nodes' outputs."""
    return {"op": op, "inputs": inputs, "outputs": outputs or [{}], **fields}


class Wbm:
    """Most methods add an entry to one of the file's lists, and return its index."""

    def __init__(self) -> None:
        self._lists: dict[str, list[Table]] = defaultdict(list)
        self._data = b""

    def _add(self, kind: str, /, **fields: Any) -> int:
        self._lists[kind].append(fields)
        return len(self._lists[kind]) - 1

    def dim(self, extent: int | str) -> int:
        if isinstance(extent, int):
            return self._add("dims", a=extent)
        symbol = {"name": extent, "typical": 1}
        if symbol not in self._lists["symbols"]:
            self._add("symbols", **symbol)
        return self._add("dims", kind=1, a=self._lists["symbols"].index(symbol))

    def encoding(self, dtype: Any = np.float32, scales: Sequence[float] = ()) -> int:
        return self._add("encodings", element=_ELEMENTS[np.dtype(dtype).name], scales=scales)

    def value(self, shape: Shape, dtype: Any = np.float32, scales: Sequence[float] = ()) -> Table:
        dims = [self.dim(extent) for extent in shape]
        return {"type": self._add("types", encoding=self.encoding(dtype, scales), shape=dims)}

    def constant(self, array: NDArray[Any], scales: Sequence[float] = ()) -> Table:
        place = {"offset": len(self._data), "bytes": array.nbytes}
        self._data += array.tobytes() + bytes(-array.nbytes % 64)
        return self.value(array.shape, array.dtype, scales) | place

    def operator(self, name: str, schema: str = "", table: str = "", **attributes: Any) -> int:
        """Its attributes are `table`, by default its name, in the file `schema` of schema/ops."""
        if not schema:
            return self._add("operators", name=name)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "op.json").write_text(json.dumps(attributes))
            root = ["--root-type", f"weebill.schema.{table or name}"]
            files = [str(ROOT / f"schema/ops/{schema}.fbs"), "op.json"]
            command = ["flatc", "--binary", "--no-warnings", "-I", str(ROOT), *root, *files]
            subprocess.run(command, cwd=folder, check=True)
            return self._add("operators", name=name, attributes=Path(folder, "op.bin").read_bytes())

    def graph(self, **fields: Any) -> int:
        return self._add("graphs", **fields)

    def finish(self, **fields: Any) -> bytes:
        """Takes the fields of the entry point's graph."""
        ports = {
            kind: [{"name": f"{kind}{i}"} for i in range(len(fields.get(kind, ())))]
            for kind in ("inputs", "outputs")
        }
        self._add("entry_points", graph=self.graph(**fields), **ports)
        out = flatbuffers.Builder()
        out.Finish(_write(out, "model", self._lists), b"WBM1")
        flat = bytes(out.Output())
        tables = (len(flat) + 16 + 63) // 64 * 64
        root = struct.unpack_from("<I", flat)[0] + 16
        header = struct.pack("<I4sIIQ", root, b"WBM1", 1, tables, tables + len(self._data))
        return (header + flat[8:]).ljust(tables, b"\0") + self._data
