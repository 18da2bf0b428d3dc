"""Exports PyTorch modules to ONNX. Only export scripts import this, so tests need no PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers


@dataclass
class Recipe:
    module: Any
    inputs: dict[str, Any]  # An example of each.
    axes: dict[str, dict[int, str]]  # The names of each input's dynamic axes.
    outputs: list[str] = field(default_factory=lambda: ["y"])


class Call(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """A module whose inputs and outputs are plain tensors."""

    def __init__(self, module: Any, function: Any) -> None:
        super().__init__()
        self.module = module
        self.function = function

    def forward(self, *inputs: Any) -> Any:
        return self.function(self.module, *inputs)


def _step(model: Any, ids: Any, mask: Any, *past: Any) -> Sequence[Any]:
    cache: Any = transformers.DynamicCache(config=model.config)
    for layer in range(len(past) // 2):
        cache.update(past[2 * layer], past[2 * layer + 1], layer)
    positions = (mask.cumsum(-1) - 1).clamp(min=0)[:, past[0].shape[2] :]
    result = model(
        input_ids=ids, attention_mask=mask, position_ids=positions, past_key_values=cache
    )
    return [result[0], *(part for layer in cache.layers for part in (layer.keys, layer.values))]


def decoder(model: Any, layers: int, key_heads: int, depth: int) -> Recipe:
    """Takes its cache as `past_0`, `past_1` and so on, and gives it back as `present_0` on."""
    past = {f"past_{i}": torch.randn(2, key_heads, 4, depth) for i in range(2 * layers)}
    return Recipe(
        Call(model, _step),
        {"ids": torch.ones(2, 3, dtype=torch.int64), "mask": torch.ones(2, 7, dtype=torch.int64)}
        | past,
        {"ids": {0: "batch", 1: "length"}, "mask": {0: "batch", 1: "total"}}
        | {name: {0: "batch", 2: "past"} for name in past},
        ["y", *(f"present_{i}" for i in range(2 * layers))],
    )


def export(recipe: Recipe, path: Path, *, dynamo: bool, opset: int) -> None:
    """Writes one file, without the stack traces that the exporter adds to each node."""
    shapes: dict[str, Any] = {"dynamic_axes": recipe.axes}
    if dynamo:
        shapes = {"dynamic_shapes": (tuple(recipe.axes.get(name) for name in recipe.inputs),)}
    partial = path.with_suffix(".partial")
    with torch.no_grad():
        torch.onnx.export(
            recipe.module.eval(),
            tuple(recipe.inputs.values()),
            partial,
            input_names=list(recipe.inputs),
            output_names=recipe.outputs,
            opset_version=opset,
            dynamo=dynamo,
            external_data=False,
            verbose=False,
            **shapes,
        )
    model = onnx.load(partial, format="protobuf")
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]
    del graph.value_info[:]
    onnx.save(model, partial, format="protobuf")
    partial.rename(path)
