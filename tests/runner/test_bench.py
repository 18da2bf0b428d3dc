"""The modes of `weebill bench`. No test needs a run to be quick."""

import hashlib
import json
import os
import pty
import re
import subprocess

import numpy as np
import pytest
from support import runner
from support.tflite_builder import Model


def bench(*arguments):
    return runner.json_of("bench", *arguments)


@pytest.fixture
def sentence(work):
    """Its arena holds four bytes for each element of the input."""
    model = Model()
    squares = model.op("SQUARE", [model.input((1, -1), name="x")])
    model.output(model.op("SUM", [squares, [1]]))
    return work.save(model)


def test_json(models):
    model = models / "fashion_f32.tflite"
    flags = ("--runs", 7, "--warmup", 0, "--threads", 2, "--isa", "portable")
    result = bench(model, *flags, "--deadline-ms", 0)
    assert (result["runs"], result["threads"], result["isa"]) == (7, 2, "portable")
    assert result["schema_version"] == 1
    assert result["model_sha256"] == hashlib.sha256(model.read_bytes()).hexdigest()
    assert result["shapes"] == {"image": [1, 28, 28, 1]}
    assert result["cpu"]
    samples = sorted(result["samples_ms"])
    ranks = {"min": 0, "p50": 3, "p90": 6, "p99": 6, "max": 6}
    expected = {name: samples[rank] for name, rank in ranks.items()}
    expected |= {"mean": np.mean(samples), "std": np.std(samples)}
    assert result["latency_ms"] == pytest.approx(expected)
    assert min(result["load_ms"], result["first_run_ms"], result["cpu_ms_per_run"]) > 0
    assert 0 < result["arena_bytes"] < result["peak_rss_bytes"]
    assert result["deadline_misses"] == 7
    assert "missed by 0 of 7" in runner.output_of("bench", model, *flags, "--deadline-ms", 1e9)


def test_a_picture_is_timed_the_whole_way(models):
    arguments = (models / "fashion_int8.tflite", "--runs", 1)
    assert "picture_ms" not in bench(*arguments)
    path = bench(*arguments, "--input", models / "t_shirt.png")["picture_ms"]
    stages = [path[name]["p50"] for name in ("decode", "preprocess", "run", "read_outputs")]
    assert min(stages) > 0
    assert sum(stages) == pytest.approx(path["total"]["p50"])


def test_pacing_and_limits_of_time(subtract):
    assert bench(subtract, "--runs", 6, "--rate", 50)["runs_per_second"] <= 60
    assert bench(subtract, "--runs", 200, "--rate", 1e6, "--min-secs", 0.01)["runs"] >= 200
    floor = bench(subtract, "--runs", 1, "--min-secs", 0.05, "--rate", 1000)
    assert floor["runs"] / floor["runs_per_second"] >= 0.05
    assert bench(subtract, "--runs", 10**8, "--rate", 100, "--max-secs", 0.05)["runs"] <= 7


def test_a_late_run_skips_ticks(layers):
    assert bench(layers(4), "--runs", 3, "--rate", 1e6)["skipped_ticks"] > 0


def test_executors_and_cpus(subtract):
    cpu = max(os.sched_getaffinity(0))
    result = bench(subtract, "--executors", 3, "--runs", 4, "--cpus", cpu, "--profile")
    assert (result["executors"], result["runs"], result["cpus"]) == (3, 12, str(cpu))
    assert result["profile"]["runs"] == 4


def test_sweeps(sentence):
    flags = ("--threads", "1,2", "--shape", "x=1x4,1x900", "--runs", 1)
    steps = [(step["shapes"]["x"], step["threads"]) for step in bench(sentence, *flags)["sweep"]]
    assert steps == [([1, 4], 1), ([1, 4], 2), ([1, 900], 1), ([1, 900], 2)]
    assert "[1, 900]" in runner.output_of("bench", sentence, *flags).splitlines()[-1]


def test_a_shape_trace_shows_the_buffer_policy(work, sentence):
    trace = work.save(b"# lengths\r\n1x1024\r\nx=1x1040\r\n\r\n1x16\r\n1x32\r\n1x16\r\n")
    flags = ("--shape-trace", trace, "--growth-factor", 2, "--shrink-after", 2)
    result = bench(sentence, *flags)
    assert [run["shapes"]["x"][1] for run in result["shape_trace"]] == [1024, 1040, 16, 32, 16]
    first, grown, held, shrunk, _ = (run["arena_bytes"] for run in result["shape_trace"])
    assert shrunk < first < 2 * first == grown == held
    assert (result["growths"], result["shrinks"]) == (2, 1)
    assert re.search(r"^3 .* shrinks", runner.output_of("bench", sentence, *flags), re.M)
    for line in (b"1x?", b"y=1x4", b"4", b"1x4,"):
        message = work.refusal(1, "bench", sentence, "--shape-trace", work.save(b"1x2\n" + line))
        assert "line 2" in message and "'x' float32" in message


def test_made_up_inputs_suit_a_text_model(work):
    model = Model()
    table = model.constant(np.zeros((2, 4), np.float32))
    for name in ("input_ids", "attention_mask", "token_type_ids"):
        model.output(model.op("GATHER", [table, model.input((-1, -1), np.int64, name)]))
    result = runner.call("bench", work.save(model), "--runs", 1)
    assert result.returncode == 0
    ids, mask, types = result.stderr.splitlines()
    assert ids.endswith("random values in 0..1, and chose the shape [1, 128]")
    assert "filled with 1" in mask and "filled with 0" in types
    pinned = bench(work.save(model), "--runs", 1, "--shape", "input_ids=1x9")
    assert list(pinned["shapes"].values()) == [[1, 9]] * 3


def test_values_and_ranges(work):
    model = work.identity((300,), np.int32)
    assert set(work.outputs(model, "--value", "x=16000")[0][0]) == {16000}
    assert set(work.outputs(model, "--range", "x=-2,1")[0][0]) == {-2, -1, 0, 1}
    assert list(work.outputs(work.identity((2,)), "--value", "x=0.5,-3")[0][0]) == [0.5, -3]
    assert "int32 holds" in work.refusal(2, "bench", model, "--value", "x=1.5")
    assert "int32 holds" in work.refusal(2, "bench", model, "--range", "x=0,3e9")


def test_it_looks_for_sizes_that_fit(work):
    def with_length(length):
        model = Model()
        model.output(model.op("RESHAPE", [model.input((1, -1), name="x"), [length]]))
        return work.save(model)

    assert bench(with_length(16))["shapes"] == {"x": [1, 16]}
    assert "give --shape or --input" in work.refusal(1, "bench", with_length(77))
    assert bench(with_length(77), "--shape", "x=1x77")["shapes"] == {"x": [1, 77]}
    assert "error" in runner.inspect(with_length(77))["entry_points"][0]["memory_plan"]


def test_it_finds_sizes_that_the_branch_taken_admits(zoo):
    shapes = bench(zoo / "silero_vad_f32.onnx", "--value", "sr=16000", "--runs", 1)["shapes"]
    assert (shapes["input"], shapes["state"]) == ([1, 512], [2, 1, 128])


def test_a_command_line_for_benchmark_model(work):
    model = Model()
    a, b = model.input((1, -1), name="a:0"), model.input((2,), np.int32, "b:0")
    picked = model.op("GATHER", [a, b], axis=1)
    model.output(picked)
    model.signature("pick", {"a": a, "b": b}, {"picked": picked})
    arguments = (
        f"bench --graph={work.save(model)} --num_threads=-1 --num_runs=3 --warmup_runs 2 "
        "--min_secs=0 --max_secs=60 --warmup_min_secs=0 --run_delay=0.01 --run_frequency=-1 "
        "--input_layer=a:0,b:0 --input_layer_shape=1,5:2 --signature_to_run_for=pick "
        "--enable_op_profiling=true --use_gpu=false"
    ).split()
    ranges = "--input_layer_value_range=a:0,-1,7:b:0,3,4"
    result = runner.call(*arguments, ranges)
    assert "in -1..7" in result.stderr and "in 3..4" in result.stderr
    assert "between nodes" in result.stdout
    timings = (
        r"INFO: Inference timings in us: Init: \d+, First inference: \d+, "
        r"Warmup \(avg\): [\d.e+]+, Inference \(avg\): [\d.e+]+"
    )
    assert re.fullmatch(timings, result.stdout.splitlines()[-1])

    def with_indices(*indices):
        raw = work.save(np.int32(indices).tobytes())
        return runner.call(*arguments, f"--input_layer_value_files=b::0:{raw}", "--json")

    result = with_indices(4, 0)
    report = json.loads(result.stdout)
    assert (report["runs"], report["warmup"], report["shapes"]["a"]) == (3, 1, [1, 5])
    assert report["runs_per_second"] <= 150
    assert re.search(timings, result.stderr)
    assert "77" in with_indices(77, 0).stderr
    assert "has 4 bytes" in with_indices(1).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--run 3", "--runs, --warmup"),
        ("--rate 0", "a number from"),
        ("--min-secs nan", "a number from"),
        ("--threads 1,,2", "256"),
        ("--cpus 0-", "0,4-7"),
        ("--cpus 0,1023", "may use"),
        ("--value c=1", "the inputs are 'a=b:0', 'a'"),
        ("--value a=1,2,3", "one or 2"),
        ("--value a=1 --input a=x.npy", "no --value"),
        ("--range a=2,1", "LOW,HIGH"),
        ("--shape a=2,2 --shape a=b:0=2,2,2", "as the list before"),
        ("--threads 1,2 --report r.html", "not a sweep"),
        ("--num_runs=1 --runs 1", "excludes"),
        ("--graph=other.tflite", "excludes"),
        ("--use_gpu=true", "only CPUs"),
        ("--input_layer=a", "0 shapes"),
        ("--input_layer=c --input_layer_shape=2", "'a'"),
        ("--input_layer_value_range=a,1", "NAME,LOW,HIGH"),
        ("--input_layer_value_files=a", "NAME:FILE"),
    ],
)
def test_wrong_calls(work, subtract, flags, cause):
    assert cause in work.refusal(2, "bench", subtract, *flags.split())


def test_progress_shows_only_on_a_terminal(subtract):
    arguments = ["bench", str(subtract), "--runs", "4", "--rate", "5"]
    assert "%" not in runner.call(*arguments).stderr
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        subprocess.run([*runner.COMMAND, *arguments], stderr=terminal, check=True, timeout=60)
        assert b"timing 75%" in screen.read(1 << 16)
