"""Writes control.tosa, for the engine's tests: a convolution, a variable, an If and a While.

PYTHONPATH=tests python tests/formats/tosa/sample/export.py
"""

from pathlib import Path
from typing import Any

import numpy as np
from support.tosa_builder import Model

SHAPE = (1, 4, 4, 2)


def build() -> Model:
    g = Model()
    test, body, yes, no = map(g.block, ["test", "body", "yes", "no"])
    zero, total = g.constant([0]), g.variable("total", np.ones(SHAPE))
    weights = g.op("ABS", [g.constant(np.linspace(-0.2, 0.1, 36).reshape(2, 3, 3, 2))])
    window: Any = {"pad": [1] * 4, "stride": [1, 1], "dilation": [1, 1], "acc_type": "FP32"}
    image = g.op("CONV2D", [g.input(SHAPE, name="image"), weights, zero, zero, zero], **window)
    image = g.op("ADD", [image, g.op("VARIABLE_READ", [total])])
    g.add("VARIABLE_WRITE", [image], [total])

    turn, _ = test.input(()), test.input(SHAPE)
    test.output(test.op("GREATER", [test.constant(2), turn], dtype=bool))
    turn, x = body.input(()), body.input(SHAPE)
    later = body.op("GREATER", [turn, body.constant(0)], dtype=bool)
    chosen = body.op("COND_IF", [later, x], SHAPE, np.float32, then_graph="yes", else_graph="no")
    body.output(body.op("ADD", [turn, body.constant(1)]), chosen)
    yes.output(yes.op("TANH", [yes.input(SHAPE)]))
    no.output(no.op("ABS", [no.input(SHAPE)]))
    results = [g.tensor(()), g.tensor(SHAPE)]
    g.add("WHILE_LOOP", [g.constant(0), image], results, cond_graph="test", body_graph="body")
    g.output(results[1])
    return g


if __name__ == "__main__":
    Path(__file__).with_name("control.tosa").write_bytes(bytes(build()))
