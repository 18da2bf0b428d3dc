"""Builds apps against the installed package, as the docs say to."""

import os
import re
import subprocess
from pathlib import Path

from support.runner import ROOT

BUILD = ROOT / "build/release"
MODELS = ROOT / "tests/engine/models"


def snippets(page: str, language: str) -> list[str]:
    """The fenced blocks of one language. There must be some."""
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    assert blocks, f"{page} has no {language}"
    return blocks


def shell(script: str, folder: Path, **variables: object) -> str:
    """Runs a script that must succeed, and gives all that it printed."""
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {"CMAKE_GENERATOR": "Ninja"} | {k: str(v) for k, v in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def needed_libraries(binary: Path) -> set[str]:
    """Their names, up to ".so"."""
    table = shell('readelf --dynamic "$binary"', ROOT, binary=binary, LC_ALL="C")
    return set(re.findall(r"\(NEEDED\).*\[(.*)\.so", table))
