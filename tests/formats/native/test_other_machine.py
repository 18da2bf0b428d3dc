"""Another architecture writes the same bytes, and runs ours. `scripts/test arm` calls this."""

import os
import shlex

import pytest
from support import runner
from support.compare import MODEL_TOLERANCE, assert_close, assert_equal
from support.wbm_samples import SAMPLES

# A command, in which "CPU" stands for each of the emulator's below.
OTHER = os.environ.get("WEEBILL_OTHER_RUNNER", "")
CPUS = ["cortex-a53", "cortex-a76", "max"]


@pytest.mark.skipif(not OTHER, reason="no other architecture: set WEEBILL_OTHER_RUNNER")
@pytest.mark.parametrize("name", SAMPLES)
def test_same_bytes_and_outputs(name, monkeypatch):
    sample = SAMPLES[name]
    runs = sample.runs()
    with runner.converted(sample.make(), *sample.flags) as file:
        expected = runner.stream(file, runs)
        for cpu in CPUS:
            command = [cpu if word == "CPU" else word for word in shlex.split(OTHER)]
            monkeypatch.setattr(runner, "COMMAND", command)
            with runner.converted(sample.make(), *sample.flags) as theirs:
                assert theirs.read_bytes() == file.read_bytes()
            for outputs, wanted in zip(runner.stream(file, runs), expected, strict=True):
                for a, b in zip(outputs, wanted, strict=True):
                    if b.dtype.kind == "f":
                        assert_close(a, b, MODEL_TOLERANCE)
                    else:
                        assert_equal(a, b)
