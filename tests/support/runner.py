"""Calls the `weebill` program."""

import functools
import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from support import seeds
from support.litert import Array, Arrays, ModelSource

ROOT = Path(__file__).resolve().parents[2]
ZOO = Path(os.environ.get("WEEBILL_ZOO", ROOT.parent / "shared" / "zoo"))
# It may be a whole command, such as an emulator and a path.
COMMAND = shlex.split(os.environ.get("WEEBILL_RUNNER", "")) or [str(ROOT / "build/release/weebill")]


class RunnerError(Exception):
    """The program refused a model or an input, with exit status 1."""


def call(*arguments: object, under: Sequence[str] = ()) -> subprocess.CompletedProcess[str]:
    seeds.keep(arguments)
    command = [*under, *COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=600)


def call_capped(*arguments: object) -> subprocess.CompletedProcess[str]:
    """With 4 GiB of address space. A call that would not end is killed, after ample CPU time."""
    return call(*arguments, under=["prlimit", f"--as={1 << 32}", "--cpu=10", "--core=0"])


def output_of(*arguments: object) -> str:
    """Standard output. A crash or a sanitizer's report is never taken for a refusal."""
    result = call(*arguments)
    sanitizer = "Sanitizer" in result.stderr or "runtime error:" in result.stderr
    if result.returncode not in (0, 1) or sanitizer:
        raise AssertionError(f"exit status {result.returncode}: {result.stderr}")
    assert "the model is not cached" not in result.stderr, result.stderr
    if result.returncode == 1:
        raise RunnerError(result.stderr)
    return result.stdout


def json_of(*arguments: object) -> Any:
    return json.loads(output_of(*arguments, "--json"))


@functools.cache
def isas() -> tuple[str, ...]:
    """The instruction sets that this CPU runs, from "reference" to the richest."""
    return tuple(output_of("--list-isas").split())


@contextmanager
def _workspace(model: ModelSource) -> Iterator[tuple[Path, Path]]:
    """The model as a file, and an empty folder."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if isinstance(model, Path):
            yield model, folder
        else:
            (folder / "model").write_bytes(bytes(model))  # Its content tells its format.
            yield folder / "model", folder


@contextmanager
def converted(model: ModelSource, *flags: str) -> Iterator[Path]:
    """The model as a .wbm file."""
    with _workspace(model) as (path, folder):
        output_of("convert", path, folder / "model.wbm", *flags)
        yield folder / "model.wbm"


@contextmanager
def through_wbm() -> Iterator[list[str]]:
    """Flags that make one call write the model as a .wbm, and run that. A cache does so."""
    with tempfile.TemporaryDirectory() as folder:
        yield ["--cache-dir", folder]
        assert list(Path(folder).glob("*.wbm")), "the model was not converted"
        seeds.keep(Path(folder).glob("*.wbm"))


def run(
    model: ModelSource,
    inputs: Arrays,
    *,
    isa: str | None = None,
    threads: int = 1,
    entry: str | None = None,
    flags: Sequence[str] = (),
) -> list[Array]:
    """One run, with inputs and outputs in model order."""
    with _workspace(model) as (path, folder):
        arguments = ["run", path, "--output-dir", folder, "--threads", threads, *flags]
        arguments += ["--isa", isa] if isa else []
        arguments += ["--entry-point", entry] if entry else []
        for i, array in enumerate(inputs):
            np.save(folder / f"input_{i}.npy", np.array(array, order="C"))
            arguments += ["--input", folder / f"input_{i}.npy"]
        output_of(*arguments)
        count = len(list(folder.glob("output_*.npy")))
        return [np.load(folder / f"output_{i}.npy") for i in range(count)]


def stream(
    model: ModelSource, runs: Sequence[Arrays], *, flags: Sequence[str] = (), **options: Any
) -> list[list[Array]]:
    """Several runs of one shape through one executor. Takes the options of `run`."""
    stacked = [np.stack(arrays) for arrays in zip(*runs, strict=True)]
    outputs = run(model, stacked, flags=["--stream", *flags], **options)
    return [[np.asarray(output[i]) for output in outputs] for i in range(len(runs))]


def nodes(model: ModelSource) -> Any:
    """Those that run, for a model with one entry point."""
    (entry,) = inspect(model)["entry_points"]
    return entry["nodes"]


def inspect(model: ModelSource, *flags: str) -> Any:
    """What `weebill inspect --json` prints."""
    with _workspace(model) as (path, _):
        return json_of("inspect", path, *flags)
