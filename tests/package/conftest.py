import pytest
from support.package import BUILD, shell


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed package, which has been moved since."""
    folder = tmp_path_factory.mktemp("package")
    shell('cmake --install "$build" --prefix "$PWD/first"', folder, build=BUILD)
    return (folder / "first").rename(folder / "moved")
