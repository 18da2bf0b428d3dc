"""Prints the accuracy of the demo's models on the test set, through Weebill and LiteRT.

Needs a built runner, `ai-edge-litert` and Debian's `dataset-fashion-mnist`.
"""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import fashion_mnist
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
RUNNER = HERE.parent / "build/release/weebill"


def weebill_scores(model: Path, runs: NDArray[Any]) -> NDArray[Any]:
    with tempfile.TemporaryDirectory() as folder:
        inputs = Path(folder, "inputs.npy")
        np.save(inputs, runs)
        command = [RUNNER, "run", model, "--stream", "--input", inputs, "--output-dir", folder]
        subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
        return np.asarray(np.load(Path(folder, "output_0.npy")))


def litert_scores(model: Path, runs: NDArray[Any]) -> NDArray[Any]:
    run = Interpreter(str(model)).get_signature_runner()
    return np.stack([run(image=image)["scores"] for image in runs])


def main() -> None:
    pixels, labels = fashion_mnist.load("t10k")
    # Scaled as the runner scales a picture by default.
    inputs: dict[str, NDArray[Any]] = {
        "fashion_f32.tflite": fashion_mnist.to_float(pixels),
        "fashion_int8.tflite": (pixels.astype(np.int16) - 128).astype(np.int8),
    }
    print("| model | bytes | Weebill | LiteRT | same answer |\n| --- | --- | --- | --- | --- |")
    for name, images in inputs.items():
        model, runs = HERE / name, images[:, np.newaxis]
        ours = weebill_scores(model, runs).argmax(-1).ravel()
        theirs = litert_scores(model, runs).argmax(-1).ravel()
        shares = [np.mean(a == b) for a, b in [(ours, labels), (theirs, labels), (ours, theirs)]]
        cells = [f"`{name}`", f"{model.stat().st_size:,}", *(f"{share:.2%}" for share in shares)]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
