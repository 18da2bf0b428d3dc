import numpy as np
import pytest
from support.onnx_builder import OnnxModel
from support.onnx_check import check_onnx


@pytest.mark.parametrize("part", [np.s_[:, 1:3], np.s_[::-1, 2:, ::2], np.s_[1:]])
def test_an_assignment_to_a_slice(part):
    """As PyTorch exports it: with every position spelled out."""
    shape = (3, 4, 5)
    positions = np.moveaxis(np.indices(shape), 0, -1)[part].astype(np.int64)
    model = OnnxModel()
    base, updates = model.input(shape), model.input(positions.shape[:-1])
    check_onnx(model.output(model.node("ScatterND", base, positions, updates)))


def test_whole_rows_with_a_dynamic_length():
    model = OnnxModel()
    base, updates = model.input([6, "n"]), model.input([4, "n"])
    rows = np.array([[4], [5], [0], [2]], np.int64)
    check_onnx(model.output(model.node("ScatterND", base, rows, updates)))
