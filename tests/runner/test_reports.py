"""`weebill inspect` and `verify`."""

import json

import numpy as np
import pytest
from support import runner
from support.tflite_builder import Model, int8


def test_inspect_shows_dimensions_and_the_plan(models):
    arguments = ("inspect", models / "fashion_int8.tflite", "--shape", "image=1x?x28x1")
    result = runner.json_of(*arguments)
    (entry,) = result["entry_points"]
    (image,) = entry["inputs"]
    assert [item["state"] for item in image["dimensions"]] == ["static", "dynamic", *["static"] * 2]
    assert image["quantization"]["zero_points"] == [-1]
    height = image["dimensions"][1]["expression"]
    strided = entry["nodes"][0]["outputs"][0]["dimensions"][1]["expression"]
    assert strided == f"({height}+3)/4"  # The first node is a chain with two strides of 2.
    assert all(node["kernel"] for node in entry["nodes"])
    plan = entry["memory_plan"]
    assert 0 < plan["live_bytes"] <= plan["arena_bytes"] < plan["unshared_bytes"]
    assert result["weight_bytes"] > 0

    text = runner.output_of(*arguments)
    for part in (f"static 1, dynamic {height}", f"?{strided}", "zero point -1", "unshared"):
        assert part in text


def test_entry_points(work):
    model = Model()
    for graph, key, operator in [(model, "negate", "NEG"), (model.subgraph(), "square", "SQUARE")]:
        x = graph.input((1,))
        y = graph.op(operator, [x])
        graph.output(y)
        graph.signature(key, {"x": x}, {"y": y})
    path = work.save(model)
    assert [entry["name"] for entry in runner.json_of("inspect", path)["entry_points"]] == [
        "negate",
        "square",
    ]
    assert len(runner.json_of("inspect", path, "--entry-point", "square")["entry_points"]) == 1
    three = work.save(np.float32([3]))
    assert work.outputs(path, "--entry-point", "square", "--input", f"x={three}")[0] == [9]


@pytest.mark.parametrize("flag", ["--value=a=1", "--range=a=0,1"])
def test_inspect_takes_numbers_for_the_first_entry_point(work, flag):
    model = Model()
    for graph, name in [(model, "a"), (model.subgraph(), "b")]:
        x = graph.input((1,), name=name)
        graph.output(x)
        graph.signature(f"takes_{name}", {name: x}, {"y": x})
    (entry,) = runner.json_of("inspect", work.save(model), flag)["entry_points"]
    assert entry["name"] == "takes_a"


@pytest.mark.parametrize("name", ["fashion_f32.tflite", "fashion_int8.tflite"])
def test_verify_compares_intermediates(models, name):
    result = runner.json_of("verify", models / name, "--input", models / "t_shirt.png", "--runs", 2)
    assert result["ok"]
    assert result["compared"] > 2 * 5
    assert runner.output_of("verify", models / name).splitlines()[-1].startswith("ok: ")


def test_verify_names_the_first_tensor_that_departs(work):
    # The sine of a huge multiple makes noise of the last bits in which the two tanh differ.
    model = Model()
    large = model.op("MUL", [model.op("TANH", [model.input((1000,))]), 1e7])
    noise = model.op("SIN", [large], model.tensor((1000,), np.float32, "noise"))
    model.output(noise, model.op("NEG", [noise]))
    result = runner.call("verify", work.save(model), "--json")
    assert result.returncode == 1
    assert json.loads(result.stdout)["departure"]["tensor"] == "noise"
    assert "departs from the reference path at 'noise'" in result.stderr


def test_verify_lets_one_step_of_rounding_grow(work):
    model = Model()
    magnified = model.op("MUL", [model.op("TANH", [model.input((10000,))]), 1e3])
    rounded = model.tensor((10000,), int8(1 / 128), "rounded")
    model.op("QUANTIZE", [model.op("SIN", [magnified])], rounded)
    model.output(rounded, model.op("ADD", [rounded, rounded], int8(1 / 256)))
    result = runner.json_of("verify", work.save(model))
    assert (result["ok"], result["identical"], result["drifts_from"]) == (True, False, "rounded")
