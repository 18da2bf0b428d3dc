#!/usr/bin/env python3
"""Models the NEON microkernels' inner loops on Arm cores, with llvm-mca.

The figures are modelled, never measured: they assume that every load hits the first cache, and
leave out the work before and after the loop. The peak is the model's own rate for the loop's
multiplying instruction, with nothing else in the way.

Needs Debian's g++-aarch64-linux-gnu and llvm-19. Exits with 1 if a loop misses its goal.
"""

import argparse
import functools
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CORES = ("cortex-a55", "neoverse-n1", "neoverse-v2")
# A goal holds on the out-of-order cores.
GOAL_CORES = ("neoverse-n1", "neoverse-v2")
# As in ops/CMakeLists.txt, by the end of a file's name.
ISA_FLAGS = {
    "neon": [],
    "neondot": ["-march=armv8.2-a+dotprod"],
    "neoni8mm": ["-march=armv8.2-a+dotprod+i8mm"],
}


@dataclass(frozen=True)
class Loop:
    name: str
    source: str  # Under ops/kernels/.
    function: str  # A pattern in the demangled name, from which namespaces are removed.
    instruction: str  # A pattern for the mnemonics that multiply.
    goal: int = 0  # In percent of the peak.
    lacking: tuple[str, ...] = ()  # Cores without the instruction.


FLOAT = "product/float_neon.cc"
INT8 = "int8/neon/int8_neon.cc"
DOT = "int8/neon/int8_neondot.cc"
I8MM = "int8/neon/int8_neoni8mm.cc"
WITHOUT_I8MM = ("cortex-a55", "neoverse-n1")
LOOPS = [
    Loop("float gemm 5x16", FLOAT, "MultiplyBlock<Neon, 5, 4>", "fmla", goal=90),
    Loop("float gemm 4x16", FLOAT, "MultiplyBlock<Neon, 4, 4>", "fmla", goal=90),
    Loop("float gemm 6x12", FLOAT, "MultiplyBlock<Neon, 6, 3>", "fmla", goal=90),
    Loop("float gemm 8x8", FLOAT, "MultiplyBlock<Neon, 8, 2>", "fmla", goal=90),
    Loop("float gemm 8x4", FLOAT, "MultiplyBlock<Neon, 8, 1>", "fmla"),
    Loop("float depthwise 3x3", FLOAT, "Strip.*SlidingTile<NeonPair, 3, 1, 8>", "fmla"),
    Loop("float depthwise 3x3/2", FLOAT, "Strip.*SlidingTile<NeonPair, 3, 2, 8>", "fmla"),
    Loop("float depthwise 5x5", FLOAT, "Strip.*SlidingTile<NeonPair, 5, 1, 8>", "fmla"),
    Loop("float depthwise 5x5/2", FLOAT, "Strip.*SlidingTile<NeonPair, 5, 2, 8>", "fmla"),
    Loop("int8 gemm 4x16", INT8, "MultiplyRows<NeonGemm<false>, 4, 4>", "smull"),
    Loop("int8 gemm 4x16 pairs", INT8, "MultiplyRows<NeonGemm<true>, 4, 4>", "smull|smlal"),
    Loop("int8 gemm 4x16 dot", DOT, "MultiplyRows<DotGemm, 4, 4>", "sdot", goal=85),
    Loop("int8 gemm 4x8 dot", DOT, "MultiplyRows<DotGemm, 4, 2>", "sdot", goal=85),
    Loop("int8 gemm 6x16 i8mm", I8MM, "MultiplyRows<I8mmGemm, 6, 4>", "smmla", 85, WITHOUT_I8MM),
    Loop("int8 gemm 6x8 i8mm", I8MM, "MultiplyRows<I8mmGemm, 6, 2>", "smmla", 85, WITHOUT_I8MM),
    Loop("int8 depthwise", INT8, "SumBlocks", "smlal2?"),
    Loop("int8 depthwise dot", DOT, "SumBlocks", "sdot"),
    Loop("int4 gemm 4x16 dot", DOT, "MultiplyInt4Rows<DotInt4, 4>", "sdot"),
]


def output_of(command: list[str], text: str | None = None) -> str:
    return subprocess.run(
        command, input=text, stdout=subprocess.PIPE, text=True, check=True, cwd=ROOT
    ).stdout


@functools.cache
def functions_of(compiler: str, source: str) -> dict[str, list[str]]:
    """Each function's labels and instructions, by its name."""
    flags = ["-std=c++20", "-O2", "-DNDEBUG", "-ffp-contract=off", "-I.", "-S", "-o-"]
    flags += ISA_FLAGS[Path(source).stem.rsplit("_", 1)[1]]
    assembly = output_of([*shlex.split(compiler), *flags, f"ops/kernels/{source}"])
    bodies: dict[str, list[str]] = {}
    body: list[str] = []
    for line in assembly.splitlines():
        line = line.split("//")[0].strip()
        if re.fullmatch(r"_Z[\w.]+:", line):
            body = bodies[line[:-1]] = []
        elif re.match(r"[a-z]|\.L\w+:", line):
            body.append(line)
    names = output_of(["c++filt"], "\n".join(bodies))
    names = re.sub(r"(\w+|\(anonymous namespace\))::", "", names)
    return dict(zip(names.splitlines(), bodies.values(), strict=True))


def loops_in(body: list[str]) -> Iterator[list[str]]:
    """The stretch of code under each backward branch."""
    labels: dict[str, int] = {}
    for index, line in enumerate(body):
        if line.endswith(":"):
            labels[line[:-1]] = index
        elif (target := line.split()[-1]) in labels:
            yield body[labels[target] : index + 1]


def multiplies(loop: Loop, code: list[str]) -> list[str]:
    return [line for line in code if re.fullmatch(loop.instruction, line.split()[0])]


def inner_loop(loop: Loop, compiler: str) -> list[str]:
    """The loop with the most multiplications, among those that hold no other such loop."""
    candidates = [
        code
        for name, body in functions_of(compiler, loop.source).items()
        if re.search(loop.function, name)
        for code in loops_in(body)
        if multiplies(loop, code)
    ]
    innermost = [
        code
        for code in candidates
        if not any(multiplies(loop, inner) for inner in loops_in(code[:-1]) if inner[0] != code[0])
    ]
    if not innermost:
        sys.exit(f"{loop.source} has no loop of {loop.instruction} in {loop.function}")
    best = max(innermost, key=lambda code: (len(multiplies(loop, code)), -len(code)))
    return [line for line in best if not line.endswith(":")]


def cycles(code: list[str], core: str) -> float:
    """Per iteration."""
    iterations = 200
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={iterations}"]
    if core == "neoverse-n1":
        command.append("-dispatch=4")  # What the core decodes. LLVM's model allows 8.
    report = output_of([*command, "-all-views=false", "-summary-view"], "\n".join(code))
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / iterations


def share_of_peak(loop: Loop, code: list[str], core: str) -> float:
    """In percent."""
    work = multiplies(loop, code)
    # The same instructions, with sums enough to hide any latency and operands that never change.
    alone = []
    for i, line in enumerate(work * 28):
        mnemonic, total, operands = line.split(maxsplit=2)
        total = re.sub(r"v\d+", f"v{4 + i % 28}", total)
        alone.append(f"{mnemonic} {total} " + re.sub(r"v\d+", "v0", operands))
    sample = alone[: 28 * 4]
    return 100 * cycles(sample, core) / len(sample) * len(work) / cycles(code, core)


def spills(code: list[str]) -> int:
    """Vectors stored to the stack or loaded from it."""
    return sum(bool(re.match(r"(ld|st)\w+\s+\{?[qdv]\d+.*\[(sp|x29)", line)) for line in code)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("filter", nargs="?", default="", help="only loops whose names hold this")
    parser.add_argument("--compiler", default="aarch64-linux-gnu-g++", help="a whole command")
    parser.add_argument("--show", action="store_true", help="print each loop's instructions too")
    arguments = parser.parse_args()

    print("| loop, modelled | multiplies | instructions | spills |", " | ".join(CORES), "|")
    print("| --- " * (4 + len(CORES)) + "|")
    missed = []
    for loop in LOOPS:
        if arguments.filter not in loop.name:
            continue
        code = inner_loop(loop, arguments.compiler)
        shares = {
            core: share_of_peak(loop, code, core) for core in CORES if core not in loop.lacking
        }
        cells = [loop.name, len(multiplies(loop, code)), len(code), spills(code)]
        cells += [f"{shares[core]:.0f}%" if core in shares else "-" for core in CORES]
        print("|", " | ".join(map(str, cells)), "|")
        if arguments.show:
            print("\n".join(code))
        missed += [
            f"{loop.name} on {core} is below its goal of {loop.goal}%"
            for core, share in shares.items()
            if core in GOAL_CORES and share < loop.goal
        ]
    for line in missed:
        print(line, file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
