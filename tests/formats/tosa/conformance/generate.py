"""Makes Arm's TOSA conformance cases, with the reference model's results.

It runs under the Python that has tosa-tools, which pins other versions of NumPy
and flatbuffers than our tests do. Arm's conformance generator decides what the
cases are. It starts one process for each batch of cases, and here those are
forked instead, which saves most of the time.

A case lands in CACHE/OPERATOR/BATCH/CASE. A batch is moved there only when it
is whole, so an interrupted run goes on where it stopped.
"""

import argparse
import contextlib
import json
import math
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from tosa_tools.conformance import tosa_verif_conformance_generator as arm_generator
from tosa_tools.generator import tosa_verif_build_tests as arm_builder
from tosa_tools.generator.tosa_test_select import TosaTestSelectList

VERSION = "1.0.2"
PROFILES = ["tosa-pro-int", "tosa-pro-fp"]
EXTENSIONS = [
    "tosa-ext-controlflow",
    "tosa-ext-doubleround",
    "tosa-ext-fft",
    "tosa-ext-int16",
    "tosa-ext-variable",
]
REFERENCE_MODEL = Path(arm_generator.__file__).parents[1] / "bin/tosa_reference_model"

# What a sample takes from each of its batches.
SAMPLE_CASES = 4
SAMPLE_MAX_ELEMENTS = 100_000


@dataclass(frozen=True)
class Batch:
    operator: str
    group: str  # Such as "tosa-pro-int".
    name: str
    arguments: list[str]  # For Arm's builder.

    @property
    def negative(self) -> bool:
        return "negative" in self.arguments


def list_batches(cache: Path, operators: list[str]) -> list[Batch]:
    """The batches that Arm's generator would build, the integer ones first."""
    batches: list[Batch] = []
    counts: dict[tuple[str, str], int] = {}

    def record(_folder: Path, command: list[str]) -> tuple[list[str], int, str, str]:
        operator, _, group = Path(command[command.index("-o") + 1]).parts[-3:]
        counts[operator, group] = counts.get((operator, group), 0) + 1
        name = f"{group}-{counts[operator, group]}"
        batches.append(Batch(operator, group, name, command[1:]))
        return command, 0, "", ""

    argv = ["generator", "--tosa-version", VERSION, "--jobs", "1"]
    argv += ["--profile", *PROFILES, "--extension", *EXTENSIONS]
    argv += ["--build-directory", str(cache / ".partial"), "--operators", *operators]
    arm_generator.logging.disable(arm_generator.logging.WARNING)
    with (
        mock.patch.object(sys, "argv", argv),
        mock.patch.object(arm_generator, "_run_sh_command_mp", record),
        mock.patch.object(arm_generator, "convert_tests"),
        contextlib.redirect_stdout(None),
    ):
        if arm_generator.main() != 0:
            sys.exit("Arm's conformance generator failed")
    return sorted(batches, key=lambda b: ("int" not in b.group, b.operator, b.name))


def sample_batches(batches: list[Batch], seed: int) -> list[Batch]:
    """For each operator and group a positive batch, and one negative batch."""
    shuffled = random.Random(seed).sample(batches, len(batches))
    chosen = {(b.operator, b.negative or b.group): b for b in shuffled}
    return list(chosen.values())


def sampled_select(seed: int) -> Any:
    """Arm's choice of a batch's cases, cut down to a few small ones."""
    select = TosaTestSelectList.select

    def select_few(*arguments: Any, **options: Any) -> list[Any]:
        small = [
            case
            for case in select(*arguments, **options)
            if all(math.prod(s) <= SAMPLE_MAX_ELEMENTS for s in case.testArgs.shapeList)
        ]
        return random.Random(seed).sample(small, min(len(small), SAMPLE_CASES))

    return select_few


def run_reference_model(case: Path) -> None:
    description = case / "desc.json"
    if json.loads(description.read_text())["expected_failure"]:
        return
    # With no PATH it cannot spend seconds in gdb on a backtrace.
    subprocess.run(
        [REFERENCE_MODEL, "--test_desc", description, "--precise_mode=1"],
        env={"PATH": "", "OMP_NUM_THREADS": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        check=True,
    )


def build(job: tuple[Batch, Path, int | None]) -> str:
    batch, cache, seed = job
    partial = cache / ".partial" / f"{batch.operator}-{batch.name}"
    if seed is not None:
        TosaTestSelectList.select = sampled_select(seed)
    start = time.process_time()
    with contextlib.redirect_stdout(None):
        if arm_builder.main([*batch.arguments, "-o", str(partial / "built")]) != 0:
            raise RuntimeError(f"Arm's builder failed on {batch}")
    (partial / "cases").mkdir(parents=True)
    cases = list(partial.glob("built/*/*"))
    for case in cases:
        run_reference_model(case)
        case.rename(partial / "cases" / case.name)
    (cache / batch.operator).mkdir(exist_ok=True)
    (partial / "cases").rename(cache / batch.operator / batch.name)
    shutil.rmtree(partial)
    return (
        f"{batch.operator} {batch.name}: {len(cases)} cases, "
        f"{time.process_time() - start:.1f} s to make, "
        f"{os.times().children_user:.1f} s in the reference model"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("operators", nargs="*")
    parser.add_argument("--sample", type=int, metavar="SEED")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    cache = options.cache.resolve()
    batches = list_batches(cache, options.operators)
    if options.sample is not None:
        batches = sample_batches(batches, options.sample)
    jobs = [
        (batch, cache, options.sample)
        for batch in batches
        if not (cache / batch.operator / batch.name).exists()
    ]
    context = multiprocessing.get_context("fork")
    with context.Pool(options.jobs, maxtasksperchild=1) as pool:
        for done, line in enumerate(pool.imap_unordered(build, jobs), 1):
            print(f"[{done}/{len(jobs)}] {line}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
