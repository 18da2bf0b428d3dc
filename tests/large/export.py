"""Exports pretrained models from Hugging Face to ONNX: `export.py FOLDER NAME...`."""

import sys
from pathlib import Path

import timm
import torch
import transformers as hf
from support.torch_export import Call, Recipe, decoder, export


def resnet18() -> Recipe:
    model = timm.create_model("resnet18.a1_in1k", pretrained=True)
    axes = {"x": {0: "batch", 2: "height", 3: "width"}}
    return Recipe(Call(model, lambda m, x: m(x)), {"x": torch.randn(2, 3, 64, 64)}, axes)


def dinov2() -> Recipe:
    model = hf.AutoModel.from_pretrained("facebook/dinov2-small")
    call = Call(model, lambda m, x: m(x)[0])
    return Recipe(call, {"x": torch.randn(2, 3, 224, 224)}, {"x": {0: "batch"}})


def whisper_encoder() -> Recipe:
    model = hf.WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    call = Call(model, lambda m, x: m(x)[0])
    return Recipe(call, {"x": torch.randn(1, 80, 3000)}, {"x": {0: "batch"}})


def distilgpt2() -> Recipe:
    model = hf.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    return decoder(model, layers=6, key_heads=12, depth=64)


# Each with whether dynamo exports it, and the opset.
MODELS = {
    "resnet18": (resnet18, False, 17),
    "dinov2": (dinov2, False, 14),
    "whisper_encoder": (whisper_encoder, False, 17),
    "distilgpt2": (distilgpt2, True, 18),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:]:
        make, dynamo, opset = MODELS[name]
        export(make(), folder / f"{name}.onnx", dynamo=dynamo, opset=opset)
