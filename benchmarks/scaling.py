"""Checks that a load and a first run cost about as much for each node, however many there are.

    PYTHONPATH=tests build/venv/bin/python benchmarks/scaling.py [--only PATTERN] [--instructions]

It compares 2,000 nodes with 20,000, in the CPU time of `weebill bench` less that for a model of
ten nodes, and exits with 1 if a ratio is above 15. It also times the files that ask for too much,
each of which must be stopped within a second.

The larger graphs outgrow the CPU's caches, so their time suffers most on a busy machine.
`--instructions` counts with Valgrind, which is slow, but gives the same ratios anywhere.
"""

import argparse
import re
import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from support import runner, tosa_builder
from support.greedy_models import TOO_LARGE, TOO_SLOW
from support.onnx_builder import OnnxModel
from support.tflite_builder import Model

FOLDER = runner.ROOT / "build/scaling"
COUNTS = (10, 2_000, 20_000)
LARGEST_RATIO = 15
LONGEST_REFUSAL_SECONDS = 1
ONE_RUN = ("--runs", 1, "--warmup", 0)
SHAPE = (1, 4, 4, 4)
FILTER = np.full((4, 1, 1, 4), 0.25, np.float32)


class OnnxNet:
    """The few operators that the graphs need, under the same names as in `TfliteNet`."""

    def __init__(self) -> None:
        self.g = OnnxModel()
        self.filter = self.g.constant(FILTER.transpose(0, 3, 1, 2))

    def input(self, name: str) -> Any:
        return self.g.input(SHAPE, name=name)

    def op(self, name: str, *operands: Any) -> Any:
        return self.g.node(name, *operands)

    def transpose(self, x: Any, order: Sequence[int]) -> Any:
        return self.g.node("Transpose", x, perm=order)

    def conv(self, x: Any) -> Any:
        return self.g.node("Conv", x, self.filter)

    def shape(self, x: Any) -> Any:
        return self.g.node("Shape", x)

    def concat(self, parts: Sequence[Any]) -> Any:
        return self.g.node("Concat", *parts, axis=0)

    def finish(self, outputs: Sequence[Any]) -> bytes:
        return self.g.output(*outputs).unchecked()


class TfliteNet:
    def __init__(self) -> None:
        self.g = Model()
        self.filter = self.g.constant(FILTER)

    def input(self, name: str) -> Any:
        return self.g.input(SHAPE, name=name)

    def op(self, name: str, *operands: Any) -> Any:
        return self.g.op(name.upper(), operands)

    def transpose(self, x: Any, order: Sequence[int]) -> Any:
        return self.g.op("TRANSPOSE", [x, order])

    def conv(self, x: Any) -> Any:
        return self.g.op("CONV_2D", [x, self.filter, None], stride_w=1, stride_h=1)

    def shape(self, x: Any) -> Any:
        return self.g.op("SHAPE", [x], np.int32, out_type=np.int32)

    def concat(self, parts: Sequence[Any]) -> Any:
        return self.g.op("CONCATENATION", parts, axis=0)

    def finish(self, outputs: Sequence[Any]) -> bytes:
        self.g.output(*outputs)
        return bytes(self.g)


class TosaNet:
    """A tensor is its name and its shape. It has no `shape`, since all are static."""

    def __init__(self) -> None:
        self.g = tosa_builder.Model()
        self.filter, self.zero = self.g.constant(FILTER), self.g.constant([0])
        self.no_shift = self.g.constant([0], np.int8)

    def add(self, code: str, inputs: Sequence[str], shape: Sequence[int], **fields: Any) -> Any:
        output = self.g.tensor(shape)
        self.g.add(code, inputs, [output], **fields)
        return output, shape

    def input(self, name: str) -> Any:
        return self.g.input(SHAPE, name=name), SHAPE

    def op(self, name: str, x: Any, *more: Any) -> Any:
        if name == "Reshape":
            shape = np.empty(x[1]).reshape(more[0]).shape
            return self.add("RESHAPE", [x[0], self.g.shape(shape)], shape)
        others = [self.g.constant([[[[y]]]]) if isinstance(y, float) else y[0] for y in more]
        return self.add(name.upper(), [x[0], *others, *[self.no_shift] * (name == "Mul")], x[1])

    def transpose(self, x: Any, order: Sequence[int]) -> Any:
        return self.add("TRANSPOSE", [x[0]], [x[1][axis] for axis in order], perms=order)

    def conv(self, x: Any) -> Any:
        window = {"pad": [0] * 4, "stride": [1, 1], "dilation": [1, 1], "acc_type": "FP32"}
        return self.add("CONV2D", [x[0], self.filter, *[self.zero] * 3], x[1], **window)

    def concat(self, parts: Sequence[Any]) -> Any:
        if len(parts) > 64:
            return self.concat([self.concat(parts[i : i + 64]) for i in range(0, len(parts), 64)])
        shape = (sum(part[1][0] for part in parts), *SHAPE[1:])
        return self.add("CONCAT", [part[0] for part in parts], shape, axis=0)

    def finish(self, outputs: Sequence[Any]) -> bytes:
        self.g.output(*[output[0] for output in outputs])
        return bytes(self.g)


NETS = {"onnx": OnnxNet, "tflite": TfliteNet, "tosa": TosaNet}
Net = Any
# From a net, its first input and a number of nodes, to the outputs.
Recipe = Callable[[Net, Any, int], list[Any]]


def chain(step: Callable[[Net, Any], Any], nodes_in_step: int) -> Recipe:
    def recipe(net: Net, x: Any, count: int) -> list[Any]:
        for _ in range(count // nodes_in_step):
            x = step(net, x)
        return [x]

    return recipe


def all_alive(net: Net, x: Any, count: int) -> list[Any]:
    """Going out and coming back, as a U-Net does."""
    values = [x := net.op("Tanh", x) for _ in range(count // 2)]
    for value in reversed(values):
        x = net.op("Add", x, value)
    return [x]


def many_ports(net: Net, _: Any, count: int) -> list[Any]:
    return [net.op("Tanh", net.input(f"x{i}")) for i in range(count)]


RECIPES: dict[str, Recipe] = {
    "elementwise": chain(lambda net, x: net.op("Add", net.op("Tanh", x), 0.5), 2),
    "reshapes": chain(
        lambda net, x: net.op("Reshape", net.op("Tanh", net.op("Reshape", x, [-1, 4])), [-1, 16]), 3
    ),
    "transposes": chain(lambda net, x: net.op("Tanh", net.transpose(x, [0, 3, 1, 2])), 2),
    "convolutions": chain(lambda net, x: net.conv(x), 1),
    "residuals": chain(lambda net, x: net.op("Add", x, net.op("Mul", net.conv(x), 0.01)), 3),
    "shapes": chain(
        lambda net, x: net.op("Tanh", net.op("Reshape", x, net.op("Mul", net.shape(x), 1))), 4
    ),
    "all alive": all_alive,
    "many users": lambda net, x, count: [net.concat([net.op("Tanh", x) for _ in range(count)])],
    "many outputs": lambda net, x, count: [net.op("Tanh", x) for _ in range(count)],
    "many inputs": many_ports,
}


def branch(net: OnnxNet, x: str) -> str:
    """Each If ends a segment."""
    arms = [net.g.subgraph(), net.g.subgraph()]
    for arm, op in zip(arms, ("Tanh", "Neg"), strict=True):
        arm.output(arm.node(op, x))
    positive = net.op("Greater", net.g.node("ReduceSum", x, keepdims=0), 0.0)
    return net.g.node("If", positive, then_branch=arms[0], else_branch=arms[1])


def alive_across_branches(net: Net, x: Any, count: int) -> list[Any]:
    values = [x := branch(net, x) for _ in range(count // 6)]
    for value in reversed(values):
        x = net.op("Add", x, value)
    return [x]


def size_from_data(net: OnnxNet, x: str) -> Any:
    """Each makes a new symbol."""
    end = net.g.node("ArgMax", net.op("Reshape", x, [-1]))
    return net.op("Add", x, net.op("ReduceSum", net.op("Slice", x, [0], end)))


def quantized_conv(net: OnnxNet, x: str) -> Any:
    encoding = (0.1, np.int8(0))
    weights = net.op("DequantizeLinear", np.ones((4, 4, 1, 1), np.int8), *encoding)
    rounded = net.op("DequantizeLinear", net.op("QuantizeLinear", x, *encoding), *encoding)
    return net.op("Conv", rounded, weights)


def attention(net: OnnxNet, x: str) -> Any:
    scores = net.op("MatMul", x, net.transpose(x, [0, 1, 3, 2]))
    return net.op("MatMul", net.op("Softmax", scores), x)


# These exercise the passes and the engine, which all formats share.
ONNX_RECIPES: dict[str, Recipe] = {
    "branches": alive_across_branches,
    "sizes from data": chain(size_from_data, 5),
    "quantized": chain(quantized_conv, 4),
    "attention": chain(attention, 4),
}


def scan(turns: int) -> bytes:
    """Here the count is that of the turns."""
    g = OnnxModel()
    body = g.subgraph()
    body.output(body.node("Tanh", body.input([64])))
    rows = g.node("Expand", g.input([64], name="x"), [turns, 64])
    return g.output(g.node("Scan", rows, body=body, num_scan_inputs=1)).unchecked()


def saved(name: str, make: Callable[[], Any]) -> Path:
    """Files are kept, since writing them takes longer than all else."""
    path = FOLDER / name
    if not path.exists():
        path.write_bytes(bytes(make()))
    return path


def cpu_seconds(*arguments: object, status: int = 0) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    result = runner.call_capped("bench", *arguments, *ONE_RUN)
    assert result.returncode == status, (arguments, result.returncode, result.stderr[-1000:])
    return used() - before


def billions_of_instructions(*arguments: object) -> float:
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
    counter.append(f"--cachegrind-out-file={FOLDER / 'counts'}")
    result = runner.call("bench", *arguments, *ONE_RUN, under=counter)
    assert result.returncode == 0, (arguments, result.stderr[-1000:])
    (count,) = re.findall(r"I +refs: +([\d,]+)", result.stderr)
    return int(count.replace(",", "")) / 1e9


def graph_file(kind: str, format_name: str, count: int) -> Path:
    def make() -> bytes:
        net: Net = NETS[format_name]()
        return bytes(net.finish((RECIPES | ONNX_RECIPES)[kind](net, net.input("x"), count)))

    return saved(f"{kind} {count}.{format_name}", make)


def cases(only: str) -> Iterator[tuple[str, list[list[object]]]]:
    """A name, and the runner's arguments for each count."""
    for kind in RECIPES | ONNX_RECIPES:
        for format_name in (*NETS, "wbm") if kind in RECIPES else ("onnx", "wbm"):
            for shapes, flags in (("static", []), ("dynamic", ["--shape", "x=?x4x4x4"])):
                name = f"{kind}, {format_name}, {shapes}"
                needs_shapes = shapes == "dynamic" or kind == "shapes"
                if not re.search(only, name) or (format_name == "tosa" and needs_shapes):
                    continue
                calls: list[list[object]] = []
                for count in COUNTS:
                    if format_name == "wbm":
                        path = FOLDER / f"{count}.wbm"
                        runner.output_of("convert", graph_file(kind, "onnx", count), path, *flags)
                        calls.append([path])
                    else:
                        calls.append([graph_file(kind, format_name, count), *flags])
                yield name, calls
    if re.search(only, name := "turns of a scan, onnx"):
        yield name, [[saved(f"scan {n}.onnx", lambda n=n: scan(n))] for n in COUNTS]  # type: ignore


def check_growth(only: str, rounds: int, measure: Callable[..., float], unit: str) -> bool:
    passed = True
    for name, calls in cases(only):
        samples = np.array([[measure(*call) for call in calls] for _ in range(rounds)])
        # Best times would not compare, since only a short run can fit in a quiet moment.
        small, large = (samples[:, 1:] - samples[:, :1]).T
        ratio = np.median(large / small)
        passed &= bool(ratio <= LARGEST_RATIO)
        costs = f"{np.median(small):7.3f} {unit} {np.median(large):7.3f} {unit}"
        print(f"{name:34} {costs} {ratio:6.1f} times", flush=True)
    return passed


def check_refusals(only: str) -> bool:
    passed = True
    for prefix, makers in (("too large", TOO_LARGE), ("too slow", TOO_SLOW)):
        for kind, make in makers.items():
            name = f"{prefix}, {kind}"
            if re.search(only, name):
                seconds = cpu_seconds(saved(name, make), "--timeout", 0.1, status=1)
                passed &= seconds <= LONGEST_REFUSAL_SECONDS
                print(f"{name:44} {seconds:7.3f} s", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default="", help="the cases whose names match this pattern")
    parser.add_argument("--rounds", type=int, default=5, help="a ratio is the median of so many")
    parser.add_argument("--instructions", action="store_true", help="count them, and time nothing")
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    if options.instructions:
        return 0 if check_growth(options.only, 1, billions_of_instructions, "G") else 1
    passed = [
        check_growth(options.only, options.rounds, cpu_seconds, "s"),
        check_refusals(options.only),
    ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
