import itertools
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import runner
from support.tflite_builder import Model


class Workspace:
    """Saves models, arrays and pictures in a test's folder, and calls the runner."""

    def __init__(self, folder):
        self.folder = folder
        self._numbers = itertools.count()

    def save(self, content, name=None, **options):
        suffix = {np.ndarray: ".npy", Image.Image: ".png"}.get(type(content), "")
        path = self.folder / (name or f"file{next(self._numbers)}{suffix}")
        if isinstance(content, np.ndarray):
            np.save(path, content)
        elif isinstance(content, Image.Image):
            content.save(path, **options)
        else:
            path.write_bytes(bytes(content))
        return path

    def identity(self, shape, kind=np.float32, name="x"):
        """A model that gives back what the runner fed it."""
        model = Model()
        model.output(model.input(shape, kind, name))
        return self.save(model)

    def outputs(self, model, *flags):
        """The output arrays of `weebill run`, and its standard error."""
        folder = self.folder / f"out{next(self._numbers)}"
        result = runner.call("run", model, "--output-dir", folder, *flags)
        assert result.returncode == 0, result.stderr
        return [np.load(path) for path in sorted(folder.iterdir())], result.stderr

    def refusal(self, status, *arguments):
        result = runner.call(*arguments)
        assert result.returncode == status, result.stderr
        assert result.stdout == ""
        assert result.stderr.startswith("weebill: ")
        assert "Sanitizer" not in result.stderr
        return result.stderr


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def models() -> Path:
    return runner.ROOT / "models"


@pytest.fixture
def subtract(work):
    """A model of "a=b:0" less "a", whose result is "x/y;z=w"."""
    model = Model()
    a, b = model.input((2,), name="a=b:0"), model.input((2,), name="a")
    model.output(model.op("SUB", [a, b], model.tensor((2,), np.float32, "x/y;z=w")))
    return work.save(model)


@pytest.fixture
def layers(work):
    """Saves a model of so many equal convolutions, whose nodes are "conv0", "conv1", ..."""

    def save(count, shape=(1, 8, 8, 8)):
        model = Model()
        x = model.input(shape, name="x")
        weights = np.full((8, 3, 3, 8), 0.01, np.float32)
        for i in range(count):
            result = model.tensor(shape, np.float32, f"conv{i}")
            x = model.op("CONV_2D", [x, weights, None], result, stride_w=1, stride_h=1)
        model.output(x)
        return work.save(model)

    return save
