import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.runner import ROOT

EXPORTS = ROOT / "build" / "exports"


@pytest.fixture(scope="session")
def minilm():
    """Gives the path of one of MiniLM's files, which it downloads the first time."""
    from huggingface_hub import hf_hub_download

    return lambda name: Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", name))


@pytest.fixture(scope="session")
def exported():
    """Gives the path of a model that `export.py` knows, which it exports the first time."""

    def path_of(name):
        path = EXPORTS / f"{name}.onnx"
        if not path.exists():
            command = [sys.executable, Path(__file__).with_name("export.py"), EXPORTS, name]
            subprocess.run(command, env=os.environ | {"PYTHONPATH": ROOT / "tests"}, check=True)
        return path

    return path_of
