"""Runs Arm's reference model for TOSA, which is installed on first use."""

import functools
import platform
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

from support import runner
from support.litert import Array, Arrays, ModelSource


@functools.cache
def _program() -> Path:
    if platform.machine() != "x86_64":
        pytest.skip("the TOSA reference model is released for x86-64 only")
    venv = subprocess.check_output([runner.ROOT / "scripts/install-tosa-tools"], text=True)
    return next(Path(venv.strip()).glob("lib/*/site-packages/tosa_tools/bin/tosa_reference_model"))


def run_reference(model: ModelSource, inputs: Arrays) -> list[Array]:
    """One run, with inputs and outputs in model order."""
    report = runner.inspect(model)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        content = model.read_bytes() if isinstance(model, Path) else bytes(model)
        (folder / "model.tosa").write_bytes(content)
        for i, array in enumerate(inputs):
            np.save(folder / f"ifm{i}.npy", np.array(array, order="C"))
        command = [str(_program()), "--tosa_file=model.tosa"]
        for flag, ends in (("ifm", report["inputs"]), ("ofm", report["outputs"])):
            command.append(f"--{flag}_name=" + ",".join(end["name"] for end in ends))
            command.append(f"--{flag}_file=" + ",".join(f"{flag}{i}.npy" for i in range(len(ends))))
        # With no PATH it cannot spend seconds in gdb on a backtrace.
        environment = {"PATH": "", "OMP_NUM_THREADS": "1"}
        result = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return [np.load(folder / f"ofm{i}.npy") for i in range(len(report["outputs"]))]
