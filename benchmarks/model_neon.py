#!/usr/bin/env python3
"""Models the NEON microkernels' inner loops on Arm cores, with llvm-mca.

The figures are modelled, never measured: they assume that every load hits the first cache, and
leave out the work before and after the loop. The peak is the model's own rate for the loop's
multiplying instruction, with nothing else in the way. Each cell has a figure for each compiler.

Needs Debian's g++-aarch64-linux-gnu, clang-19 and llvm-19. Exits with 1 if a loop misses its goal,
or if any inner loop of a GEMM or a depthwise kernel, listed or not, spills a register.
"""

import argparse
import functools
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from arm_assembly import Code, Function, functions_in, matching

ROOT = Path(__file__).resolve().parents[1]
COMPILERS = {
    "gcc": ["aarch64-linux-gnu-g++"],
    "clang": ["clang++-19", "--target=aarch64-linux-gnu"],
}
CORES = ("cortex-a55", "neoverse-n1", "neoverse-v2")
# A goal holds on the out-of-order cores.
GOAL_CORES = ("neoverse-n1", "neoverse-v2")
# As in ops/CMakeLists.txt, by the end of a file's name.
ISA_FLAGS = {
    "neon": [],
    "neondot": ["-march=armv8.2-a+dotprod"],
    "neoni8mm": ["-march=armv8.2-a+dotprod+i8mm"],
    "neonfp16": ["-march=armv8.2-a+fp16"],
}
MULTIPLIES = "fmla|sm(ull|lal)2?|sdot|smmla"
# Winograd's transforms are no products, and a 6x6 patch has more values than there are registers.
MAY_SPILL = "Transform(Input|Output)"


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
HALF = "half/half_neonfp16.cc"
WITHOUT_I8MM = ("cortex-a55", "neoverse-n1")
LOOPS = [
    Loop("float gemm 5x16", FLOAT, "MultiplyBlock<Neon, 5, 4>", "fmla", goal=90),
    Loop("float gemm 4x16", FLOAT, "MultiplyBlock<Neon, 4, 4>", "fmla", goal=90),
    Loop("float gemm 6x12", FLOAT, "MultiplyBlock<Neon, 6, 3>", "fmla", goal=90),
    Loop("float gemm 8x8", FLOAT, "MultiplyBlock<Neon, 8, 2>", "fmla", goal=90),
    Loop("float gemm 8x4", FLOAT, "MultiplyBlock<Neon, 8, 1>", "fmla"),
    Loop("float depthwise 3x3", FLOAT, "SweepGroups<Neon, 3, 1,", "fmla"),
    Loop("float depthwise 3x3/2", FLOAT, "SweepGroups<Neon, 3, 2,", "fmla"),
    Loop("float depthwise 5x5", FLOAT, "SweepGroups<Neon, 5, 1,", "fmla"),
    Loop("float depthwise 5x5/2", FLOAT, "SweepGroups<Neon, 5, 2,", "fmla"),
    Loop("float depthwise 7x7", FLOAT, "SweepGroups<Neon, 7, 1,", "fmla"),
    Loop("fp16 gemm 8x16", HALF, "MultiplyHalfRows<8>", "fmla", goal=90),
    Loop("fp16 gemm 4x16", HALF, "MultiplyHalfRows<4>", "fmla", goal=90),
    Loop("int8 gemm 4x16", INT8, "MultiplyRows<NeonGemm<false>, 4, 4>", "smull2?"),
    Loop("int8 gemm 4x16 pairs", INT8, "MultiplyRows<NeonGemm<true>, 4, 4>", "sm(ull|lal)2?"),
    Loop("int8 gemm 4x16 dot", DOT, "MultiplyRows<DotGemm, 4, 4>", "sdot", goal=85),
    Loop("int8 gemm 4x8 dot", DOT, "MultiplyRows<DotGemm, 4, 2>", "sdot", goal=85),
    Loop("int8 gemm 6x16 i8mm", I8MM, "MultiplyRows<I8mmGemm, 6, 4>", "smmla", 85, WITHOUT_I8MM),
    Loop("int8 gemm 6x8 i8mm", I8MM, "MultiplyRows<I8mmGemm, 6, 2>", "smmla", 85, WITHOUT_I8MM),
    Loop("int8 depthwise", INT8, "SumBlocks", "smlal2?"),
    Loop("int8 depthwise dot", DOT, "SumBlocks", "sdot"),
    Loop("int4 gemm 2x16", INT8, "PlainInt4", "sm(ull|lal)2?"),
    Loop("int4 gemm 4x16 dot", DOT, "DotInt4", "sdot"),
]


@functools.cache
def functions_of(compiler: str, source: str) -> dict[str, Function]:
    flags = ["-std=c++20", "-O2", "-DNDEBUG", "-ffp-contract=off", "-I.", "-S", "-fverbose-asm"]
    flags += ISA_FLAGS[Path(source).stem.rsplit("_", 1)[1]]
    command = [*COMPILERS[compiler], *flags, "-o-", f"ops/kernels/{source}"]
    return functions_in(subprocess.check_output(command, text=True, cwd=ROOT))


def inner_loop(loop: Loop, compiler: str) -> Code:
    """Of the function's inner loops, the one with the most multiplications."""
    candidates = [
        code
        for name, function in functions_of(compiler, loop.source).items()
        if re.search(loop.function, name)
        for code in function.inner_loops(loop.instruction)
    ]
    if not candidates:
        sys.exit(f"{compiler}: {loop.source} has no loop of {loop.instruction} in {loop.function}")
    return max(candidates, key=lambda code: (len(matching(code, loop.instruction)), -len(code)))


@functools.cache
def cycles(text: str, core: str) -> float:
    """Per iteration."""
    iterations = 100
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={iterations}"]
    if core == "neoverse-n1":
        command.append("-dispatch=4")  # What the core decodes. LLVM's model allows 8.
    command += ["-all-views=false", "-summary-view"]
    report = subprocess.check_output(command, input=text, text=True)
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / iterations


def least_cycles(multiply: str, core: str) -> float:
    """Per instruction, with sums enough to hide any latency and operands that never change."""
    sums = range(4, 32)
    mnemonic, total, operands = re.sub(r"\[\d\]", "[0]", multiply).split(maxsplit=2)
    operands = re.sub(r"v\d+", "v0", operands)
    lines = [" ".join([mnemonic, re.sub(r"v\d+", f"v{i}", total), operands]) for i in sums]
    return cycles("\n".join(lines * 4), core) / (4 * len(sums))


def share_of_peak(loop: Loop, code: Code, core: str) -> float:
    """In percent."""
    least = sum(least_cycles(each.text, core) for each in matching(code, loop.instruction))
    return 100 * least / cycles("\n".join(each.text for each in code), core)


def count_spills(code: Code) -> int:
    return sum(each.spills for each in code)


def spilling_loops(compiler: str, source: str) -> Iterator[str]:
    for name, function in functions_of(compiler, source).items():
        if re.search(MAY_SPILL, name):
            continue
        for code in function.inner_loops(MULTIPLIES):
            if spills := count_spills(code):
                yield f"{compiler}: {spills} spills in {len(code)} instructions of {name}"


def print_row(loop: Loop, compilers: list[str], show: bool) -> list[str]:
    """Returns the goals that it misses."""
    codes = [inner_loop(loop, compiler) for compiler in compilers]
    cells = [
        [loop.name],
        [str(len(matching(code, loop.instruction))) for code in codes],
        [str(len(code)) for code in codes],
        [str(count_spills(code)) for code in codes],
    ]
    missed = []
    for core in CORES:
        shares = [share_of_peak(loop, code, core) for code in codes if core not in loop.lacking]
        cells.append([f"{share:.0f}%" for share in shares] or ["-"])
        missed += [
            f"{compiler}: {loop.name} on {core} is below its goal of {loop.goal}%"
            for compiler, share in zip(compilers, shares, strict=False)
            if core in GOAL_CORES and share < loop.goal
        ]
    print("|", " | ".join(" / ".join(cell) for cell in cells), "|")
    if show:
        for code in codes:
            print(*(each.text + "  // spill" * each.spills for each in code), "", sep="\n")
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("filter", nargs="?", default="", help="only loops whose names hold this")
    parser.add_argument("--compiler", choices=COMPILERS, help="only this one")
    parser.add_argument("--show", action="store_true", help="print each loop's instructions too")
    arguments = parser.parse_args()
    compilers = [arguments.compiler] if arguments.compiler else list(COMPILERS)
    loops = [loop for loop in LOOPS if arguments.filter in loop.name]
    if not loops:
        parser.error(f"no loop's name holds '{arguments.filter}'")

    builds = product(compilers, sorted({loop.source for loop in loops}))
    with ThreadPoolExecutor(2) as pool:
        spills = pool.map(lambda build: list(spilling_loops(*build)), builds)
        failures = [line for lines in spills for line in lines]
    titles = [f"loop, {' / '.join(compilers)}", "multiplies", "instructions", "spills", *CORES]
    print("|", " | ".join(titles), "|")
    print("| --- " * len(titles) + "|")
    for loop in loops:
        failures += print_row(loop, compilers, arguments.show)
    for line in failures:
        print(line, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
