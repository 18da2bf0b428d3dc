"""Writes decoder.onnx: one layer of causal attention, with a cache of keys and values."""

from pathlib import Path

import numpy as np
import onnx

TEXT = """
<ir_version: 8, opset_import: ["": 17]>
decoder (
    int64[batch, length] tokens,
    float[batch, 2, past, 4] past_keys,
    float[batch, 2, past, 4] past_values
) => (
    float[batch, length, 16] logits,
    float[batch, 2, total, 4] keys,
    float[batch, 2, total, 4] values
) <
    int64 zero = {0}, int64 one = {1}, int64 two = {2}, int64 period = {32}, int64[1] last = {-1},
    int64[4] in_heads = {0, 0, 6, 4}, int64[3] joined = {0, 0, 8}, float never = {-10000}
> {
    past_shape = Shape (past_keys)
    past = Gather (past_shape, two)
    token_shape = Shape (tokens)
    length = Gather (token_shape, one)
    total = Add (past, length)
    positions = Range (past, total, one)
    words = Gather (word_table, tokens)
    wrapped = Mod (positions, period)
    places = Gather (place_table, wrapped)
    hidden = Add (words, places)

    projected = MatMul (hidden, to_heads)
    by_token = Reshape (projected, in_heads)
    by_head = Transpose <perm = [0, 2, 1, 3]> (by_token)
    queries, new_keys, new_values = Split <axis = 1> (by_head)
    keys = Concat <axis = 2> (past_keys, new_keys)
    values = Concat <axis = 2> (past_values, new_values)

    turned = Transpose <perm = [0, 1, 3, 2]> (keys)
    scores = MatMul (queries, turned)
    columns = Range (zero, total, one)
    rows = Unsqueeze (positions, last)
    visible = LessOrEqual (columns, rows)
    masked = Where (visible, scores, never)
    shares = Softmax (masked)
    mixed = MatMul (shares, values)
    back = Transpose <perm = [0, 2, 1, 3]> (mixed)
    merged = Reshape (back, joined)
    logits = MatMul (merged, to_logits)
}
"""
WEIGHTS = {"word_table": (16, 8), "place_table": (32, 8), "to_heads": (8, 24), "to_logits": (8, 16)}


def main() -> None:
    model = onnx.parser.parse_model(TEXT)
    rng = np.random.default_rng(0)
    for name, shape in WEIGHTS.items():
        values = rng.uniform(-0.7, 0.7, shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, Path(__file__).with_name("decoder.onnx"))


if __name__ == "__main__":
    main()
