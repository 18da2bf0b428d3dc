"""MiniLM, float and quantized, and the search example that runs it."""

import subprocess

import numpy as np
import pytest
from support import runner
from support.compare import MODEL_TOLERANCE, assert_close, assert_quantized_model_close
from support.onnx_runtime import OnnxRuntime
from support.search import AWKWARD_TEXT, their_tokens, tokens
from support.transformer import arena_bytes, operator_counts

pytestmark = pytest.mark.large
FLOAT, QUANTIZED = "onnx/model.onnx", "onnx/model_quantized.onnx"
SHAPES = [(1, 1), (1, 32), (3, 50), (1, 257)]


def sentences(rng, batch, length):
    mask = np.ones((batch, length), np.int64)
    mask[1:, length // 2 :] = 0
    return [rng.integers(1000, 30000, mask.shape), mask, rng.integers(0, 2, mask.shape)]


def test_float(minilm, rng):
    oracle = OnnxRuntime(minilm(FLOAT))
    for shape in SHAPES:
        inputs = sentences(rng, *shape)
        assert_close(runner.run(minilm(FLOAT), inputs)[0], oracle.run(inputs)[0], MODEL_TOLERANCE)


def test_quantized(minilm, rng):
    model = minilm(QUANTIZED)
    oracles = [OnnxRuntime(model), OnnxRuntime(model, optimized=True)]
    for shape in SHAPES:
        runs = [sentences(rng, *shape) for _ in range(3)]
        expected, peer = (np.stack([oracle.run(run)[0] for run in runs]) for oracle in oracles)
        actual = np.stack([outputs[0] for outputs in runner.stream(model, runs)])
        assert_quantized_model_close(actual, expected, [peer])


@pytest.mark.parametrize("name", [FLOAT, QUANTIZED])
def test_is_fused_and_its_arena_is_linear(minilm, name):
    counts = operator_counts(minilm(name))
    assert (counts["LayerNorm"], counts["Attention"]) == (13, 6)
    assert counts["Softmax"] == counts["Transpose"] == counts["Reduce"] == 0
    names = ("input_ids", "attention_mask", "token_type_ids")
    small, large = (arena_bytes(minilm(name), **dict.fromkeys(names, (1, n))) for n in (64, 512))
    assert large <= 8 * small


def test_tokenizer_with_the_real_vocabulary(minilm, tmp_path):
    text = AWKWARD_TEXT + (runner.ROOT / "docs" / "architecture.md").read_text()
    vocabulary = minilm("vocab.txt")
    assert tokens(vocabulary, text.encode(), tmp_path) == their_tokens(vocabulary, text)


def search(*arguments):
    command = [runner.ROOT / "examples" / "search" / "run", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_search_answers_from_our_docs():
    assert "thread" in search().splitlines()[1]


def test_search_gives_the_similarities_of_onnx_runtime(minilm, tmp_path):
    question = "How do I look after my pet?"
    texts = {
        "dog.txt": "Feed the dog twice a day, and walk him before dark.",
        "tax.txt": "Returns are due in April.",
        "bread.txt": "Knead the dough, let it rise overnight, and bake it in a very hot oven. " * 5,
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-16")
    (tmp_path / "picture.png").write_bytes((runner.ROOT / "models" / "t_shirt.png").read_bytes())
    oracle = OnnxRuntime(minilm(FLOAT))

    def embed(text):
        ids = np.array([[101, *their_tokens(minilm("vocab.txt"), text), 102]])
        mean = oracle.run([ids, np.ones_like(ids), np.zeros_like(ids)])[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    results = [line.split(maxsplit=1) for line in search(question, tmp_path).splitlines()[::2]]
    assert results[0][1] == f"{tmp_path / 'dog.txt'}:1"
    expected = {
        f"{tmp_path / name}:1": embed(text) @ embed(question) for name, text in texts.items()
    }
    assert {place: float(score) for score, place in results} == pytest.approx(expected, abs=1e-3)
