"""The Swift package, on Linux. The first run may have to unpack a toolchain."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import app_files, runner

pytestmark = pytest.mark.large

HERE = Path(__file__).parent
PACKAGE = runner.ROOT / "bindings/apple"
BUILD = Path(runner.COMMAND[-1]).resolve().parent
STRICT = ["-warnings-as-errors", "-strict-concurrency=complete"]
LINK = ["-L", BUILD, "-rpath", BUILD]


def call(*command, cwd=None):
    result = subprocess.run(
        list(map(str, [runner.ROOT / "scripts/with-swift", *command])),
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1800,
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def passed_on(flag, arguments):
    return [word for argument in arguments for word in (flag, argument)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    app_files.write(folder)
    return folder


def test_package(files, monkeypatch):
    monkeypatch.setenv("WEEBILL_APP_FILES", str(files))
    places = ["--package-path", PACKAGE, "--scratch-path", BUILD / "swift"]
    flags = [*passed_on("-Xswiftc", STRICT), *passed_on("-Xlinker", LINK)]
    output = call("swift", "test", "--disable-swift-testing", *places, *flags)
    count = sum(path.read_text().count("func test") for path in PACKAGE.glob("Tests/*/*.swift"))
    assert f"Executed {count} tests, with 0 failures" in output


def test_manual_classifies_a_pixel_buffer(files, tmp_path):
    """With a stand-in for CoreVideo."""
    manual = (runner.ROOT / "docs/apple.md").read_text()
    classifier, _camera, more = re.findall(r"```swift\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "Manual.swift").write_text(
        f"{classifier}func more(_ model: Model) throws {{\n{more}}}"
    )

    swiftc = ["swiftc", "-wmo", *STRICT, "-module-cache-path", BUILD / "swift/modules"]
    swiftc += ["-I", ".", "-I", PACKAGE / "Sources/CWeebill"]
    modules = {
        "CoreVideo": [HERE / "CoreVideo.swift"],
        "Weebill": PACKAGE.glob("Sources/*/*.swift"),
    }
    for name, sources in modules.items():
        flags = ["-c", "-parse-as-library", "-emit-module", "-module-name", name, "-o", f"{name}.o"]
        call(*swiftc, *flags, *sources, cwd=tmp_path)
    parts = [HERE / "main.swift", "Manual.swift", "CoreVideo.o", "Weebill.o"]
    call(*swiftc, *parts, *passed_on("-Xlinker", LINK), "-o", "app", cwd=tmp_path)

    best, *colors, refusal = call(tmp_path / "app", cwd=files).splitlines()
    assert best == "class 0"
    # Y, U and V of 100, 128 and 178 in BT.601 and BT.709, each in full and in video range.
    yuv = [[170.1, 64.3, 100], [177.6, 57.2, 97.8], [178.7, 76.6, 100], [187.4, 71.2, 97.8]]
    expected = [*yuv, [10, 20, 30], [7, 7, 7]]
    np.testing.assert_allclose(list(map(json.loads, colors)), expected, atol=1)
    assert "0x20" in refusal
