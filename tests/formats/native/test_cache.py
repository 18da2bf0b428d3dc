"""`--cache-dir`: an entry is used while it is good, and rebuilt when it is not."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from support import runner
from support.compare import assert_close, assert_equal
from support.tflite_builder import Model
from support.wbm_samples import weights

X = [weights(1, 300)]
W = weights(200, 300)


def dense(matrix):
    g = Model()
    g.output(g.op("FULLY_CONNECTED", [g.input((-1, 300), name="x"), matrix, None]))
    return bytes(g)


class Cached:
    def __init__(self, folder):
        self.source, self.folder = folder / "model", folder / "new" / "cache"
        self.source.write_bytes(dense(W))

    def run(self, *flags):
        return runner.run(self.source, X, flags=["--cache-dir", str(self.folder), *flags])[0]

    def entry(self):
        (path,) = self.folder.iterdir()
        return path


@pytest.fixture
def cached(tmp_path):
    return Cached(tmp_path)


def test_second_load_uses_the_entry(cached):
    first = cached.run()
    written = cached.entry().stat()
    assert_equal(cached.run(), first)
    assert cached.entry().stat().st_ctime_ns == written.st_ctime_ns
    assert_equal(runner.run(cached.source, X)[0], first)
    cached.run("--shape", "x=1x300")
    assert len(list(cached.folder.iterdir())) == 2


def test_stale_entry_is_replaced(cached):
    cached.run()
    changed = W.copy()
    changed[100] *= 2  # In the middle of the file, which keeps its size and its date.
    before = cached.source.stat()
    cached.source.write_bytes(dense(changed))
    os.utime(cached.source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert_close(cached.run(), X[0] @ changed.T, 1e-5)
    cached.entry()


def test_external_data_makes_it_stale(cached):
    def tensor(name, width):
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, width])

    node = onnx.helper.make_node("MatMul", ["x", "w"], ["y"])
    matrix = onnx.numpy_helper.from_array(W.T, "w")
    graph = onnx.helper.make_graph([node], "g", [tensor("x", 300)], [tensor("y", 200)], [matrix])
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)])
    onnx.save(model, cached.source, save_as_external_data=True, location="data")
    first = cached.run()
    cached.source.with_name("data").write_bytes((-W.T).tobytes())
    assert_equal(cached.run(), -first)


@pytest.mark.parametrize("damage", ["empty", "half", "tables", "weights"])
def test_damaged_entry_is_rebuilt(cached, damage):
    expected = cached.run()
    good = cached.entry().read_bytes()
    at = 40 if damage == "tables" else len(good) // 2
    flipped = good[:at] + b"\x7f" * 16 + good[at + 16 :]
    cached.entry().write_bytes({"empty": b"", "half": good[:at]}.get(damage, flipped))
    assert_equal(cached.run(), expected)
    assert cached.entry().read_bytes()[:-8] == good[:-8]  # It ends in its date.


def test_processes_may_race(cached):
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: cached.run(), range(6)))
    assert all(np.array_equal(result, cached.run()) for result in results)
    cached.entry()


def test_unusable_folder_is_reported_and_the_model_loads(cached):
    result = runner.call("inspect", cached.source, "--cache-dir", cached.source / "cache")
    assert result.returncode == 0
    assert "the model is not cached" in result.stderr
