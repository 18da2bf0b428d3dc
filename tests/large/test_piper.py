"""A Piper voice, whose output's length comes from data."""

from pathlib import Path

import numpy as np
import pytest
from support import runner
from support.compare import MODEL_TOLERANCE, assert_close
from support.onnx_runtime import OnnxRuntime

pytestmark = pytest.mark.large
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@pytest.fixture(scope="module")
def voice():
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download("rhasspy/piper-voices", VOICE))


@pytest.mark.parametrize(("length", "slowness"), [(3, 1.0), (17, 1.3), (60, 1.0)])
def test_agrees_without_noise(voice, length, slowness, rng):
    phonemes = rng.integers(1, 130, (1, length))
    # The first and the last scale are those of the noise.
    inputs = [phonemes, np.array([length]), np.array([0, slowness, 0], np.float32)]
    (sound,) = runner.run(voice, inputs, threads=2)
    assert_close(sound, OnnxRuntime(voice).run(inputs)[0], MODEL_TOLERANCE)


def test_products_have_tuned_kernels(voice):
    nodes = runner.inspect(voice)["entry_points"][0]["nodes"]
    kernels = {node["kernel"] for node in nodes if "Conv" in node["op"] or "MatMul" in node["op"]}
    assert kernels
    assert "reference" not in kernels
