"""A peer's side of `startup.py`. Prints what `startup_worker.cc` does.

    startup_peers.py ENGINE MODEL THREADS INPUTS.npz

MODEL is in the engine's own format. Each function imports its engine, and returns the work to be
timed, which returns what must stay alive.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from peers import CONVERTED, Work

Inputs = dict[str, NDArray[Any]]


def litert(model: Path, threads: int, inputs: Inputs) -> Work:
    from ai_edge_litert.interpreter import Interpreter

    def start() -> object:
        interpreter = Interpreter(str(model), num_threads=threads)
        interpreter.allocate_tensors()
        for item, array in zip(interpreter.get_input_details(), inputs.values(), strict=True):
            interpreter.set_tensor(item["index"], array)
        interpreter.invoke()
        return interpreter

    return start


def litert_cached(model: Path, threads: int, inputs: Inputs) -> Work:
    from ai_edge_litert.compiled_model import CompiledModel
    from ai_edge_litert.options import Options

    options = Options()
    options.cpu_options.num_threads = threads
    options.cpu_options.xnnpack_weight_cache_path = str(CONVERTED / f"{model.stem}.xnnpack")

    def start() -> object:
        compiled = CompiledModel.from_file(str(model), options=options)
        buffers, results = compiled.create_input_buffers(0), compiled.create_output_buffers(0)
        for buffer, array in zip(buffers, inputs.values(), strict=True):
            buffer.write(array)
        compiled.run_by_index(0, buffers, results)
        return compiled, buffers, results

    return start


def onnxruntime(model: Path, threads: int, inputs: Inputs) -> Work:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime as ort

    def start() -> object:
        options = ort.SessionOptions()
        options.intra_op_num_threads = threads
        session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        names = [item.name for item in session.get_inputs()]
        return session, session.run(None, dict(zip(names, inputs.values(), strict=True)))

    return start


def mnn(model: Path, threads: int, inputs: Inputs) -> Work:
    import MNN

    def tensor_of(array: NDArray[Any]) -> Any:
        if array.dtype == np.float32:
            layout = MNN.Tensor_DimensionType_Tensorflow
            return MNN.Tensor(array.shape, MNN.Halide_Type_Float, array, layout)
        layout = MNN.Tensor_DimensionType_Caffe
        return MNN.Tensor(array.shape, MNN.Halide_Type_Int, array.astype(np.int32), layout)

    given = {name: tensor_of(array) for name, array in inputs.items()}

    def start() -> object:
        interpreter = MNN.Interpreter(str(model))
        session = interpreter.createSession({"numThread": threads, "precision": "high"})
        tensors = {name: interpreter.getSessionInput(session, name) for name in inputs}
        for name, tensor in tensors.items():
            interpreter.resizeTensor(tensor, inputs[name].shape)
        interpreter.resizeSession(session)
        for name, tensor in tensors.items():
            tensor.copyFrom(given[name])
        if interpreter.runSession(session) != 0:
            raise RuntimeError("MNN could not run the model")
        return interpreter, session

    return start


def ncnn(model: Path, threads: int, inputs: Inputs) -> Work:
    import ncnn as library

    arrays = [x[0].astype(np.int32 if x.dtype == np.int64 else x.dtype) for x in inputs.values()]
    given = [library.Mat(array).clone() for array in arrays]

    def start() -> object:
        net = library.Net()
        net.opt.num_threads = threads
        net.opt.use_fp16_storage = net.opt.use_bf16_storage = False
        if net.load_param(str(model)) or net.load_model(str(model.with_suffix(".bin"))):
            raise RuntimeError("ncnn could not load the model")
        extractor = net.create_extractor()
        for i, tensor in enumerate(given):
            extractor.input(f"in{i}", tensor)
        if any(extractor.extract(name)[0] != 0 for name in net.output_names()):
            raise RuntimeError("ncnn could not run the model")
        return extractor, net

    return start


PEERS: dict[str, Callable[[Path, int, Inputs], Work]] = {
    "LiteRT": litert,
    "ONNX Runtime": onnxruntime,
    "MNN": mnn,
    "ncnn": ncnn,
    "LiteRT, weight cache": litert_cached,
}


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def main() -> None:
    engine, model, threads, inputs = sys.argv[1:]
    # Engines print to standard output, which the answer needs for itself.
    answer = os.dup(1)
    os.dup2(2, 1)
    work = PEERS[engine](Path(model), int(threads), dict(np.load(inputs)))
    resident = resident_bytes()
    start = time.perf_counter()
    _alive = work()
    seconds = time.perf_counter() - start
    os.write(answer, f"{seconds} {resident_bytes() - resident}\n".encode())
    os._exit(0)


if __name__ == "__main__":
    main()
