"""The memory that real models take."""

import pytest
from support import runner
from support.tflite_builder import unpack


def test_each_arena_is_within_five_percent_of_the_live_bytes(zoo):
    plans = {
        (path.stem, entry["name"]): entry["memory_plan"]
        for path in sorted(zoo.glob("*.tflite"))
        for entry in runner.inspect(path)["entry_points"]
    }
    assert len(plans) > 40
    ratios = {key: plan["arena_bytes"] / max(plan["live_bytes"], 1) for key, plan in plans.items()}
    assert {key: ratio for key, ratio in ratios.items() if ratio > 1.05} == {}


def test_mobilenet_v2_keeps_its_large_images_in_bands(zoo):
    report = runner.inspect(zoo / "mobilenet_v2_224_f32.tflite")
    assert report["entry_points"][0]["memory_plan"]["arena_bytes"] <= 1.5 * 2**20


@pytest.mark.parametrize("name", ["mobilenet_v2_224_int8", "mobilenet_v2_224_uint8"])
def test_packed_weights_stay_near_their_size_in_the_file(zoo, name):
    path = zoo / f"{name}.tflite"
    file = unpack(path.read_bytes())
    used = {tensor.buffer for tensor in file.subgraphs[0].tensors}
    stored = sum(len(file.buffers[i].data) for i in used if file.buffers[i].data is not None)
    for isa in runner.isas()[1:]:
        assert runner.inspect(path, "--isa", isa)["weight_bytes"] <= 1.15 * stored
