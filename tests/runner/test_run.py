"""`weebill run`, and the flags that all commands share."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import runner
from support.tflite_builder import Model, int8


def floats(*values):
    return np.array(values, np.float32)


def test_inputs_go_by_name_or_in_order(work, subtract):
    first, second = work.save(floats(5, 7), "k=1.npy"), work.save(floats(1, 2))
    for flags in (
        ["--input", first, "--input", second],
        ["--input", first, second],
        ["--input", f"a={second}", "--input", f"a=b:0={first}"],
        ["--input", second, "--input", f"a=b:0={first}"],
        ["--constant", f"a=b:0={first}", "--input", second],
        ["--constant", f"a={work.save(np.float64([1, 2]))}", "--input", first],
    ):
        (output,), _ = work.outputs(subtract, *flags)
        assert_array_equal(output, [4, 5])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "missing for 'a=b:0' float32 [2], 'a' float32 [2]"),
        (["--input", "c=x.npy"], "the inputs are 'a=b:0', 'a'"),
        (["--input", "a=x.npy", "--input", "a=y.npy"], "one file"),
        (["--input", "x", "y", "z"], "too many"),
        (["--thread", 2], "--threads"),
        (["--threads", 0], "256"),
        (["--isa", "sse"], "neon-dot"),
        (["--shape", "a=2y"], "NAME=SHAPE"),
        (["--shape", "a=-1"], "NAME=SHAPE"),
        (["--shape", "a=1xx2"], "NAME=SHAPE"),
        (["--shape", "a=99999999999999999999"], "NAME=SHAPE"),
        (["--shape", "c=2"], "'c'"),
        (["--output", "c"], "'c'"),
        (["--layout", "a=hwc"], "nchw"),
        (["--entry-point", "other"], "one of"),
        (["--carry", "c=a"], "the outputs are 'x/y;z=w'"),
        (["--timeout", "nan"], "seconds"),
        (["--timeout", -1], "seconds"),
        (["--growth-factor", 5], "--growth-factor"),
        (["--shrink-threshold", 2], "--shrink-threshold"),
        (["--shrink-after", 0], "--shrink-after"),
        (["--realtime", "--threads", 2], "--realtime"),
        (["--mean", 1], "pictures"),
    ],
)
def test_wrong_calls(work, subtract, flags, cause):
    assert cause in work.refusal(2, "run", subtract, *flags)


def test_calls_without_a_model(work):
    assert "run, bench, inspect, verify" in work.refusal(2)
    assert "run, bench, inspect, verify" in work.refusal(2, "walk")
    assert "MODEL" in work.refusal(2, "run")
    assert "MODEL or --graph" in work.refusal(2, "bench")
    assert "missing.tflite" in work.refusal(1, "run", work.folder / "missing.tflite")
    assert runner.output_of("--version").startswith("weebill 0.")
    assert runner.isas()[:2] == ("reference", "portable")
    for command in ("run", "bench", "inspect", "verify", "compare"):
        assert f"Example:\n  weebill {command} " in runner.output_of(command, "--help")


def test_a_stream_shares_one_executor(work, subtract):
    runs = work.save(floats([1, 2], [10, 20], [100, 200]))
    carry = ("--stream", "--carry", "x/y;z=w=a=b:0", "--input", runs)
    (output,), _ = work.outputs(subtract, *carry)
    assert_array_equal(output, [[-1, -2], [-11, -22], [-111, -222]])
    start = work.save(floats(1000, 0))
    (output,), _ = work.outputs(subtract, *carry, "--input", f"a=b:0={start}", "--realtime")
    assert_array_equal(output[-1], [889, -222])


def test_streams_must_match(work, subtract):
    def refusal(*shapes):
        files = [work.save(np.zeros(shape, np.float32)) for shape in shapes]
        return work.refusal(1, "run", subtract, "--stream", "--input", *files)

    assert "holds 4 runs, but" in refusal((3, 2), (4, 2))
    assert "no runs" in refusal((0, 2), (0, 2))
    assert "leading axis of runs" in refusal((2,), (2,))


def test_shape_frees_a_dimension_and_output_picks_a_tensor(work):
    model = Model()
    inner = model.op("NEG", [model.input((2,), name="x")], model.tensor((2,), np.float32, "inner"))
    model.output(model.op("ABS", [inner]))
    flags = ("--shape", "x=?", "--output", "inner", "--input", work.save(floats(1, -2, 3)))
    (output,), _ = work.outputs(work.save(model), *flags)
    assert_array_equal(output, [-1, 2, -3])


def test_layout_and_float_ends(work):
    model = Model()
    model.output(model.op("RELU", [model.input((1, 1, 2, 3), int8(0.5, 1), "x")]))
    planes = np.arange(6, dtype=np.float32).reshape(1, 3, 1, 2)
    flags = ("--layout", "x=nchw", "--float-inputs", "--float-outputs")
    (output,), _ = work.outputs(work.save(model), *flags, "--input", work.save(planes))
    assert output.dtype == np.float32
    assert_array_equal(output, planes.transpose(0, 2, 3, 1))


def test_timeout_ends_an_endless_loop(work):
    model = Model()
    condition, body = model.subgraph(), model.subgraph()
    for graph in (condition, body):
        graph.output(graph.op("LOGICAL_OR", [graph.input((1,), bool)] * 2))
    flag = model.input((1,), bool)
    model.output(model.op("WHILE", [flag], cond_subgraph_index=condition, body_subgraph_index=body))
    flags = ("--input", work.save(np.array([True])), "--timeout", 0.05)
    assert "time" in work.refusal(1, "run", work.save(model), *flags)


def top(work, model, scores, labels):
    flags = ("--input", work.save(scores), "--labels", work.save(labels), "--json")
    return json.loads(runner.output_of("run", model, *flags))["outputs"][0]["top"]


@pytest.mark.parametrize(
    "labels",
    [
        "ant\nbée\ncat",
        "ant\r\nbée\r\ncat\r\n",
        "ant\rbée\rcat\r",
        " ant \nbée\t\ncat\n\n\n",
        "background\nant\nbée\ncat\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_label_files(work, labels, encoding):
    content = labels.encode(encoding)
    (ranking,) = top(work, work.identity((1, 3)), floats([2, np.nan, 3]), content)
    assert [(item["index"], item["label"]) for item in ranking] == [
        (2, "cat"),
        (0, "ant"),
        (1, "bée"),
    ]


def test_top_five_are_dequantized_for_each_row(work):
    scores = np.int8([[-128, 0, 127, 64, 64, -64], [127, 0, 0, 0, 0, 0]])
    model = work.identity(scores.shape, int8(1 / 256, -128))
    first, second = top(work, model, scores, b"a\nb\nc\nd\ne\nf\n")
    assert [item["label"] for item in first] == list("cdebf")
    assert_allclose([item["score"] for item in first], [255 / 256, 0.75, 0.75, 0.5, 0.25])
    assert second[0]["label"] == "a"


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (b"a\nb\nc\nd", "has 4 labels"),
        (b"\n", "no labels"),
        (b"a\0\n\0b\0", "UTF-8"),
        (b"\xff\xfe\0\xdca\0", "UTF-8"),
    ],
)
def test_labels_that_do_not_fit(work, labels, cause):
    flags = ("--input", work.save(floats(1, 2, 3)), "--labels", work.save(labels))
    assert cause in work.refusal(1, "run", work.identity((3,)), *flags)


def test_labels_inside_a_model(zoo):
    arguments = ("run", zoo / "yamnet_int8.tflite", "--value", "waveform_binary=0")
    assert runner.json_of(*arguments)["outputs"][0]["top"][0][0]["label"] == "Silence"


def test_summary(work):
    values = np.float16([*range(-5, 6), np.inf])
    text = runner.output_of("run", work.identity((12,), np.float16), "--input", work.save(values))
    assert text == "output 0 'x' float16 [12]: min -5, mean 0, max 5, 1 not finite\n"


def test_integers_are_shown_whole(work):
    def shown(values):
        model = work.identity(values.shape, values.dtype)
        return runner.output_of("run", model, "--input", work.save(values))

    assert shown(np.int32([2147483647, -1234567])).endswith(": values 2147483647 -1234567\n")
    assert "min 1234567, mean 1.23457e+06, max 1234577" in shown(np.arange(1234567, 1234578))


@pytest.mark.parametrize("command", ["run", "bench", "inspect", "verify"])
def test_names_cannot_steer_the_terminal_or_break_json(work, command):
    name = b'\x1b[2J\n"\\\xff\xc2\x9b\xe2\x80\xae' + "é".encode()
    arguments = (command, work.identity((-1,), name=name), "--input", work.save(floats(1)))
    text = runner.output_of(*arguments)
    assert all(character.isprintable() for character in text.replace("\n", ""))
    assert "\ufffd" not in text
    if command != "verify":
        assert r'\x1b[2J\x0a"\\xff\xc2\x9b\xe2\x80\xaeé' in text
    report = runner.output_of(*arguments, "--json")
    assert report.isascii()
    assert isinstance(json.loads(report), dict)


@pytest.mark.parametrize("name", ["fashion_f32.tflite", "fashion_int8.tflite"])
def test_the_demo_models_know_the_sample(models, name):
    flags = ("--input", models / "t_shirt.png", "--labels", models / "fashion_labels.txt")
    score, *_, label = runner.output_of("run", models / name, *flags).splitlines()[1].split()
    assert label == "T-shirt"
    assert 0.9 < float(score) <= 1
