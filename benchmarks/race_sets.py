"""The models that `race.py` times, and the inputs that they get."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from peers import CONVERTED

FLOAT = (
    "mobilenet_v2_224_f32",
    "mobilenet_v3_small_f32",
    "blazeface_short_fp16",
    "face_landmark_fp16",
    "hand_landmark_lite_fp16",
    "pose_landmark_lite_fp16",
    "deeplabv3_257_f32",
    "mlperf_resnet8_f32",
)
INT8 = (
    "mobilenet_v2_224_int8",
    "mobilenet_v2_224_uint8",
    "mobilenet_v3_small_int8",
    "movenet_lightning_int8",
    "mlperf_vww_int8",
)


@dataclass(frozen=True)
class Case:
    name: str
    path: Path
    # Each is NAME=SHAPE, or NAME=SHAPE:VALUE for integers. Other inputs get noise, and 1 for a
    # dynamic dimension.
    inputs: Sequence[str] = ()

    @property
    def own_engine(self) -> str:
        return "ONNX Runtime" if self.path.suffix == ".onnx" else "LiteRT"


def from_files(paths: Sequence[Path]) -> list[Case]:
    return [Case(path.stem, path) for path in paths]


def minilm(file: str, tokens: int) -> Case:
    from huggingface_hub import hf_hub_download

    path = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}.onnx"))
    values = {"input_ids": 2023, "attention_mask": 1, "token_type_ids": 0}
    kind = "float" if file == "model" else "quantized"
    inputs = [f"{name}=1x{tokens}:{value}" for name, value in values.items()]
    return Case(f"MiniLM {kind}, {tokens} tokens", path, inputs)


def text_set() -> list[Case]:
    return [minilm(file, n) for file in ("model", "model_quantized") for n in (32, 128)]


def small_set(zoo: Path) -> list[Case]:
    files = ("wakeword_streaming_int8.tflite", "dtln_1_f32.tflite", "visqol_lattice_f32.tflite")
    speech = ("input=1x576", "state=2x1x128", "sr=:16000")
    return [
        *from_files([zoo / file for file in (*files, "gtcrn_gru_f32.onnx")]),
        Case("silero_vad_f32", zoo / "silero_vad_f32.onnx", speech),
    ]


def empty_case(suffix: str) -> Case:
    """A model that negates one number: what a call costs before any work."""
    path = CONVERTED / f"empty{suffix}"
    CONVERTED.mkdir(parents=True, exist_ok=True)
    if suffix == ".onnx":
        import onnx.parser

        header = '<ir_version: 8, opset_import: ["" : 17]>'
        text = header + "empty (float[1] x) => (float[1] y) { y = Neg(x) }"
        onnx.save(onnx.parser.parse_model(text), path)
    else:
        sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
        from support.tflite_builder import Model

        model = Model()
        model.output(model.op("NEG", [model.input([1])]))
        path.write_bytes(bytes(model))
    return Case("empty", path)
