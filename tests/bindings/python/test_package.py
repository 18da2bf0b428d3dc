"""The command, the types, the docs, and installing."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import python_models as models
from support import runner

RUNTIMES = r"linux-vdso|ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so"
DEPENDENCIES = {"abseil-cpp", "cli11", "flatbuffers", "highway", "libexif", "libmd", "nanobind"}
DEPENDENCIES |= {"nlohmann-json", "onetbb", "protozero", "robin-map", "stb"}
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def call(*command, status=0, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def snippets():
    page = (runner.ROOT / "docs/python.md").read_text()
    return "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))


def test_the_command_is_the_runner(python):
    command = [*python, "-m", "weebill"]
    arguments = ["run", models.FASHION, "--input", models.T_SHIRT]
    assert call(*command, *arguments).stdout == runner.output_of(*arguments)
    assert "absent" in call(*command, "inspect", "absent", status=1).stderr
    assert "--help" in call(*command, status=2).stderr
    call(*python, "-c", "import sys, weebill.__main__; assert 'numpy' not in sys.modules")


def test_the_docs_run(python, tmp_path):
    (tmp_path / "models").symlink_to(runner.ROOT / "models")
    (tmp_path / "swish.onnx").write_bytes(models.swish())
    printed = call(*python, "-c", snippets()).stdout
    assert printed and f"# {printed}" in snippets()


def test_types(python, tmp_path):
    """Of the package, and of a user's program. Strict mypy also fails on a needless ignore."""
    (tmp_path / "sample.py").write_text(
        snippets()
        + """
from typing import Any, assert_type
from numpy.typing import NDArray

assert_type(outputs["scores"], NDArray[Any])
assert_type(scores, list[NDArray[Any]])
assert_type(model.inputs[0].shape[0], int | str)
model.executor(threads="2")  # type: ignore[arg-type]
executor.set_picture(0, np.zeros((2, 2), np.uint8), fit="squash")  # type: ignore[arg-type]
"""
    )
    call(*python, "-m", "mypy", "--strict", "-p", "weebill", "-m", "sample")


def test_the_stub_names_what_the_module_has():
    from weebill import _core

    stub = Path(_core.__file__).with_name("_core.pyi").read_text()
    names = [name for owner in (_core, _core.Model, _core.Executor) for name in vars(owner)]
    public = sorted(name for name in names if not name.startswith("_"))
    assert sorted(re.findall(r"(?:def|class) (\w+)", stub)) == public


def new_environment(folder):
    call(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    return folder / "venv/bin/python"


def check_installed(python, folder):
    """From outside the checkout."""
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    script = f"""
import weebill
executor = weebill.Model({str(models.FASHION)!r}).executor(threads=2)
executor.set_picture("image", __import__("numpy").zeros((9, 9), "uint8"))
assert executor.run()["scores"].shape == (1, 10)
print(weebill._core.__file__)"""
    module = Path(call(python, "-c", script, cwd=folder, env=clean).stdout.strip())
    assert module.is_relative_to(folder) and module.with_name("py.typed").exists()
    for line in call("ldd", module, env=clean).stdout.splitlines():
        assert re.search(RUNTIMES, line) or f"=> {module.parent}/libs/" in line, line
    licenses = module.with_name("licenses")
    assert {folder.name for folder in licenses.iterdir() if any(folder.iterdir())} == DEPENDENCIES
    assert "Permission is hereby granted" in (licenses / "robin-map/LICENSE").read_text()

    command = python.with_name("weebill")
    arguments = ["bench", models.FASHION, "--input", models.T_SHIRT, "--runs", 2, "--json"]
    assert json.loads(call(command, *arguments, cwd=folder, env=clean).stdout)["threads"] == 1
    call(command, "--no-such-flag", status=2, cwd=folder, env=clean)


def test_a_wheel_of_this_build_installs(build_folder, tmp_path):
    """Packs what is compiled already, with the metadata that pip would give it."""
    staged = tmp_path / "staged"
    call("cmake", "--install", build_folder, "--component", "python", "--prefix", staged)
    sources = runner.ROOT / "bindings/python/weebill"
    shutil.copytree(sources, staged / "weebill", dirs_exist_ok=True)
    settings = ["wheel.cmake=false", "wheel.platlib=true", f"wheel.packages={staged}/weebill"]
    settings += [f"build-dir={tmp_path}/build"]
    flags = [f"--config-settings={setting}" for setting in settings]
    call(*PIP, "wheel", "--no-deps", "--no-build-isolation", *flags, runner.ROOT, "-w", tmp_path)
    (wheel,) = tmp_path.glob("weebill-*.whl")
    assert any(name.endswith("/NOTICE.txt") for name in zipfile.ZipFile(wheel).namelist())

    python = new_environment(tmp_path)
    call(*PIP, "--python", python, "install", "--no-deps", "--no-index", wheel)
    # NumPy is lent, so that nothing is downloaded.
    site = Path(sysconfig.get_path("platlib", "venv", {"platbase": tmp_path / "venv"}))
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        (site / folder.name).symlink_to(folder)
    check_installed(python, tmp_path)


@pytest.mark.large
def test_installs_from_a_git_url(tmp_path):
    """It compiles the whole library, as of the last commit."""
    python = new_environment(tmp_path)
    url = f"git+{runner.ROOT.as_uri()}"
    call(*PIP, "--python", python, "install", "--no-cache-dir", url, cwd=tmp_path)
    check_installed(python, tmp_path)
