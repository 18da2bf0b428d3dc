"""Measures a load and a first run, and the resident memory that they add. Run `startup` for it.

Each sample is a fresh process, whose imports are not counted, and the engines take turns. A first
round is thrown away, so that all files are in the page cache and both weight caches are filled.
Resident memory counts mapped pages, and so also the code that an engine touches.
"""

import argparse
import os
import statistics
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import peers
import race_sets
from peers import CONVERTED
from race import ROOT, Command, cpu_name, print_header, print_row
from startup_peers import PEERS, Inputs

IMAGE_MODELS = ("mobilenet_v2_224_f32", "mobilenet_v3_small_f32", "hand_landmark_lite_fp16")
MINILM = "minilm"
OURS = ("Weebill, .wbm", "Weebill, cache_dir", "Weebill, source")
# The best peer is the best of these.
RIVALS = ("LiteRT", "ONNX Runtime", "MNN", "ncnn")

Row = dict[str, float]


def fetch_minilm() -> Path:
    """In our own folder, since the converters write beside it."""
    link = CONVERTED / f"{MINILM}.onnx"
    if not link.exists():
        link.symlink_to(race_sets.minilm("model", 1).path)
    return link


def peer_input(peer: str, model: Path, tokens: int) -> tuple[Path, Inputs] | None:
    """The model in the peer's own format, and its inputs."""
    if model.suffix == ".onnx":
        words = 1000 + 211 * np.arange(tokens, dtype=np.int64)[None]
        ones = np.ones_like(words)
        inputs: Inputs = {"input_ids": words, "attention_mask": ones, "token_type_ids": ones}
        if peer == "MNN":
            return peers.as_mnn(model), inputs
        if peer == "ncnn":
            return peers.as_ncnn(model, ",".join([f"[1,{tokens}]i64"] * len(inputs))), inputs
        return (model, inputs) if peer == "ONNX Runtime" else None
    _, image = peers.open_litert(model, 1)
    pixels = np.full(image["shape"], 0.5, np.float32)
    if peer not in ("ONNX Runtime", "ncnn"):
        return peers.as_mnn(model) if peer == "MNN" else model, {image["name"]: pixels}
    path, _ = peers.as_onnx(model)
    planes = np.ascontiguousarray(pixels.transpose(0, 3, 1, 2))
    if peer == "ncnn":
        path = peers.as_ncnn(path, str(list(planes.shape)))
    return path, {image["name"]: planes}


def commands_for(model: Path, options: argparse.Namespace) -> dict[str, Command]:
    converted = CONVERTED / f"{model.stem}.wbm"
    convert = [options.build / "weebill", "convert", model, converted]
    subprocess.run(convert, check=True, stdout=subprocess.DEVNULL)
    worker = options.build / "benchmarks/startup_worker"
    counts = [options.threads, options.tokens]
    ours = [[converted, *counts], [model, *counts, CONVERTED / "cache"], [model, *counts]]
    commands: dict[str, Command] = {n: [worker, *c] for n, c in zip(OURS, ours, strict=True)}
    for peer in options.peers:
        try:
            found = peer_input(peer, model, options.tokens)
        except subprocess.CalledProcessError:
            print(f"{peer} could not convert {model.name}", file=sys.stderr)
            continue
        if found:
            inputs = CONVERTED / f"{model.stem} {peer}.npz"
            np.savez(inputs, allow_pickle=False, **found[1])
            script = ROOT / "benchmarks/startup_peers.py"
            commands[peer] = [sys.executable, script, peer, found[0], options.threads, inputs]
    return commands


def sample(command: Command) -> list[float]:
    """Seconds and bytes, or nothing if the engine fails."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if result.returncode != 0:
        print(f"failed: {' '.join(map(str, command))}\n{result.stderr[-300:]}", file=sys.stderr)
    return [float(word) for word in result.stdout.split()]


def measure(commands: Mapping[str, Command], rounds: int) -> tuple[Row, Row]:
    """Each engine's median milliseconds, and its median MiB."""
    working = {name: command for name, command in commands.items() if sample(command)}
    samples = [{name: sample(command) for name, command in working.items()} for _ in range(rounds)]
    return (
        {name: statistics.median(each[name][0] for each in samples) * 1e3 for name in working},
        {name: statistics.median(each[name][1] for each in samples) / 2**20 for name in working},
    )


def print_table(title: str, rows: Mapping[str, Row], peer_names: list[str]) -> None:
    engines = [*OURS, *peer_names]
    print_header(title, *engines, "best peer over .wbm")
    ratios = []
    for model, row in rows.items():
        rivals = [row[peer] for peer in RIVALS if peer in row]
        ratio = "-"
        if rivals and OURS[0] in row:
            ratios.append(min(rivals) / row[OURS[0]])
            ratio = f"{ratios[-1]:.2f}x"
        print_row(model, *(f"{row[name]:.1f}" if name in row else "-" for name in engines), ratio)
    if ratios:
        mean = f"**{statistics.geometric_mean(ratios):.2f}x**"
        print_row("**geometric mean**", *[""] * len(engines), mean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    zoo = os.environ.get("WEEBILL_ZOO", ROOT.parent / "shared" / "zoo")
    parser.add_argument("--zoo", type=Path, default=zoo, help="the folder of the image models")
    parser.add_argument("--build", type=Path, default=ROOT / "build/release")
    parser.add_argument("--models", nargs="+", default=[*IMAGE_MODELS, MINILM])
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--tokens", type=int, default=16, help="the length of MiniLM's sentence")
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()

    CONVERTED.mkdir(parents=True, exist_ok=True)
    times, memory = {}, {}
    for name in options.models:
        model = fetch_minilm() if name == MINILM else options.zoo.resolve() / f"{name}.tflite"
        times[name], memory[name] = measure(commands_for(model, options), options.rounds)
    print(f"CPU: {cpu_name()}. Threads: {options.threads}. MiniLM has {options.tokens} tokens.")
    print("The best peer is the best of " + ", ".join(RIVALS) + ".")
    print_table("load and first run, ms", times, options.peers)
    print_table("resident memory added, MiB", memory, options.peers)


if __name__ == "__main__":
    main()
