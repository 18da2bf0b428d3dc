"""These tests import the package from the build folder that holds the runner."""

import os
import sys
from pathlib import Path

import pytest
from support import runner

PACKAGE_PATH = Path(runner.COMMAND[-1]).resolve().parent / "python"
sys.path.insert(0, str(PACKAGE_PATH))


@pytest.fixture
def build_folder() -> Path:
    return PACKAGE_PATH.parent


@pytest.fixture
def python(tmp_path, monkeypatch) -> list[str]:
    """Starts a Python that finds the package, outside the checkout."""
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE_PATH), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    return [sys.executable]
