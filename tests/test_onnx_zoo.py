"""Real ONNX models against ONNX Runtime. They are not part of this repository: see `runner.ZOO`."""

import numpy as np
import onnx
import pytest
from support import runner
from support.onnx_runtime import OnnxRuntime
from support.pictures import PICTURES, picture
from support.whole_model import check_model_results

MODELS = sorted(path.stem for path in runner.ZOO.glob("*.onnx")) or ["no_zoo"]
# For those with dynamic dimensions. The first is small enough for the reference loops.
SIZES = {
    "basic_pitch_f32": [1, 2],
    "yunet_dynamic_f32": [
        {"height": 32, "width": 64},
        {"batch": 2, "height": 160, "width": 96},
        {"height": 320, "width": 320},
    ],
}


def speech_runs(rng):
    """Silero takes its rate as an input, and has a branch for each."""
    for batch, samples, rate in [(1, 576, 16000), (3, 576, 16000), (2, 288, 8000)]:
        sound, state = (rng.uniform(-1, 1, shape) for shape in [(batch, samples), (2, batch, 128)])
        yield [[sound.astype(np.float32), state.astype(np.float32), np.array(rate)]]


def with_exact_sigmoids(path):
    """ONNX Runtime's float sigmoid is off by 1e-7, which is much where no face is in sight."""
    model = onnx.load(path)
    nodes = []
    for node in model.graph.node:
        if node.op_type != "Sigmoid":
            nodes.append(node)
            continue
        wide, result = (f"{node.output[0]}_{step}" for step in ("logit", "double"))
        nodes += [
            onnx.helper.make_node("Cast", node.input, [wide], to=onnx.TensorProto.DOUBLE),
            onnx.helper.make_node("Sigmoid", [wide], [result]),
            onnx.helper.make_node("Cast", [result], node.output, to=onnx.TensorProto.FLOAT),
        ]
    graph = model.graph
    graph.CopyFrom(
        onnx.helper.make_graph(nodes, path.stem, graph.input, graph.output, graph.initializer)
    )
    return model.SerializeToString()


def runs_by_shape(zoo, name):
    oracle = OnnxRuntime(zoo / f"{name}.onnx")
    for seed, sizes in enumerate(SIZES.get(name, [1])):
        noise = oracle.random_inputs(seed, sizes)
        shape = noise[0].shape
        if name == "basic_pitch_f32":
            # It scales by the logarithm of its quietest bin. Without some silence that one is
            # rounding error, and ONNX Runtime's own two paths differ by more than 1e-3.
            noise[0][:, : shape[1] // 4] = 0
        pictures = PICTURES if shape[1] == 3 else []
        yield [noise] + [[picture(zoo / file, shape, np.float32)] for file in pictures]


def nodes_of(path):
    return runner.inspect(path)["entry_points"][0]["nodes"]


@pytest.mark.parametrize("name", MODELS)
def test_agrees_with_onnx_runtime(zoo, name, rng):
    groups = speech_runs(rng) if name == "silero_vad_f32" else runs_by_shape(zoo, name)
    path = zoo / f"{name}.onnx"
    oracle = OnnxRuntime(with_exact_sigmoids(path) if name == "yunet_dynamic_f32" else path)
    for i, runs in enumerate(groups):
        expected = [oracle.run(inputs) for inputs in runs]
        check_model_results(path, runs, expected, [], reference_runs=int(i == 0))


@pytest.mark.parametrize("name", MODELS)
def test_heavy_nodes_have_tuned_kernels(zoo, name):
    plain = [node["op"] for node in nodes_of(zoo / f"{name}.onnx") if node["kernel"] == "reference"]
    assert not [op for op in plain if any(word in op for word in ("Conv", "MatMul", "Pool"))]


def test_mobilenet_runs_as_its_nhwc_twin_does(zoo):
    def products(path):
        nodes = nodes_of(path)
        return [(n["op"], n["kernel"]) for n in nodes if n["op"].startswith(("Chain", "Conv"))]

    ours = products(zoo / "mobilenet_v2_224_f32.onnx")
    assert any(op.startswith("Chain") for op, _ in ours)
    assert ours == products(zoo / "mobilenet_v2_224_f32.tflite")


@pytest.mark.parametrize(
    "file",
    [
        "mobilenet_v2_224_f32.onnx",
        "mobilenet_v2_nchw_int8.tflite",
        "ultraface_rfb_320_f32.onnx",
        "yunet_dynamic_f32.onnx",
    ],
)
def test_only_the_input_is_transposed(zoo, file):
    assert [node["op"] for node in nodes_of(zoo / file)].count("Transpose") == 1
