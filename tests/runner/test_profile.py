"""`weebill bench --profile`, `--trace` and `--report`."""

import json
from html.parser import HTMLParser

import numpy as np
import pytest
from support import runner
from support.onnx_builder import OnnxModel
from support.tflite_builder import Model

HOSTILE = b"</title></svg><script>alert(1)</script><img src=x onerror='f()'>\"&\\\x1b\xff"


def profile_of(model, *flags):
    return runner.json_of("bench", model, "--profile", "--runs", 3, *flags)["profile"]


@pytest.fixture
def hostile(work):
    model = Model()
    x = model.input((1, 64), name=HOSTILE + b"in")
    squares = model.op("SQUARE", [x], model.tensor((1, 64), np.float32, HOSTILE))
    model.output(model.op("SUM", [squares, [1]]))
    return work.save(model, "<b>&.tflite")


@pytest.mark.parametrize("name", ["fashion_f32.tflite", "fashion_int8.tflite"])
def test_rows_add_up_and_fusion_keeps_the_work(models, name):
    arguments = (models / name, "--shape", "image=1x?x28x1")  # A dynamic image makes a chain.
    fused, plain = profile_of(*arguments), profile_of(*arguments, "--isa", "reference")
    rows = sum(node["time_ms"] for node in fused["nodes"])
    assert rows + fused["between_nodes_ms"] == pytest.approx(fused["time_ms"])

    def work_of(profile):
        return sum(node["multiply_adds"] for node in profile["nodes"])

    def names_of(profile):
        return {name for node in profile["nodes"] for name in node["source_names"]}

    assert work_of(fused) == work_of(plain) > 0
    assert names_of(fused) == names_of(plain)
    chain = fused["nodes"][0]
    assert sum(member["multiply_adds"] for member in chain["members"]) == chain["multiply_adds"]
    peak = fused["peak_multiply_adds_per_second"]["int8" if "int8" in name else "float32"]
    assert chain["share_of_peak"] * peak == pytest.approx(
        chain["multiply_adds"] / chain["time_ms"] * 1e3
    )


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.mark.parametrize(
    ("op", "shape", "operands", "expected"),
    [
        ("MatMul", [2, 3, 5], [ones(5, 7)], 2 * 3 * 5 * 7),
        ("Conv", [1, 2, 6, 6], [ones(4, 2, 3, 3)], 4 * 4 * 4 * 18),
        ("ConvTranspose", [1, 2, 6, 6], [ones(2, 4, 3, 3)], 6 * 6 * 4 * 18),
        ("Attention", [1, 2, 5, 4], [ones(1, 2, 7, 4), ones(1, 2, 7, 3)], 2 * 5 * 7 * (4 + 3)),
        ("RNN", [5, 1, 3], [ones(1, 2, 3), ones(1, 2, 2)], 5 * 2 * (3 + 2)),
        ("GRU", [5, 1, 3], [ones(1, 6, 3), ones(1, 6, 2)], 5 * 6 * (3 + 2)),
        ("LSTM", [5, 1, 3], [ones(1, 8, 3), ones(1, 8, 2)], 5 * 8 * (3 + 2)),
    ],
)
def test_multiply_adds(work, op, shape, operands, expected):
    model = OnnxModel(opset=23)
    size = {"hidden_size": 2} if op in ("RNN", "GRU", "LSTM") else {}
    model.output(model.node(op, model.input(shape), *operands, **size))
    assert sum(node["multiply_adds"] for node in profile_of(work.save(model))["nodes"]) == expected


def test_a_folded_normalization_belongs_to_the_convolution_before_it(work):
    model = OnnxModel()
    x = model.node("Conv", model.input([1, 2, 4, 4]), ones(2, 2, 1, 1))
    x = model.node("BatchNormalization", x, *[ones(2)] * 4)
    model.output(model.node("Conv", x, ones(2, 2, 1, 1)))
    nodes = profile_of(work.save(model))["nodes"]
    assert [len(node["source_names"]) for node in nodes if node["op"] == "Conv"] == [2, 1]


def test_the_table_names_fused_nodes_and_reference_loops(work):
    model = Model()
    doubled = model.op("MUL", [model.input((4,)), 2.0], model.tensor((4,), np.float32, "double"))
    model.output(model.op("TANH", [doubled], model.tensor((4,), np.float32, "squash")))
    model.output(model.op("NEG", [model.input((4,), np.int64)]))
    text = runner.output_of("bench", work.save(model), "--profile", "--runs", 1)
    for part in ("4 > 4", "fused with 'squash'", "Negate from (int64)", "between nodes", "100.0%"):
        assert part in text


def test_the_trace_has_complete_events_that_nest(work, hostile):
    path = work.folder / "trace.json"
    runner.output_of("bench", hostile, "--runs", 2, "--trace", path)
    events = [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "X"]
    assert [event["cat"] for event in events] == ["run", "node", "node"] * 2
    run, first, second = events[:3]
    times = [run["ts"], first["ts"], first["ts"] + first["dur"], second["ts"]]
    times += [second["ts"] + second["dur"], run["ts"] + run["dur"], events[3]["ts"]]
    assert np.diff(times).min() >= -1e-6
    assert first["name"].startswith("</title>") and first["args"]["op"] == "Square"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_keeps_names_as_text(work, hostile):
    path = work.folder / "report.html"
    runner.output_of("bench", hostile, "--runs", 1, "--report", path)
    html = path.read_text()
    page = Page(html)
    assert html.count("<svg") == 2 and "nan" not in html
    assert not page.tags & {"script", "img", "b", "link"}
    assert not page.attributes & {"src", "href", "onerror"}
    # As the input, as a block of the arena, and as a node.
    assert page.text.count(HOSTILE[:-2].decode() + r"\x1b\xff") == 3


@pytest.mark.parametrize("flag", ["--trace", "--report"])
def test_a_write_that_fails_leaves_the_old_file(work, hostile, flag):
    old = work.save(b"an earlier measurement")
    before = set(work.folder.iterdir())
    # With the signal ignored, a write past the limit fails as on a full disk.
    limited = ["sh", "-c", 'trap "" XFSZ; exec prlimit --fsize=100 "$@"', "sh"]
    result = runner.call("bench", hostile, "--runs", 1, flag, old, under=limited)
    assert result.returncode == 1 and "cannot write" in result.stderr
    assert old.read_bytes() == b"an earlier measurement"
    assert set(work.folder.iterdir()) == before


def test_a_trace_is_written_through_a_link(work, hostile):
    target, link = work.save(b""), work.folder / "link"
    link.symlink_to(target)
    runner.output_of("bench", hostile, "--runs", 1, "--trace", link)
    assert "traceEvents" in target.read_text()


def test_a_file_that_cannot_be_written(work, hostile):
    result = runner.call("bench", hostile, "--runs", 1, "--report", work.folder / "no" / "r.html")
    assert result.returncode == 1 and "cannot write" in result.stderr
