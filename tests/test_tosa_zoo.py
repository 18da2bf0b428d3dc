"""Real TOSA graphs against Arm's reference model. See `runner.ZOO`."""

import numpy as np
import pytest
from support import runner
from support.litert import random_array
from support.tosa_reference import run_reference

INTEGER_NEEDS = ["PRO-INT", "EXT-DOUBLEROUND", "EXT-INT16"]
NEEDS = {
    "mlperf_resnet8_int8": INTEGER_NEEDS,
    "mobilenet_v2_224_int8": INTEGER_NEEDS,
    "mlperf_vww_f32": ["PRO-FP"],
}


@pytest.mark.parametrize("name", NEEDS)
def test_agrees_with_the_reference_model(zoo, name, rng):
    path = zoo / f"{name}.tosa"
    report = runner.inspect(path)
    assert report["requirements"] == NEEDS[name]
    (image,) = report["inputs"]
    inputs = [random_array(rng, tuple(image["shape"]), np.dtype(image["type"]))]
    (expected,) = run_reference(path, inputs)
    tolerance = 1e-5 if expected.dtype.kind == "f" else 0
    with runner.converted(path) as wbm:
        runs = [(path, isa, 1) for isa in runner.isas()] + [(wbm, None, 2)]
        for model, isa, threads in runs:
            (got,) = runner.run(model, inputs, isa=isa, threads=threads)
            np.testing.assert_allclose(got, expected, 0, tolerance, err_msg=isa, strict=True)


def test_a_float_network_gets_the_kernels_of_its_tflite(zoo):
    def kernels(ending):
        nodes = runner.nodes(zoo / f"mlperf_vww_f32.{ending}")
        return [node["kernel"] for node in nodes if node["kernel"] != "view"]

    assert kernels("tosa") == kernels("tflite")
