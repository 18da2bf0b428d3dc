"""Every real model converts. The tests of each format run the result against their oracle."""

import pytest
from support import runner

FILES = sorted(path.name for kind in ("tflite", "onnx") for path in runner.ZOO.glob(f"*.{kind}"))


def outline(model):
    """What an app sees of the model, and the kernels that run."""
    return [
        (entry["name"], entry["inputs"], entry["outputs"], [n["kernel"] for n in entry["nodes"]])
        for entry in runner.inspect(model)["entry_points"]
    ]


@pytest.mark.parametrize("name", FILES or ["no_zoo"])
def test_has_the_ports_and_kernels_of_its_source(zoo, name):
    with runner.converted(zoo / name) as file:
        assert outline(file) == outline(zoo / name)
