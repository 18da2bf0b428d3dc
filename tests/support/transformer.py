"""What the tests of transformers share."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx

from support import runner
from support.compare import MODEL_TOLERANCE, assert_close
from support.litert import Array, ModelSource
from support.onnx_runtime import OnnxRuntime


def operator_counts(model: ModelSource) -> Counter[str]:
    (entry,) = runner.inspect(model)["entry_points"]
    return Counter(node["op"] for node in entry["nodes"])


def arena_bytes(model: Path, **shapes: Sequence[int]) -> int:
    flags = [f"--shape={name}={'x'.join(map(str, shape))}" for name, shape in shapes.items()]
    report = runner.output_of("bench", model, "--runs=1", "--warmup=0", "--json", *flags)
    return int(json.loads(report)["arena_bytes"])


def text_inputs(
    oracle: OnnxRuntime, rng: np.random.Generator, batch: int, length: int, past: int = 0
) -> list[Array]:
    """Ids, a mask and any cache. Later samples are padded at the start, and the third is empty."""
    caches = [
        rng.uniform(-1, 1, (batch, item.shape[1], past, item.shape[3])).astype(np.float32)
        for item in oracle.inputs[2:]
    ]
    mask = np.ones((batch, length + (past if caches else 0)), np.int64)
    mask[1:, :2] = 0
    mask[2:] = 0
    return [rng.integers(0, 20, (batch, length)), mask, *caches]


def _with_growing_mask(decoder: Path, path: Path) -> None:
    """Saves a copy that also gives the next step's mask, so that it can be carried too."""
    model = onnx.load(decoder)
    one = onnx.numpy_helper.from_array(np.ones((1, 1), np.int64), "one_more")
    model.graph.initializer.append(one)
    model.graph.node.append(onnx.helper.make_node("Concat", ["mask", one.name], ["next"], axis=1))
    model.graph.output.append(onnx.ValueInfoProto(name="next"))
    onnx.save(model, path)


def check_carried_cache(decoder: Path, rng: np.random.Generator, folder: Path) -> None:
    """Feeds tokens one by one, from an empty cache, and expects what one whole run gives."""
    oracle = OnnxRuntime(decoder)
    ids, mask, *empty = text_inputs(oracle, rng, batch=1, length=6)
    expected = oracle.run([ids, mask, *empty])[0]
    _with_growing_mask(decoder, folder / "decoder.onnx")
    flags = ["--stream", "--carry=next=mask"]
    flags += [f"--carry=present_{i}=past_{i}" for i in range(len(empty))]
    inputs = [ids.reshape(-1, 1, 1), mask[:, :1], *empty]
    steps = runner.run(folder / "decoder.onnx", inputs, flags=flags)[0]
    assert_close(steps.reshape(expected.shape), expected, MODEL_TOLERANCE)
