"""How well real models' arenas are planned."""

from support import runner


def test_each_arena_is_within_five_percent_of_the_live_bytes(zoo):
    plans = {
        (path.stem, entry["name"]): entry["memory_plan"]
        for path in sorted(zoo.glob("*.tflite"))
        for entry in runner.inspect(path)["entry_points"]
    }
    assert len(plans) > 40
    ratios = {key: plan["arena_bytes"] / max(plan["live_bytes"], 1) for key, plan in plans.items()}
    assert {key: ratio for key, ratio in ratios.items() if ratio > 1.05} == {}


def test_mobilenet_v2_shares_its_activations(zoo):
    report = runner.inspect(zoo / "mobilenet_v2_224_f32.tflite")
    plan = report["entry_points"][0]["memory_plan"]
    assert plan["arena_bytes"] <= 1.05 * 5.74 * 2**20
    assert plan["unshared_bytes"] > 4 * plan["arena_bytes"]
