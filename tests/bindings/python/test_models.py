"""Loading, options, state and memory, and agreement with LiteRT and ONNX Runtime."""

import dataclasses
import errno
import gc
import json
import pickle
import sys

import numpy as np
import pytest
import weebill
from support import python_models as models
from support import runner
from support.compare import MODEL_TOLERANCE, assert_close, assert_equal
from support.litert import LiteRt, random_array
from support.onnx_builder import OnnxModel
from support.onnx_runtime import OnnxRuntime


def scores(model, images):
    return model.executor().run({"image": images})["scores"]


def test_agrees_with_litert(rng):
    images = random_array(rng, (3, 28, 28, 1))
    (expected,) = LiteRt(models.FASHION).run([images])
    for isa in weebill.available_isas():
        model = weebill.Model(models.FASHION, isa=isa)
        assert model.isa == isa
        assert_close(scores(model, images), expected, MODEL_TOLERANCE)


def test_agrees_with_onnx_runtime(rng):
    model = OnnxModel()
    product = model.node("MatMul", model.input(["n", 7]), random_array(rng, (7, 9)))
    model.output(*model.node_outputs("TopK", 2, model.node("Softmax", product), [3]))
    oracle, executor = OnnxRuntime(model), weebill.Model(bytes(model)).executor()
    for size in (4, 1, 9):
        inputs = oracle.random_inputs(size, size)
        for ours, theirs in zip(executor.run(inputs).values(), oracle.run(inputs), strict=True):
            assert_close(ours, theirs)


@pytest.mark.parametrize(
    ("name", "oracle_class"),
    [
        ("blazeface_short_fp16.tflite", lambda path: LiteRt(path, "optimized")),
        ("mnist_lstm_f32.tflite", LiteRt),
        ("ultraface_rfb_320_f32.onnx", OnnxRuntime),
    ],
)
def test_real_models_agree(zoo, name, oracle_class):
    oracle = oracle_class(zoo / name)
    executor = weebill.Model(zoo / name).executor(threads=2)
    for seed in range(2):
        inputs = oracle.random_inputs(seed)
        for ours, theirs in zip(executor.run(inputs).values(), oracle.run(inputs), strict=True):
            assert_close(ours, theirs, MODEL_TOLERANCE)


def test_every_source_gives_the_same_model(rng, tmp_path):
    images = random_array(rng, (1, 28, 28, 1))
    expected = scores(weebill.Model(str(models.FASHION)), images)
    converted = tmp_path / "\udcff.wbm"
    assert weebill.convert(models.FASHION, converted).file_bytes == converted.stat().st_size
    assert_equal(scores(weebill.Model(converted), images), expected)
    for kind in (bytes, bytearray, lambda data: memoryview(bytearray(data))):
        source = kind(converted.read_bytes())
        executor = weebill.Model(source).executor()
        if not isinstance(source, bytes):
            source[:] = bytes(len(source))
        del source
        gc.collect()
        assert_equal(executor.run([images])["scores"], expected)
    cached = weebill.Model(models.FASHION, cache_dir=tmp_path / "cache")
    assert cached.cache_status is None and list((tmp_path / "cache").glob("*.wbm"))
    assert isinstance(
        weebill.Model(models.FASHION, cache_dir=converted).cache_status, weebill.Error
    )
    assert weebill.convert(models.FASHION, converted, float16_weights=True).float16_weights > 0


def test_describes_itself():
    model = weebill.Model(models.FASHION_INT8)
    (image,), details = model.inputs, LiteRt(models.FASHION_INT8).inputs[0]
    assert (image.name, image.dtype, image.layout) == ("image", np.int8, "nhwc")
    assert image.shape == ("n", 28, 28, 1) and image.is_dynamic
    quantization = image.quantization
    assert (*quantization.scales, *quantization.zero_points) == details["quantization"]
    assert "<TensorInfo 'image': quantized int8['n', 28, 28, 1]>" in repr(model)
    assert repr(image) in repr(model.executor())
    assert model.weight_bytes > 0 and model.variables == () and not model.fp16_arithmetic
    assert any("Conv" in node.op for node in model.nodes())
    assert runner.output_of("--version").split() == ["weebill", weebill.__version__]


def test_load_options(rng):
    images = random_array(rng, (2, 28, 28, 1))
    expected = scores(weebill.Model(models.FASHION), images)
    model = weebill.Model(
        models.FASHION, shapes={"image": (2, 28, 28, 1)}, layouts={"image": "nchw"}, threads=2
    )
    assert model.inputs[0].shape == (2, 1, 28, 28) and model.inputs[0].layout == "nchw"
    assert_close(scores(model, images.transpose(0, 3, 1, 2)), expected)

    model = weebill.Model(models.FASHION_INT8, float_inputs=True, float_outputs=True)
    assert model.inputs[0].quantization is None and scores(model, images).dtype == np.float32
    assert weebill.Model(models.identity([2]), shapes={"x": [None]}).inputs[0].is_dynamic
    model = weebill.Model(models.adder(), constants={"b": [1.0, 2.0]})
    assert model.executor().run([[1, 1]])["sum"].tolist() == [2, 3]

    graph = OnnxModel()
    inner = graph.node("Neg", graph.input([1]))
    model = weebill.Model(bytes(graph.output(graph.node("Exp", inner))), outputs=[inner])
    assert model.executor().run([[3]])[inner].tolist() == [-3]


def test_entry_points():
    model = weebill.Model(models.adder())
    assert [entry.name for entry in model.entry_points] == ["add", "negate"]
    executor = model.executor(entry_point="negate")
    assert executor.entry_point == model.entry_points[1]
    assert executor.run({"x": [1, 2, 3]})["negated"].tolist() == [-1, -2, -3]
    executor.select_entry_point(0)
    assert list(executor.run([[1, 2], [3, 4]])) == ["sum"]
    with pytest.raises(weebill.NotFoundError, match="'add', 'negate'"):
        executor.select_entry_point("subtract")


def test_carried_state():
    model = weebill.Model(models.adder())
    executor, other = (model.executor(carry={"sum": "a"}) for _ in range(2))
    assert [executor.run({"b": [1, 2]})["sum"][1] for _ in range(3)] == [2, 4, 6]
    other.load_state(bytearray(executor.save_state()))
    assert other.run({"b": [1, 1]})["sum"].tolist() == [4, 7]
    with pytest.raises(ValueError, match="truncated"):
        other.load_state(executor.save_state()[:-1])
    executor.reset_state()
    assert executor.run()["sum"].tolist() == [1, 2]


def test_memory_follows_the_policy():
    eager = weebill.BufferPolicy(growth_factor=1, shrink_threshold=0.9, shrink_after=1)
    model = weebill.Model(models.FASHION)

    def usage_after(executor, *counts):
        for count in counts:
            executor.run([np.zeros((count, 28, 28, 1), np.float32)])
        return executor.memory_usage()

    assert usage_after(model.executor(), 8, 1, 1).shrinks == 0
    assert usage_after(model.executor(buffer_policy=eager), 8, 1, 1).shrinks == 1
    executor = model.executor(largest_shapes={"image": (8, 28, 28, 1)})
    executor.set_buffer_policy(eager)
    usage = usage_after(executor, 1, 8, 1, 1)
    assert (usage.growths, usage.shrinks) == (1, 0)
    executor.trim()
    assert executor.memory_usage().arena_bytes == 0 < usage.arena_bytes

    usual = weebill.BufferPolicy.default()
    assert usual == weebill.BufferPolicy()
    weebill.BufferPolicy.set_default(eager)
    try:
        assert usage_after(model.executor(), 8, 1, 1).shrinks == 1
    finally:
        weebill.BufferPolicy.set_default(usual)
    with pytest.raises(ValueError, match="growth.factor"):
        weebill.BufferPolicy(growth_factor=5)


def test_shapes_are_planned_without_a_run():
    executor = weebill.Model(models.FASHION).executor()
    executor.set_input(0, np.zeros((3, 28, 28, 1), np.float32))
    executor.bind_shapes()
    plan = executor.memory_plan()
    assert 0 < plan.live_bytes <= plan.arena_bytes == executor.memory_usage().arena_bytes
    assert plan.unshared_bytes == sum(block.bytes for block in plan.blocks)


def test_names_are_those_of_the_runner():
    model = weebill.Model(models.FASHION_INT8, shapes={"image": (3, 28, 28, 1)})
    executor = model.executor(largest_shapes={"image": (3, 28, 28, 1)})
    inspected = runner.json_of("inspect", models.FASHION_INT8, "--shape", "image=3x28x28x1")
    (entry,) = inspected["entry_points"]

    def check(ours, theirs, only_ours=(), only_theirs=()):
        ours = json.loads(json.dumps(dataclasses.asdict(ours)))
        assert {key: ours[key] for key in ours.keys() - only_ours} == {
            key: theirs[key] for key in theirs.keys() - only_theirs
        }

    check(model.inputs[0], entry["inputs"][0], {"mean", "deviation", "labels"}, {"dimensions"})
    check(model.nodes()[0], entry["nodes"][0], {"inputs", "outputs"}, {"inputs", "outputs"})
    check(executor.memory_plan(), entry["memory_plan"], only_theirs={"shapes"})
    assert list(model.requirements) == inspected["requirements"]
    measured = runner.json_of("bench", models.FASHION_INT8, "--runs", 1)
    assert dataclasses.asdict(executor.memory_usage()).keys() <= measured.keys()


def test_log_callback(monkeypatch):
    messages, unraisable = [], []
    monkeypatch.setattr(sys, "unraisablehook", unraisable.append)
    try:
        weebill.set_log_callback(lambda level, message: 1 / 0)
        weebill.Model(models.FASHION)
        assert unraisable[0].exc_type is ZeroDivisionError
        weebill.set_log_callback(lambda *message: messages.append(message))
        weebill.Model(models.FASHION, isa="portable")
    finally:
        weebill.set_log_callback(None)
    assert any(level == "info" and "portable" in text for level, text in messages)
    messages.clear()
    weebill.Model(models.FASHION)
    assert not messages


def test_profile():
    model = weebill.Model(models.FASHION)
    executor = model.executor()
    executor.start_profiling(max_events=100)
    for _ in range(2):
        executor.run([np.zeros((1, 28, 28, 1), np.float32)])
    profile = executor.stop_profiling()
    assert profile.runs == 2 and json.loads(profile.trace_json)["traceEvents"]
    assert [row.node.op for row in profile.nodes] == [node.op for node in model.nodes()]
    assert profile.time == pytest.approx(sum(r.time for r in profile.nodes) + profile.between_nodes)


@pytest.mark.parametrize(
    ("source", "options", "kind", "message"),
    [
        ("absent.tflite", {}, FileNotFoundError, "absent.tflite"),
        (b"not a model", {}, ValueError, "."),
        (models.swish(), {}, NotImplementedError, "Swish"),
        (models.FASHION, {"shapes": {"x": [1]}}, KeyError, "'image'"),
        (models.FASHION, {"isa": "mmx"}, ValueError, "'portable'.* not 'mmx'"),
        (models.FASHION, {"threads": 2**40}, ValueError, "threads"),
        (models.FASHION, {"limits": weebill.Limits(max_nodes=2)}, MemoryError, "2"),
        (models.FASHION, {"limits": weebill.Limits(max_memory_bytes=-1)}, ValueError, "from 0"),
    ],
    ids=range(8),
)
def test_errors_are_also_built_in_ones(source, options, kind, message):
    with pytest.raises(kind, match=message) as caught:
        weebill.Model(source, **options)
    assert isinstance(caught.value, weebill.Error)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert kind is not FileNotFoundError or caught.value.errno == errno.ENOENT


def test_arguments_of_the_wrong_type_are_named():
    for name, value in [("threads", 1.5), ("outputs", "scores"), ("shapes", [1]), ("limits", {})]:
        with pytest.raises(TypeError, match=f"^{name} must be"):
            weebill.Model(models.FASHION, **{name: value})
    with pytest.raises(TypeError, match="PathLike"):
        weebill.Model(None)
    with pytest.raises(ValueError, match="null"):
        weebill.Model(f"{models.FASHION}\0more")
    for options in ({"threads": 0}, {"timeout": -1}, {"timeout": float("nan")}):
        with pytest.raises(weebill.InvalidArgumentError):
            weebill.Model(models.FASHION).executor(**options)
