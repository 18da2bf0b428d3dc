#!/usr/bin/env python3
"""Measures how often `weebill compare` errs on a loaded machine, and what profiling costs.

It exits 1 unless a model against itself raises at most one false alarm in 50, a model with 15%
more work is caught 9 times in 10, and profiling changes the latency by under 3%.
"""

import argparse
import json
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support import runner  # noqa: E402
from support.tflite_builder import Model  # noqa: E402


def save_model(path: Path, layers: int) -> Path:
    """Equal convolutions, so that the work is in proportion to their number."""
    model = Model()
    x = model.input((1, 28, 28, 32))
    for layer in range(layers):
        weights = np.random.default_rng(layer).normal(0, 0.06, (32, 3, 3, 32)).astype(np.float32)
        x = model.op("CONV_2D", [x, weights, None], stride_w=1, stride_h=1)
    model.output(x)
    path.write_bytes(bytes(model))
    return path


def be_a_neighbour(seed: int) -> None:
    """Sweeps the caches and holds a core, in spells from 10 ms to 2 s with shorter rests."""
    spells = random.Random(seed)
    memory = np.ones(8 << 20, np.float32)
    while True:
        end = time.monotonic() + 0.01 * 200 ** spells.random()
        while time.monotonic() < end:
            np.negative(memory, out=memory)
        time.sleep(0.01 * 30 ** spells.random())


@contextmanager
def neighbours(count: int) -> Iterator[None]:
    processes = [
        multiprocessing.Process(target=be_a_neighbour, args=(seed,), daemon=True)
        for seed in range(count)
    ]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.terminate()


def count_regressions(title: str, a: Path, b: Path, trials: int, threads: int) -> int:
    reports = [
        json.loads(runner.call("compare", a, b, "--threads", threads, "--json").stdout)
        for _ in range(trials)
    ]
    verdicts = Counter(report["verdict"] for report in reports)
    ratios = [report["ratio"]["median"] for report in reports]
    rounds = statistics.mean(report["rounds"] for report in reports)
    print(f"{title}: {dict(verdicts)}, ratios {min(ratios):.3f} to {max(ratios):.3f}, ", end="")
    print(f"{rounds:.0f} rounds on average", flush=True)
    return verdicts["regression"]


def profiling_cost(model: Path, pairs: int) -> float:
    """The median change of the latency, over pairs of processes in alternating order."""

    def latency(*flags: str) -> float:
        return float(runner.json_of("bench", model, "--runs", 15, *flags)["latency_ms"]["p50"])

    ratios = []
    for pair in range(pairs):
        order = [(), ("--profile",)][:: 1 if pair % 2 else -1]
        times = {flags: latency(*flags) for flags in order}
        ratios.append(times["--profile",] / times[()])
    cost = statistics.median(ratios) - 1
    print(f"profiling {model.name}: {cost:+.2%}, the median of {pairs} pairs", flush=True)
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--same", type=int, default=50, help="trials of a model against itself")
    parser.add_argument("--slower", type=int, default=20, help="trials with 15%% more work")
    parser.add_argument("--pairs", type=int, default=40, help="pairs with and without profiling")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--neighbours", type=int, default=os.cpu_count(), help="busy processes")
    parser.add_argument("--profiled", type=Path, default=runner.ZOO / "mobilenet_v2_224_f32.tflite")
    options = parser.parse_args()
    if not options.profiled.exists():
        parser.error(f"{options.profiled} is missing; set WEEBILL_ZOO, or give --profiled")

    cost = profiling_cost(options.profiled, options.pairs)
    with tempfile.TemporaryDirectory() as folder, neighbours(options.neighbours):
        base = save_model(Path(folder) / "base.tflite", 20)
        slower = save_model(Path(folder) / "slower.tflite", 23)
        alarms = count_regressions("against itself", base, base, options.same, options.threads)
        caught = count_regressions("15% more work", base, slower, options.slower, options.threads)
    print(f"false alarms {alarms} of {options.same}, caught {caught} of {options.slower}")
    holds = alarms <= options.same / 50 and caught >= 0.9 * options.slower and abs(cost) < 0.03
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
