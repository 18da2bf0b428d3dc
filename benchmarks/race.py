#!/usr/bin/env python3
"""Races Weebill against its peers, and prints the tables of docs/performance.md.

Neighbours on a shared machine slow it for seconds at a time, so best times do not compare. The
engines take turns in short bursts, and a ratio is the median of the rounds' ratios. Each engine is
a process that is stopped between its turns, so that its idle threads do not spin. It prints
"ready", and then answers each line, a number of seconds, with the median time in such a burst.
"""

import argparse
import os
import platform
import signal
import statistics
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from peers import ENGINES

ROOT = Path(__file__).resolve().parents[1]
BURST_SECONDS = 0.06
SETS = {
    "float": (
        "mobilenet_v2_224_f32",
        "mobilenet_v3_small_f32",
        "blazeface_short_fp16",
        "face_landmark_fp16",
        "hand_landmark_lite_fp16",
        "pose_landmark_lite_fp16",
        "deeplabv3_257_f32",
        "mlperf_resnet8_f32",
    ),
    "int8": (
        "mobilenet_v2_224_int8",
        "mobilenet_v2_224_uint8",
        "mobilenet_v3_small_int8",
        "movenet_lightning_int8",
        "mlperf_vww_int8",
    ),
}
# These two are given float inputs only.
FLOAT_ONLY = ("MNN", "ncnn")
RESIZED_MODEL = "mobilenet_v3_small_f32"

Command = Sequence[object]
Times = dict[str, list[float]]


@contextmanager
def worker(command: Command) -> Iterator["subprocess.Popen[str]"]:
    pipe = subprocess.PIPE
    arguments = list(map(str, command))
    quiet = subprocess.DEVNULL
    with subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=quiet, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def answer(process: "subprocess.Popen[str]") -> str:
    assert process.stdout
    line = process.stdout.readline()
    process.send_signal(signal.SIGSTOP)
    return line


def race(commands: Mapping[str, Command], rounds: int) -> Times:
    """Each round's time for each engine that could load the model."""
    with ExitStack() as stack:
        ready = {}
        for name, command in commands.items():
            process = stack.enter_context(worker(command))
            if answer(process):
                ready[name] = process
            else:
                print(f"failed to start: {' '.join(map(str, command))}", file=sys.stderr)
        times: Times = {name: [] for name in ready}
        for _ in range(rounds):
            for name, process in ready.items():
                process.send_signal(signal.SIGCONT)
                print(BURST_SECONDS, file=process.stdin, flush=True)
                times[name].append(float(answer(process)))
        return times


def ratio(times: Times, slower: str, faster: str) -> float:
    return statistics.median(a / b for a, b in zip(times[slower], times[faster], strict=True))


def ours(model: Path, threads: int, task: str = "run") -> Command:
    return [ROOT / "build/release/benchmarks/race_worker", model, threads, task]


def theirs(engine: str, model: Path, threads: int, task: str = "run") -> Command:
    return [sys.executable, ROOT / "benchmarks/peers.py", engine, model, threads, task]


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def race_set(
    title: str, models: Sequence[Path], peers: Sequence[str], threads: int, rounds: int
) -> None:
    print_header(f"{title}, {threads} thread{'s' * (threads > 1)}", "Weebill, ms", *peers)
    ratios: Times = {peer: [] for peer in peers}
    for model in models:
        commands = {peer: theirs(peer, model, threads) for peer in peers}
        times = race({"Weebill": ours(model, threads), **commands}, rounds)
        for peer in set(peers) & set(times):
            ratios[peer].append(ratio(times, peer, "Weebill"))
        cells = [f"{ratios[peer][-1]:.2f}x" if peer in times else "-" for peer in peers]
        print_row(model.stem, f"{statistics.median(times['Weebill']) * 1e3:.3f}", *cells)
    means = [f"**{statistics.geometric_mean(r):.2f}x**" if r else "-" for r in ratios.values()]
    print_row("**geometric mean**", "", *means)


def race_shapes(model: Path, rounds: int) -> None:
    print_header(model.stem, "Weebill, µs", "other, µs", "ratio")
    pairs = {
        "a new input size, against LiteRT": (
            ours(model, 1, "resize"),
            theirs("LiteRT", model, 1, "resize"),
        ),
        "a run with dynamic sizes, against pinned": (ours(model, 1, "run-dynamic"), ours(model, 1)),
    }
    for title, (own, other) in pairs.items():
        times = race({"own": own, "other": other}, rounds)
        cells = [f"{statistics.median(values) * 1e6:.1f}" for values in times.values()]
        print_row(title, *cells, f"{ratio(times, 'other', 'own'):.2f}x")


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    keys = [key for key in ("model name", "cpu family", "model") if key in facts]
    return ", ".join(f"{key} {facts[key]}" for key in keys) or platform.machine()


def main() -> None:
    sets = [*SETS, "shapes"]
    parser = argparse.ArgumentParser(description=__doc__)
    zoo = os.environ.get("WEEBILL_ZOO", ROOT.parent / "shared" / "zoo")
    parser.add_argument("--zoo", type=Path, default=zoo, help="the folder of the sets' models")
    parser.add_argument("--sets", nargs="*", choices=sets, default=sets)
    parser.add_argument("--models", nargs="+", type=Path, help="image models to race instead")
    parser.add_argument("--peers", nargs="+", choices=list(ENGINES), default=list(ENGINES))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()

    print(f"CPU: {cpu_name()}. A ratio is the other's time over Weebill's.")
    if options.models:
        for threads in options.threads:
            race_set("models", options.models, options.peers, threads, options.rounds)
        return
    for name in options.sets:
        if name == "shapes":
            race_shapes(options.zoo / f"{RESIZED_MODEL}.tflite", options.rounds)
            continue
        models = [options.zoo / f"{model}.tflite" for model in SETS[name]]
        peers = [peer for peer in options.peers if name == "float" or peer not in FLOAT_ONLY]
        for threads in options.threads:
            race_set(f"{name} set", models, peers, threads, options.rounds)


if __name__ == "__main__":
    main()
