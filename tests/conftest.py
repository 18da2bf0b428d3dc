import zlib
from pathlib import Path

import numpy as np
import pytest
from support import runner


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """Seeded by the test's name, so that each case draws its own numbers, the same every time."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture
def zoo() -> Path:
    """The folder of real models, which are not part of this repository."""
    if not runner.ZOO.is_dir():
        pytest.skip("no zoo of real models: set WEEBILL_ZOO")
    return runner.ZOO
