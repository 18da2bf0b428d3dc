"""Finds the inner loops, and their spills, in the AArch64 assembly that GCC or Clang writes."""

import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass

BRANCH = r"b|b\.?(eq|ne|[lg][te]|c[cs]|h[is]|l[os]|mi|pl|v[cs])|[ct]bn?z"
NO_FALL_THROUGH = ("b", "br", "ret")


@dataclass(frozen=True)
class Instruction:
    text: str
    # The compiler's note says that it uses a spill slot, or it writes a vector to the stack, as
    # when an array of sums stays in memory. Reading a table that the source put there is no spill.
    spills: bool

    @property
    def mnemonic(self) -> str:
        return self.text.split()[0]


Code = list[Instruction]


class Function:
    """Its basic blocks, in the order of the text."""

    def __init__(self) -> None:
        self.blocks: list[Code] = [[]]
        self.labels: dict[str, int] = {}

    def add(self, text: str, comment: str) -> None:
        if re.fullmatch(r"\.L\w+:", text):
            self.labels[text[:-1]] = len(self.blocks)
            self.blocks.append([])
        elif re.match(r"[a-z]", text):
            noted = re.search(r"%sfp|\bSpill\b|\bReload\b", comment)
            stored = re.match(r"st\w+\s+\{?\s*[qv]\d+.*\[sp", text)
            instruction = Instruction(text, bool(noted or stored))
            self.blocks[-1].append(instruction)
            if (
                re.fullmatch(BRANCH, instruction.mnemonic)
                or instruction.mnemonic in NO_FALL_THROUGH
            ):
                self.blocks.append([])

    def successors(self, index: int) -> list[int]:
        following = [index + 1] if index + 1 < len(self.blocks) else []
        if not self.blocks[index]:
            return following
        last = self.blocks[index][-1]
        if last.mnemonic in NO_FALL_THROUGH:
            following = []
        target = last.text.split()[-1]
        if re.fullmatch(BRANCH, last.mnemonic) and target in self.labels:
            following.append(self.labels[target])
        return following

    def loops(self) -> list[frozenset[int]]:
        """The blocks of each natural loop, wherever the compiler has laid them."""
        predecessors: dict[int, set[int]] = defaultdict(set)
        latches: dict[int, set[int]] = defaultdict(set)
        seen: set[int] = set()
        # Later roots are the targets of jump tables.
        for root in range(len(self.blocks)):
            path = {} if root in seen else {root: self.successors(root)}
            seen.add(root)
            while path:
                block = next(reversed(path))
                if not path[block]:
                    del path[block]
                    continue
                target = path[block].pop()
                predecessors[target].add(block)
                if target in path:
                    latches[target].add(block)
                elif target not in seen:
                    seen.add(target)
                    path[target] = self.successors(target)
        loops = []
        for header, pending in latches.items():
            members = {header}
            while pending := pending - members:
                members |= pending
                pending = set().union(*(predecessors[block] for block in pending))
            loops.append(frozenset(members))
        return loops

    def inner_loops(self, mnemonics: str) -> list[Code]:
        """The loops that have such an instruction, and hold no other loop that has."""
        code_of = {
            loop: [each for block in sorted(loop) for each in self.blocks[block]]
            for loop in self.loops()
        }
        working = [loop for loop, code in code_of.items() if matching(code, mnemonics)]
        return [code_of[loop] for loop in working if not any(other < loop for other in working)]


def matching(code: Code, mnemonics: str) -> Code:
    return [each for each in code if re.fullmatch(mnemonics, each.mnemonic)]


def functions_in(assembly: str) -> dict[str, Function]:
    """By their demangled names, less namespaces. GCC's text must come from -fverbose-asm."""
    functions: dict[str, Function] = {}
    function = Function()
    for line in assembly.splitlines():
        text, _, comment = map(str.strip, line.partition("//"))
        if re.fullmatch(r"_Z[\w.]+:", text):
            function = functions[text[:-1]] = Function()
        else:
            function.add(text, comment)
    names = subprocess.check_output(["c++filt"], input="\n".join(functions), text=True)
    names = re.sub(r"(\w+|\(anonymous namespace\))::", "", names)
    return dict(zip(names.splitlines(), functions.values(), strict=True))
