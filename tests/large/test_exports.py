"""Pretrained models as PyTorch exports them, on the richest instruction set."""

import numpy as np
import pytest
from support import runner
from support.compare import MODEL_TOLERANCE, assert_close
from support.onnx_runtime import OnnxRuntime
from support.transformer import check_carried_cache, operator_counts, text_inputs

pytestmark = pytest.mark.large


def assert_agree(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        assert_close(ours, theirs, MODEL_TOLERANCE)


@pytest.mark.parametrize(
    ("name", "shapes", "norms", "attentions"),
    [
        ("resnet18", [(1, 3, 224, 224), (2, 3, 97, 130)], 0, 0),
        ("dinov2", [(1, 3, 224, 224), (2, 3, 224, 224)], 25, 12),
        ("whisper_encoder", [(1, 80, 3000), (2, 80, 3000)], 9, 4),
    ],
)
def test_encoder(exported, name, shapes, norms, attentions, rng):
    model = exported(name)
    counts = operator_counts(model)
    assert (counts["LayerNorm"], counts["Attention"], counts["Softmax"]) == (norms, attentions, 0)
    assert counts["Transpose"] <= 1
    oracle = OnnxRuntime(model)
    for shape in shapes:
        inputs = [rng.uniform(-1, 1, shape).astype(np.float32)]
        assert_agree(runner.run(model, inputs), oracle.run(inputs))


def test_distilgpt2(exported, rng):
    model = exported("distilgpt2")
    counts = operator_counts(model)
    assert (counts["LayerNorm"], counts["Attention"], counts["Softmax"]) == (13, 6, 0)
    oracle = OnnxRuntime(model)
    for sizes in [(1, 9, 0), (2, 1, 30)]:
        inputs = text_inputs(oracle, rng, *sizes)
        assert_agree(runner.run(model, inputs), oracle.run(inputs))


def test_distilgpt2_carries_its_cache(exported, rng, tmp_path):
    check_carried_cache(exported("distilgpt2"), rng, tmp_path)
