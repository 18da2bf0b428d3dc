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

import race_chart
import race_sets
from peers import ENGINES
from race_sets import Case

ROOT = Path(__file__).resolve().parents[1]
BURST_SECONDS = 0.06
# The peers that each set is given to. MNN and ncnn get float images only.
SET_PEERS = {
    "float": tuple(ENGINES),
    "int8": ("LiteRT", "ONNX Runtime", "OpenVINO"),
    "text": ("ONNX Runtime", "OpenVINO"),
    "onnx": ("ONNX Runtime", "OpenVINO"),
}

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


def on_cores(threads: int) -> Command:
    """All engines get the same cores, since a neighbour may slow one core and not another."""
    cores = sorted(os.sched_getaffinity(0))[-threads:]
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


def ours(case: Case, threads: int, task: str = "run") -> Command:
    program = ROOT / "build/release/benchmarks/race_worker"
    return [*on_cores(threads), program, case.path, threads, task, *case.inputs]


def theirs(engine: str, case: Case, threads: int, task: str = "run") -> Command:
    program = ROOT / "benchmarks/peers.py"
    return [
        *on_cores(threads),
        sys.executable,
        program,
        engine,
        case.path,
        threads,
        task,
        *case.inputs,
    ]


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def mean_cell(ratios: Sequence[float]) -> str:
    return f"**{statistics.geometric_mean(ratios):.2f}x**" if ratios else "-"


def race_set(
    title: str, cases: Sequence[Case], peers: Sequence[str], threads: int, rounds: int
) -> dict[str, tuple[float, float]]:
    """Prints a table, and gives each model's bars for the chart."""
    columns = [*peers, "the fastest"]
    print_header(f"{title}, {threads} thread{'s' * (threads > 1)}", "Weebill, ms", *columns)
    rows = []
    bars = {}
    for case in cases:
        commands = {peer: theirs(peer, case, threads) for peer in peers}
        times = race({"Weebill": ours(case, threads), **commands}, rounds)
        if "Weebill" not in times:
            continue
        row = {peer: ratio(times, peer, "Weebill") for peer in peers if peer in times}
        if row:
            row["the fastest"] = min(row.values())
        if case.own_engine in row:
            bars[case.name] = (row[case.own_engine], row["the fastest"])
        rows.append(row)
        cells = [f"{row[column]:.2f}x" if column in row else "-" for column in columns]
        print_row(case.name, f"{statistics.median(times['Weebill']) * 1e3:.3f}", *cells)
    means = [mean_cell([row[column] for row in rows if column in row]) for column in columns]
    print_row("**geometric mean**", "", *means)
    return bars


def race_small(cases: Sequence[Case], rounds: int) -> dict[str, tuple[float, float]]:
    """Each engine's time for an empty model is taken off, round by round."""
    print_header("small set", "Weebill, µs", "engine", "its µs", "its empty call", "ratio")
    bars = {}
    for case in cases:
        empty = race_sets.empty_case(case.path.suffix)
        commands = {
            "own": ours(case, 1),
            "own empty": ours(empty, 1),
            "other": theirs(case.own_engine, case, 1),
            "other empty": theirs(case.own_engine, empty, 1),
        }
        times = race(commands, rounds)
        for name in ("own", "other"):
            times[name] = [a - b for a, b in zip(times[name], times[f"{name} empty"], strict=True)]
        micros = {name: f"{statistics.median(values) * 1e6:.1f}" for name, values in times.items()}
        lead = ratio(times, "other", "own")
        bars[case.name] = (lead, lead)
        cells = (micros["own"], case.own_engine, micros["other"], micros["other empty"])
        print_row(case.name, *cells, f"{lead:.2f}x")
    print_row("**geometric mean**", *[""] * 4, mean_cell([pair[0] for pair in bars.values()]))
    return bars


def race_shapes(zoo: Path, rounds: int) -> None:
    print_header("changing shapes", "Weebill, µs", "other, µs", "ratio")
    (image,) = race_sets.from_files([zoo / "mobilenet_v3_small_f32.tflite"])
    text = race_sets.minilm("model", 32)
    pairs = {
        "MobileNetV3-Small: a new size, against LiteRT": (
            ours(image, 1, "resize"),
            theirs("LiteRT", image, 1, "resize"),
        ),
        "MobileNetV3-Small: a run with dynamic sizes, against pinned": (
            ours(image, 1, "run-dynamic"),
            ours(image, 1),
        ),
        "MiniLM: a new length, against a run of 32 tokens": (
            ours(text, 1, "resize"),
            ours(text, 1),
        ),
    }
    for title, (own, other) in pairs.items():
        times = race({"own": own, "other": other}, rounds)
        cells = [f"{statistics.median(values) * 1e6:.1f}" for values in times.values()]
        print_row(title, *cells, f"{ratio(times, 'other', 'own'):.2f}x")


def cases_of(name: str, zoo: Path) -> list[Case]:
    if name == "text":
        return race_sets.text_set()
    if name == "onnx":
        return race_sets.from_files([zoo / "mobilenet_v2_224_f32.onnx"])
    models = race_sets.FLOAT if name == "float" else race_sets.INT8
    return race_sets.from_files([zoo / f"{model}.tflite" for model in models])


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    keys = [key for key in ("model name", "cpu family", "model") if key in facts]
    return ", ".join(f"{key} {facts[key]}" for key in keys) or platform.machine()


def main() -> None:
    sets = [*SET_PEERS, "small", "shapes"]
    parser = argparse.ArgumentParser(description=__doc__)
    zoo = os.environ.get("WEEBILL_ZOO", ROOT.parent / "shared" / "zoo")
    parser.add_argument("--zoo", type=Path, default=zoo, help="the folder of the sets' models")
    parser.add_argument("--sets", nargs="*", choices=sets, default=sets)
    parser.add_argument("--models", nargs="+", type=Path, help="models to race instead")
    parser.add_argument("--chart", type=Path, help="an SVG file for the ratios on one thread")
    parser.add_argument("--peers", nargs="+", choices=list(ENGINES), default=list(ENGINES))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()

    print(f"CPU: {cpu_name()}. A ratio is the other's time over Weebill's.")
    if options.models:
        cases = race_sets.from_files(options.models)
        for threads in options.threads:
            race_set("models", cases, options.peers, threads, options.rounds)
        return
    chart = {}
    for name in options.sets:
        if name == "shapes":
            race_shapes(options.zoo, options.rounds)
        elif name == "small":
            chart[name] = race_small(race_sets.small_set(options.zoo), options.rounds)
        else:
            cases = cases_of(name, options.zoo)
            peers = [peer for peer in options.peers if peer in SET_PEERS[name]]
            for threads in options.threads:
                bars = race_set(f"{name} set", cases, peers, threads, options.rounds)
                if threads == 1:
                    chart[name] = bars
    if options.chart:
        race_chart.draw(chart, cpu_name(), options.chart)


if __name__ == "__main__":
    main()
