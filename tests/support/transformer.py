"""What the tests of transformers share."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from support import runner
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
