"""Runs Arm's TOSA conformance cases through the weebill program.

Integers must be exact, floats must pass tosa_verify, and each negative case must be refused at
load, for the reason that it was made for. WEEBILL_RUNNER names the program.
"""

import argparse
import os
import re
import shlex
import sys
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from check import Case, Failure, Program
from generate import generate

BUILD = Path(__file__).resolve().parents[4] / "build"
COLUMNS = ["results", "refusals", "converted", "failed"]
# The reference model takes seconds for each of these, and half an hour for all.
SLOW = r"^(conv2d_.*_1x1080x720x1|fft2d_1x(256x64|4x4096)|rfft2d_1x(16x512|8192x2))_"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/tosa-conformance", description=__doc__)
    parser.add_argument("operators", nargs="*", help="such as conv2d; by default all")
    parser.add_argument("--sample", type=int, metavar="SEED", help="a few small cases of each")
    parser.add_argument("--match", default="", metavar="REGEX", help="only cases with such a name")
    parser.add_argument("--skip-slow", action="store_true", help="leaves out the 120 slowest cases")
    parser.add_argument("--cache", type=Path, default=BUILD / "tosa-cases", help="for the cases")
    parser.add_argument("--isa", help="caps the instruction set")
    parser.add_argument(
        "--convert-every", type=int, default=1, metavar="N", help="checks a .wbm for one case in N"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def list_cases(options: argparse.Namespace) -> list[Case]:
    cache = options.cache.resolve()
    if options.sample is not None:
        cache /= f"sample-{options.sample}"
    batches = generate(cache, options.operators, options.sample, options.jobs)
    # Arm's suite has one case for each name, though several batches may make it.
    cases = {
        folder.name: Case(batch.parent.name, folder)
        for batch in batches
        for folder in sorted(batch.iterdir())
        if re.search(options.match, folder.name)
        and not (options.skip_slow and re.search(SLOW, folder.name))
    }
    return list(cases.values())


def print_counts(counts: dict[str, Counter[str]]) -> None:
    print(f"{'operator':24}", *(f"{column:>9}" for column in COLUMNS))
    for name, row in [*sorted(counts.items()), ("all", sum(counts.values(), Counter()))]:
        print(f"{name:24}", *(f"{row[column]:9}" for column in COLUMNS))


def main() -> int:
    options = parse_arguments()
    command = shlex.split(os.environ.get("WEEBILL_RUNNER", "")) or [str(BUILD / "release/weebill")]
    program = Program(command, ["--isa", options.isa] if options.isa else [])
    cases = list_cases(options)
    if not cases:
        sys.exit("no case matches")

    def outcomes(case: Case) -> list[str]:
        convert = zlib.crc32(case.folder.name.encode()) % options.convert_every == 0
        try:
            program.check(case, convert)
        except Failure as failure:
            print(f"FAILED {case.folder}: {failure}", file=sys.stderr, flush=True)
            return ["failed"]
        if case.negative:
            return ["refusals"]
        return ["results", "converted"] if convert else ["results"]

    counts: dict[str, Counter[str]] = {case.operator: Counter() for case in cases}
    with ThreadPoolExecutor(options.jobs) as pool:
        for case, columns in zip(cases, pool.map(outcomes, cases), strict=True):
            counts[case.operator].update(columns)
    print_counts(counts)
    return 1 if any(row["failed"] for row in counts.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
