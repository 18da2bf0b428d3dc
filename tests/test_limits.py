"""A small file cannot take the machine. benchmarks/scaling.py measures how soon it is stopped."""

import re

import numpy as np
import pytest
from support import runner
from support.check import check_refused
from support.greedy_models import TOO_LARGE, TOO_SLOW, tflite_ifs

ONE_RUN = ("--runs", 1, "--warmup", 0)


def assert_refused(result, pattern):
    assert result.returncode == 1, result.stderr
    assert re.search(pattern, result.stderr), result.stderr


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Messages then hold no path that a pattern could match."""
    monkeypatch.chdir(tmp_path)

    def write(model):
        (tmp_path / "model").write_bytes(bytes(model))
        return "model"

    return write


@pytest.mark.parametrize("name", TOO_LARGE)
def test_too_large_is_refused_by_a_limit_in_its_own_format_and_in_ours(name, save):
    path = save(TOO_LARGE[name]())
    results = [runner.call_capped("bench", path, *ONE_RUN)]
    results.append(runner.call_capped("convert", path, "model.wbm"))
    if results[-1].returncode == 0:
        results[-1] = runner.call_capped("bench", "model.wbm", *ONE_RUN)
    for result in results:
        assert_refused(result, "limit|nested|too |level 8K allows")
        assert "out of memory" not in result.stderr


def test_the_deepest_nesting_runs_on_a_small_stack(save):
    """That of an iOS app's other threads."""
    path = save(tflite_ifs(32)())
    np.save("flag.npy", True)
    flag = ("--input", "flag.npy")
    for call in (("run", path, *flag), ("convert", path, "a.wbm"), ("run", "a.wbm", *flag)):
        result = runner.call(*call, under=["prlimit", f"--stack={512 << 10}"])
        assert result.returncode == 0, result.stderr
    check_refused(tflite_ifs(33)(), "nested.* 32")


@pytest.mark.parametrize(
    "flags", [(), ("--threads", 2, "--cache-dir", "."), ("--isa", "reference")], ids=str
)
@pytest.mark.parametrize("name", TOO_SLOW)
def test_too_slow_ends_at_the_timeout(name, flags, save):
    """With a cache, it runs as a .wbm."""
    path = save(TOO_SLOW[name]())
    for seconds in (0.02, 0.1, 0.5, 2, 8):
        result = runner.call_capped("bench", path, "--timeout", seconds, *flags)
        assert_refused(result, "timed out")
        # It must get past the nodes that make its large operands.
        if not re.search(r"\((Broadcast|Tile|Transpose)\)", result.stderr):
            return
    pytest.fail(result.stderr)


def test_every_command_keeps_the_timeout(save):
    path = save(TOO_SLOW["loop"]())
    for command in (("run", "--value", "x=1"), ("verify",), ("compare", path)):
        result = runner.call_capped(command[0], path, *command[1:], "--timeout", 0.02)
        assert_refused(result, "timed out")
    assert runner.call_capped("inspect", path).returncode == 0
