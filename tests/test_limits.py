"""A small file cannot take the machine. benchmarks/scaling.py measures how soon it is stopped."""

import pytest
from support import runner
from support.greedy_models import TOO_LARGE, TOO_SLOW

ONE_RUN = ("--runs", 1, "--warmup", 0)
TIMEOUT = ("--timeout", 0.02)


def assert_refused(result, pattern):
    assert result.returncode == 1, result.stderr
    assert pattern in result.stderr


def save(folder, model):
    (folder / "model").write_bytes(bytes(model))
    return folder / "model"


@pytest.mark.parametrize("name", TOO_LARGE)
def test_too_large_is_refused_by_a_limit_in_its_own_format_and_in_ours(name, tmp_path):
    paths = [save(tmp_path, TOO_LARGE[name]()), tmp_path / "model.wbm"]
    results = [runner.call_capped("bench", paths[0], *ONE_RUN)]
    results.append(runner.call_capped("convert", *paths))
    if results[-1].returncode == 0:
        results[-1] = runner.call_capped("bench", paths[1], *ONE_RUN)
    for result in results:
        assert result.returncode == 1, result.stderr
        assert any(word in result.stderr for word in ("limit", "nested", "too ")), result.stderr
        assert "out of memory" not in result.stderr


@pytest.mark.parametrize("flags", [(), ("--threads", 2), ("--isa", "reference")], ids=str)
@pytest.mark.parametrize("name", TOO_SLOW)
def test_too_slow_ends_at_the_timeout(name, flags, tmp_path):
    path = save(tmp_path, TOO_SLOW[name]())
    assert_refused(runner.call_capped("bench", path, *TIMEOUT, *flags), "timed out")


@pytest.mark.parametrize("name", ["loop", "product"])
def test_every_command_keeps_the_timeout(name, tmp_path):
    path = save(tmp_path, TOO_SLOW[name]())
    for command in (("run", "--value", "input_0=1"), ("verify",), ("compare", path)):
        result = runner.call_capped(command[0], path, *command[1:], *TIMEOUT)
        assert_refused(result, "timed out")
    assert runner.call_capped("inspect", path).returncode == 0
