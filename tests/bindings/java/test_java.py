"""The Java API, on the desktop JVM. `android/` has stand-ins for the classes that it uses there."""

import re
import subprocess
from pathlib import Path

import pytest
from support import app_files, runner

HERE = Path(__file__).parent
MODULE = runner.ROOT / "bindings/android"
JNI_LIBRARY = Path(runner.COMMAND[-1]).resolve().parent / "bindings/android/libweebill_jni.so"
JUNIT = "/usr/share/java/junit4.jar"
# These programs are too short to gain from the optimising compiler.
QUICK_START = "-XX:TieredStopAtLevel=1"


def call(*command, cwd=None):
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=900,
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def javac(classes, *arguments):
    call("javac", f"-J{QUICK_START}", "-Werror", "-d", classes, *arguments)


def java(class_path, *arguments, cwd):
    """With the JVM checking each use of JNI."""
    assert JNI_LIBRARY.exists(), "build with -DWEEBILL_BUILD_JNI=ON"
    flags = [QUICK_START, "-Xcheck:jni", "--add-opens", "java.base/java.io=ALL-UNNAMED"]
    flags += [f"-Djava.library.path={JNI_LIBRARY.parent}", "-cp", ":".join(map(str, class_path))]
    output = call("java", *flags, *arguments, cwd=cwd)
    assert "WARNING" not in output
    return output


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    app_files.write(folder)
    return folder


def test_java_api(files, tmp_path):
    sources = [*MODULE.glob("src/main/java/**/*.java"), *HERE.glob("*/**/*.java")]
    javac(tmp_path, "-Xlint:all,-path", "-cp", JUNIT, *sources)
    tests = sorted(HERE.glob("org/weebill/test/*Test.java"))
    names = [f"org.weebill.test.{path.stem}" for path in tests]
    output = java([tmp_path, JUNIT], "org.junit.runner.JUnitCore", *names, cwd=files)
    count = sum(path.read_text().count("@Test") for path in tests)
    assert f"OK ({count} tests)" in output


def test_library_needs_no_cpp_runtime_and_suits_pages_of_16_kb():
    needed = re.findall(r"NEEDED.*\[(\w+)", call("readelf", "--dynamic", JNI_LIBRARY))
    assert needed == ["libweebill", "libc"]
    segments = call("readelf", "--segments", "--wide", JNI_LIBRARY).splitlines()
    assert {line.split()[-1] for line in segments if "LOAD" in line} == {"0x4000"}


@pytest.mark.large
def test_kotlin_compiles_for_android_and_classifies_a_frame(files, tmp_path):
    """Compiles against Android's own classes, and then runs on the stand-ins."""
    tools = runner.ROOT / "build"
    call(runner.ROOT / "scripts/install-android-tools")
    android = tools / "debian-11/usr/lib/android-sdk/platforms/android-23/android.jar"
    library, stand_ins, app = tmp_path / "library", tmp_path / "stand_ins", tmp_path / "app.jar"
    javac(library, "--release", 8, "-cp", android, *MODULE.glob("src/main/java/**/*.java"))
    javac(stand_ins, *HERE.glob("android/**/*.java"))

    manual = (runner.ROOT / "docs/android.md").read_text()
    classifier, more = re.findall(r"```kotlin\n(.*?)```", manual, re.DOTALL)[-2:]
    example = MODULE / "example/src/main/kotlin/org/weebill/example/Classifier.kt"
    assert classifier in example.read_text()
    (tmp_path / "Manual.kt").write_text(
        f"import org.weebill.*\nfun more(model: Model) {{\n{more}}}\n"
    )
    sources = [example, tmp_path / "Manual.kt"]
    kotlinc = [
        tools / "kotlin/libexec/kotlin/bin/kotlinc",
        f"-J{QUICK_START}",
        "-Werror",
        "-include-runtime",
    ]
    call(*kotlinc, "-cp", f"{android}:{library}", "-d", app, *sources)

    class_path = [library, stand_ins, app]
    assert java(class_path, HERE / "RunKotlin.java", cwd=files) == "T-shirt\n"
