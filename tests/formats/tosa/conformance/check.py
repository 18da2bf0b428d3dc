"""Holds the weebill program to one conformance case."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tosa_tools
from reasons import gives_the_reason

TOOLS = Path(next(iter(tosa_tools.__path__))) / "bin"


class Failure(Exception):
    """The program does not conform."""


@dataclass(frozen=True)
class Case:
    operator: str
    folder: Path

    @property
    def negative(self) -> bool:
        return "_ERRORIF_" in self.folder.name

    @property
    def model(self) -> Path:
        return self.folder / "test.tosa"

    @property
    def description(self) -> Path:
        return self.folder / "desc.json"


def call(*command: object, **options: Any) -> subprocess.CompletedProcess[str]:
    arguments = [str(part) for part in command]
    return subprocess.run(arguments, capture_output=True, text=True, errors="replace", **options)


def output_of(*command: object, **options: Any) -> str:
    result = call(*command, **options)
    if result.returncode != 0:
        raise Failure(f"exit status {result.returncode}: {result.stderr}{result.stdout}".strip())
    return result.stdout


def make_reference(case: Case, results: list[str]) -> None:
    """The reference model's results stay beside the case. Floats are worked out in float64."""
    if all((case.folder / name).exists() for name in results):
        return
    with tempfile.TemporaryDirectory(dir=case.folder) as folder:
        # With no PATH it cannot spend seconds in gdb on a backtrace.
        output_of(
            *(TOOLS / "tosa_reference_model", "--test_desc", case.description),
            *("--precise_mode=1", "--output_dir", folder),
            env={"PATH": "", "OMP_NUM_THREADS": "1"},
        )
        # The error bounds come first, so that a result is never without them.
        for file in sorted(Path(folder).iterdir(), key=lambda file: file.name in results):
            file.rename(case.folder / file.name)


def check_output(case: Case, description: Any, index: int, ours: Path) -> None:
    reference = case.folder / description["ofm_file"][index]
    got, expected = np.load(ours, mmap_mode="r"), np.load(reference, mmap_mode="r")
    if got.shape != expected.shape:
        raise Failure(f"output {index} has the shape {got.shape}, not {expected.shape}")
    if expected.dtype.kind != "f":
        if got.dtype != expected.dtype or not np.array_equal(got, expected):
            raise Failure(f"output {index}: {np.sum(got != expected)} of {got.size} differ")
        return
    bounds = reference.with_name(f"bounds_{reference.name}")
    needs_bounds = description["test_requirements"]["bounds_file_required"]
    output_of(
        *(TOOLS / "tosa_verify", "--test_desc", case.description),
        *("--ofm_name", description["ofm_name"][index]),
        *("--imp_result_file", ours, "--ref_result_file", reference),
        *(("--bnd_result_file", bounds) if needs_bounds else ()),
    )


def check_requirements(description: Any, ours: list[str]) -> None:
    needed = description["test_requirements"]
    profiles = [name.removeprefix("tosa-").upper() for name in needed["profiles_supported"]]
    extensions = [n.removeprefix("tosa-").upper() for n in needed.get("extensions_required", [])]
    # A case of control flow does not name what its blocks need.
    if "EXT-CONTROLFLOW" in extensions and "EXT-CONTROLFLOW" in ours:
        return
    if ours != [" or ".join(sorted(profiles, reverse=True)), *sorted(extensions)]:
        raise Failure(f"inspect says that it needs {ours}, not {profiles} and {extensions}")


@dataclass(frozen=True)
class Program:
    command: list[str]
    run_flags: list[str]

    def run(self, case: Case, description: Any, model: Path, folder: Path) -> list[Path]:
        inputs = zip(description["ifm_name"], description["ifm_file"], strict=True)
        flags = [f"--input={name}={case.folder / file}" for name, file in inputs]
        output_of(*self.command, "run", model, "--output-dir", folder, *flags, *self.run_flags)
        return [folder / f"output_{i}.npy" for i in range(len(description["ofm_name"]))]

    def check_refused(self, case: Case) -> None:
        result = call(*self.command, "inspect", case.model)
        if result.returncode != 1:
            raise Failure(f"exit status {result.returncode}, where it must be refused at load")
        error = result.stderr.replace(str(case.model), "")
        if not gives_the_reason(case.folder.name, error):
            raise Failure(f"refused for another reason: {error.strip()}")

    def check(self, case: Case, convert: bool) -> None:
        """With `convert`, the .wbm must give the same bytes, and say what the graph needs."""
        if case.negative:
            return self.check_refused(case)
        description = json.loads(case.description.read_text())
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            outputs = self.run(case, description, case.model, folder / "tosa")
            make_reference(case, description["ofm_file"])
            for index, output in enumerate(outputs):
                check_output(case, description, index, output)
            if not convert:
                return
            wbm = folder / "model.wbm"
            output_of(*self.command, "convert", case.model, wbm)
            again = self.run(case, description, wbm, folder / "wbm")
            if [file.read_bytes() for file in again] != [file.read_bytes() for file in outputs]:
                raise Failure("the .wbm gives other results")
            report = json.loads(output_of(*self.command, "inspect", wbm, "--json"))
            check_requirements(description, report["requirements"])
