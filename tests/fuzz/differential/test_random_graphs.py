"""Valid random graphs. WEEBILL_GRAPH_SEEDS=FIRST:END chooses others, or more."""

import os

import numpy as np
import pytest
from fuzz.differential.check import check_onnx_float, check_tflite_float, check_tflite_int8

SEEDS = range(*map(int, os.environ.get("WEEBILL_GRAPH_SEEDS", "0:40").split(":")))


@pytest.mark.parametrize("check", [check_tflite_float, check_tflite_int8, check_onnx_float])
@pytest.mark.parametrize("seed", SEEDS)
def test_random_graph(seed, check):
    check(np.random.default_rng(seed))
