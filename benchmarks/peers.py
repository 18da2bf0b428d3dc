"""A peer's side of `race.py`, which describes the protocol.

    peers.py ENGINE MODEL THREADS run|resize [NAME=SHAPE[:VALUE]]...

Engines that cannot read a .tflite get a converted copy, which is kept in build/race.
"""

import importlib.metadata
import itertools
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

CONVERTED = Path(__file__).resolve().parents[1] / "build" / "race"
Work = Callable[[], object]


def noise(shape: Sequence[int], dtype: Any) -> NDArray[Any]:
    rng = np.random.default_rng(0)
    if np.dtype(dtype).kind == "f":
        return rng.uniform(-1, 1, shape).astype(dtype)
    return rng.integers(0, 256, shape).astype(dtype)


def open_litert(model: Path, threads: int) -> tuple[Any, dict[str, Any]]:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(model), num_threads=threads)
    interpreter.allocate_tensors()
    return interpreter, interpreter.get_input_details()[0]


def litert(model: Path, threads: int) -> Work:
    interpreter, _ = open_litert(model, threads)
    for tensor in interpreter.get_input_details():
        interpreter.set_tensor(tensor["index"], noise(tensor["shape"], tensor["dtype"]))
    return interpreter.invoke  # type: ignore[no-any-return]


def litert_resize(model: Path, threads: int) -> Work:
    interpreter, image = open_litert(model, threads)
    steps = (np.array([0, less, less, 0], np.int32) for less in (32, 64, 96, 0))
    shapes = itertools.cycle([image["shape"] - step for step in steps])

    def resize() -> None:
        interpreter.resize_tensor_input(image["index"], next(shapes))
        interpreter.allocate_tensors()

    return resize


def convert(target: Path, command: Sequence[object]) -> Path:
    if not target.exists():
        CONVERTED.mkdir(parents=True, exist_ok=True)
        subprocess.run(list(map(str, command)), check=True, capture_output=True, cwd=CONVERTED)
    return target


def as_onnx(model: Path) -> tuple[Path, NDArray[Any]]:
    """The model with an NCHW input, and such an input."""
    _, image = open_litert(model, 1)
    target = CONVERTED / f"{model.stem}.onnx"
    options = ["--tflite", model, "--output", target, "--opset", 17]
    command = [sys.executable, "-m", "tf2onnx.convert", *options, "--inputs-as-nchw", image["name"]]
    pixels = noise(image["shape"], image["dtype"]).transpose(0, 3, 1, 2)
    return convert(target, command), np.ascontiguousarray(pixels)


def as_mnn(model: Path) -> Path:
    target = CONVERTED / f"{model.stem}.mnn"
    source = ["-f", model.suffix[1:].upper(), "--modelFile", model]
    options = [*source, "--MNNModel", target, "--bizCode", "race"]
    converter = "import sys, _tools; _tools.mnnconvert(sys.argv)"
    return convert(target, [sys.executable, "-c", converter, *options])


def as_ncnn(onnx: Path, shapes: str) -> Path:
    """The file of parameters. The weights lie beside it."""
    pnnx = importlib.metadata.distribution("pnnx").locate_file("pnnx/pnnx")
    options = [f"inputshape={shapes}".replace(" ", ""), "fp16=0"]
    return convert(onnx.with_suffix(".ncnn.param"), [pnnx, onnx, *options])


def onnx_inputs(model: Path, given: Sequence[str]) -> dict[str, NDArray[Any]]:
    """As `race_sets.Case` describes them."""
    import onnx

    graph = onnx.load(model).graph
    constants = {tensor.name for tensor in graph.initializer}
    texts = dict(text.split("=") for text in given)
    feed = {}
    for tensor in (tensor for tensor in graph.input if tensor.name not in constants):
        kind = tensor.type.tensor_type
        dtype = onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type)
        stored = "x".join(str(max(dim.dim_value, 1)) for dim in kind.shape.dim)
        extents, _, value = texts.get(tensor.name, stored).partition(":")
        shape = [int(extent) for extent in extents.split("x") if extent]
        feed[tensor.name] = np.full(shape, int(value), dtype) if value else noise(shape, dtype)
    return feed


def onnxruntime(model: Path, threads: int, *inputs: str) -> Work:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime as ort

    path, pixels = (model, None) if model.suffix == ".onnx" else as_onnx(model)
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    feed = onnx_inputs(model, inputs) if pixels is None else {session.get_inputs()[0].name: pixels}
    # Bound once, so that no run spends time on Python's arrays.
    binding = session.io_binding()
    for name, values in feed.items():
        binding.bind_cpu_input(name, values)
    for output in session.get_outputs():
        binding.bind_output(output.name)
    return lambda: session.run_with_iobinding(binding)


def openvino(model: Path, threads: int, *inputs: str) -> Work:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino as ov

    core = ov.Core()
    network = core.read_model(model)
    if model.suffix == ".onnx":
        feed = onnx_inputs(model, inputs)
    else:
        _, image = open_litert(model, 1)
        feed = {network.input().any_name: noise(image["shape"], image["dtype"])}
    network.reshape({name: list(values.shape) for name, values in feed.items()})
    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}
    request = core.compile_model(network, "CPU", settings).create_infer_request()
    for name, values in feed.items():
        request.get_tensor(name).data[:] = values
    return lambda: request.infer(share_outputs=True)


def mnn(model: Path, threads: int) -> Work:
    import MNN

    interpreter = MNN.Interpreter(str(as_mnn(model)))
    session = interpreter.createSession({"numThread": threads, "precision": "high"})
    _, image = open_litert(model, 1)
    shape = tuple(image["shape"].tolist())
    tensor = interpreter.getSessionInput(session)
    interpreter.resizeTensor(tensor, shape)
    interpreter.resizeSession(session)
    layout = MNN.Tensor_DimensionType_Tensorflow
    tensor.copyFrom(MNN.Tensor(shape, MNN.Halide_Type_Float, noise(shape, np.float32), layout))

    def run() -> None:
        if interpreter.runSession(session) != 0:
            raise RuntimeError("MNN could not run the model")

    return run


def ncnn(model: Path, threads: int) -> Work:
    import ncnn as library

    path, pixels = as_onnx(model)
    parameters = as_ncnn(path, str(list(pixels.shape)))
    net = library.Net()
    net.opt.num_threads = threads
    net.opt.use_fp16_storage = net.opt.use_bf16_storage = False
    if net.load_param(str(parameters)) or net.load_model(str(parameters.with_suffix(".bin"))):
        raise RuntimeError("ncnn could not load the model")
    image = library.Mat(pixels[0]).clone()

    def run() -> None:
        with net.create_extractor() as extractor:
            extractor.input("in0", image)
            if any(extractor.extract(name)[0] != 0 for name in net.output_names()):
                raise RuntimeError("ncnn could not run the model")

    return run


ENGINES: dict[str, Callable[..., Work]] = {
    "LiteRT": litert,
    "ONNX Runtime": onnxruntime,
    "OpenVINO": openvino,
    "MNN": mnn,
    "ncnn": ncnn,
}


def median_seconds(work: Work, budget: float) -> float:
    times: list[float] = []
    spent = 0.0
    work()
    while spent < budget or len(times) < 3:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        spent += times[-1]
    return statistics.median(times)


def main() -> None:
    engine, model, threads, task, *inputs = sys.argv[1:]
    # Engines print to standard output, which the protocol needs for itself.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    make = litert_resize if task == "resize" else ENGINES[engine]
    work = make(Path(model).absolute(), int(threads), *inputs)
    work()
    print("ready", file=answers)
    for line in sys.stdin:
        print(median_seconds(work, float(line)), file=answers)


if __name__ == "__main__":
    main()
