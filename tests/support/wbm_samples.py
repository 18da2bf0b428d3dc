"""Small models of our own that between them use every part of the .wbm format.

    PYTHONPATH=tests python -m support.wbm_samples tests/formats/native/version1

freezes them in that folder, with the schema and the names of the operators. A released version's
folder must never be made again.
"""

import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support import runner
from support.litert import Array, LiteRt, ModelSource, random_array
from support.tflite_builder import Model, Type, int8
from support.tosa_integers import IntegerModel, residual_block

EXPORTS = runner.ROOT / "tests/formats/tflite/keras_exports"
RUNS = 3


def weights(*shape: int) -> Array:
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype(np.float32)


def products() -> Model:
    """Float panels with padding, in groups and transposed, and a depthwise filter."""
    g = Model()
    same = {"padding": "SAME", "stride_w": 1, "stride_h": 1}
    x = g.input((-1, 6, 6, 4), name="image")
    x = g.op("CONV_2D", [x, weights(32, 3, 3, 2), weights(32)], **same)
    x = g.op("DEPTHWISE_CONV_2D", [x, weights(1, 3, 3, 32), weights(32)], **same)
    x = g.op("CONV_2D", [x, weights(19, 1, 1, 32), weights(19)], **same)
    g.output(g.op("BATCH_MATMUL", [g.op("MEAN", [x, [1, 2]]), weights(19, 21)]))
    return g


def integer_panels() -> Model:
    """int8 and int4 panels, with their sums."""
    g = Model()
    x = g.input((2, 22), int8(0.02, -5))
    scales = np.linspace(0.01, 0.02, 18)
    wide = g.constant(weights(18, 22) * 127, Type(np.int8, scale=scales, zero_point=[0] * 18))
    x = g.op("FULLY_CONNECTED", [x, wide, None], int8(0.1, 3))
    narrow = g.constant((weights(5, 18) * 7).astype(np.int8), Type("INT4", scale=0.1))
    g.output(g.op("FULLY_CONNECTED", [x, narrow, None], int8(0.2, -1)))
    return g


def table() -> Model:
    g = Model()
    rows = g.op("GATHER", [g.constant(weights(256, 8)), g.input((3,), np.int32)], np.float32)
    g.output(g.op("FULLY_CONNECTED", [rows, weights(40, 8), None]))
    return g


def control() -> Model:
    """A variable with an initializer, a branch, a loop that grows, and a size from data."""
    g = Model()
    vector, count = Type(shape=(4,)), Type(np.int32, shape=())
    setup, yes, no, condition, body = (g.subgraph() for _ in range(5))
    resource = [Type("RESOURCE", shape=())]
    first = setup.ops("VAR_HANDLE", [], resource, shared_name="total")[0]
    setup.ops("ASSIGN_VARIABLE", [first, weights(4)], [])
    g.ops("CALL_ONCE", [], [], init_subgraph_index=setup)
    x = g.input((4,))
    handle = g.ops("VAR_HANDLE", [], resource, shared_name="total")[0]
    total = g.op("ADD", [g.op("READ_VARIABLE", [handle], vector), x], vector)
    g.ops("ASSIGN_VARIABLE", [handle, total], [])

    yes.output(yes.op("TANH", [yes.input((4,))]))
    no.output(no.op("NEG", [no.input((4,))]))
    positive = g.op("GREATER", [g.op("SUM", [x, [0]], keep_dims=True), [0.0]], np.bool_)
    (chosen,) = g.ops(
        "IF", [positive, total], [vector], then_subgraph_index=yes, else_subgraph_index=no
    )

    turn, _ = condition.input((), count), condition.input((4,))
    condition.output(condition.op("LESS", [turn, 2], np.bool_))
    turn, grown = body.input((), count), body.input((4,))
    body.output(body.op("ADD", [turn, 1], count), body.op("CONCATENATION", [grown, grown], axis=0))
    _, looped = g.ops(
        "WHILE",
        [g.constant(0), chosen],
        [count, np.float32],
        cond_subgraph_index=condition,
        body_subgraph_index=body,
    )
    places = g.op("WHERE", [g.op("GREATER", [x, 0.0], np.bool_)], np.int64)
    g.output(looped, g.op("SHAPE", [places], np.int32, out_type=np.int32))
    return g


@dataclass(frozen=True)
class Sample:
    make: Callable[[], ModelSource]
    flags: tuple[str, ...] = ()
    shape: tuple[int, ...] | None = None  # Of the one input, where the stored shape will not do.

    def runs(self) -> list[list[Array]]:
        model = self.make()
        if isinstance(model, IntegerModel):
            return [model.random_inputs() for _ in range(RUNS)]
        oracle = LiteRt(model)
        if self.shape:
            rng = np.random.default_rng(0)
            return [[random_array(rng, self.shape, oracle.inputs[0]["dtype"])] for _ in range(RUNS)]
        runs = [oracle.random_inputs(seed) for seed in range(RUNS)]
        # Integers are rows of the table.
        return [[x % 256 if x.dtype == np.int32 else x for x in inputs] for inputs in runs]


SAMPLES = {
    "products": Sample(products, ("--shape", "image=?x?x?x4")),
    "integer_panels": Sample(integer_panels),
    "float16": Sample(table, ("--float16-weights",)),
    "control": Sample(control),
    "fixed_point": Sample(residual_block),
    "attention_f32": Sample(lambda: EXPORTS / "attention_f32.tflite"),
    "convolutional_int8": Sample(lambda: EXPORTS / "convolutional_int8.tflite", shape=(2, 8, 6, 3)),
    "gru_f32": Sample(lambda: EXPORTS / "gru_f32.tflite"),
}


def stored_operators() -> set[str]:
    """The names of the operators that a file can hold."""
    folder = runner.ROOT / "formats/native"
    listed = re.findall(r"Stored<ops::(\w+)>", (folder / "operator_list.cc").read_text())
    return {*listed, *re.findall(r"Control<ops::(\w+)>", (folder / "control.cc").read_text())}


def freeze(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    skipped = shutil.ignore_patterns("tflite", "tosa", "CMakeLists.txt")
    shutil.copytree(runner.ROOT / "schema", folder / "schema", ignore=skipped)
    (folder / "operators.txt").write_text("\n".join([*sorted(stored_operators()), ""]))
    for name, sample in SAMPLES.items():
        with runner.converted(sample.make(), *sample.flags) as file:
            shutil.copyfile(file, folder / f"{name}.wbm")
        runs = sample.runs()
        results = runner.stream(folder / f"{name}.wbm", runs, isa="reference")
        arrays = {
            f"{kind}_{i}": np.stack(column)
            for kind, rows in (("input", runs), ("output", results))
            for i, column in enumerate(zip(*rows, strict=True))
        }
        np.savez_compressed(folder / f"{name}.npz", allow_pickle=False, **arrays)


if __name__ == "__main__":
    freeze(Path(sys.argv[1]))
