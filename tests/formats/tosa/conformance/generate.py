"""Makes Arm's TOSA conformance cases.

Arm's generator decides what the cases are. It starts a process for each batch of
them, and here those are forked instead, which saves most of the time.

A case lands in CACHE/OPERATOR/BATCH/CASE. A batch is moved there only when it
is whole, so an interrupted run goes on where it stopped.
"""

import contextlib
import logging
import math
import multiprocessing
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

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

# What a sample takes from each of its batches.
SAMPLE_CASES = 4
SAMPLE_MAX_ELEMENTS = 100_000
# The reference model's Fourier transforms take quadratic time.
SAMPLE_MAX_FFT_ELEMENTS = 1024


@dataclass(frozen=True)
class Batch:
    operator: str
    group: str  # Such as "tosa-pro-int".
    name: str
    arguments: list[str]  # For Arm's builder.

    @property
    def negative(self) -> bool:
        return "negative" in self.arguments

    def folder(self, cache: Path) -> Path:
        return cache / self.operator / self.name


def list_batches(operators: list[str]) -> list[Batch]:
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
    argv += ["--operators", *operators]
    logging.disable(logging.WARNING)
    with (
        tempfile.TemporaryDirectory() as unused,
        mock.patch.object(sys, "argv", [*argv, "--build-directory", unused]),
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


def sampled_select(seed: int, operator: str) -> Any:
    """Arm's choice of a batch's cases, cut down to a few small ones."""
    select = TosaTestSelectList.select
    most = SAMPLE_MAX_FFT_ELEMENTS if "fft" in operator else SAMPLE_MAX_ELEMENTS

    def select_few(*arguments: Any, **options: Any) -> list[Any]:
        small = [
            case
            for case in select(*arguments, **options)
            if all(math.prod(s) <= most for s in case.testArgs.shapeList)
        ]
        return random.Random(seed).sample(small, min(len(small), SAMPLE_CASES))

    return select_few


def build(job: tuple[Batch, Path, int | None]) -> str:
    batch, cache, seed = job
    if seed is not None:
        TosaTestSelectList.select = sampled_select(seed, batch.operator)
    folder = batch.folder(cache)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as name, contextlib.redirect_stdout(None):
        built, whole = Path(name, "built"), Path(name, "whole")
        if arm_builder.main([*batch.arguments, "-o", str(built)]) != 0:
            raise RuntimeError(f"Arm's builder failed on {batch}")
        whole.mkdir()
        cases = list(built.glob("*/*"))
        for case in cases:
            case.rename(whole / case.name)
        if not folder.exists():  # Another run may have made it meanwhile.
            whole.rename(folder)
    return f"{batch.operator} {batch.name}: {len(cases)} cases"


def generate(cache: Path, operators: list[str], seed: int | None, jobs: int) -> list[Path]:
    """Makes what the cache lacks, and returns the folder of each batch. A seed makes a sample."""
    batches = list_batches(operators)
    if seed is not None:
        batches = sample_batches(batches, seed)
    missing = [(batch, cache, seed) for batch in batches if not batch.folder(cache).exists()]
    with multiprocessing.get_context("fork").Pool(jobs, maxtasksperchild=1) as pool:
        for done, line in enumerate(pool.imap_unordered(build, missing), 1):
            if seed is None:
                print(f"[{done}/{len(missing)}] made {line}", file=sys.stderr, flush=True)
    return [batch.folder(cache) for batch in batches]
