"""The buffer policy's process-wide defaults."""

import pytest
from support import runner

MODEL = runner.ROOT / "models/fashion_f32.tflite"


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("WEEBILL_GROWTH_FACTOR", "4", ["0.5", "4.1", "nan", "1,5"]),
        ("WEEBILL_SHRINK_THRESHOLD", "0", ["-0.1", "2", "half"]),
        ("WEEBILL_SHRINK_AFTER", "1", ["0", "1.5", "99999999999"]),
    ],
)
def test_a_value_out_of_range_is_an_error_that_names_the_variable(monkeypatch, name, good, bad):
    monkeypatch.setenv(name, good)
    assert "p50" in runner.output_of("bench", MODEL, "--runs", 1, "--json")
    for value in bad:
        monkeypatch.setenv(name, value)
        result = runner.call("bench", MODEL, "--runs", 1)
        assert result.returncode == 2
        assert name in result.stderr
