"""Builds and runs the snippets of docs/c.md and docs/library.md, by those pages' own recipes."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.onnx_builder import Input, one_node
from support.package import MODELS, needed_libraries, shell, snippets
from support.runner import ROOT

# Each language's page, the app's file, and the `main` that follows the snippets in it.
PAGES = {
    "c": ("docs/c.md", "main.c", "c_page.c"),
    "cpp": ("docs/library.md", "main.cc", "library_page.cc"),
}
WARNINGS = "-pedantic -Wall -Werror"
CONFIGURE = f'CFLAGS="-std=c99 {WARNINGS}" CXXFLAGS="{WARNINGS}" cmake -B build'


def write_app(folder, language, *, from_source=False):
    page, source, main = PAGES[language]
    code = [*snippets(page, language), Path(__file__).with_name(main).read_text()]
    (folder / source).write_text("\n".join(code))
    (project,) = snippets(page, "cmake")
    if from_source:
        (folder / "weebill").symlink_to(ROOT)
        project, count = re.subn(r"find_package\(.*\)", "add_subdirectory(weebill)", project)
        assert count == 1
    (folder / "CMakeLists.txt").write_text(project)

    for name, dtype in [("square", np.float32), ("square_of_integers", np.int32)]:
        model = one_node("Square", Input(["n"], dtype), domain="com.example")
        (folder / name).write_bytes(bytes(model))
    shutil.copy(MODELS / "sums.onnx", folder / "untuned")


def check_app(folder, program, **variables):
    output = shell(program, folder, **variables)
    assert output.startswith("1 4 1 4 9 \n")
    assert re.search("^weebill: .*CumulativeSum.* slow reference loop", output, re.M)
    assert "'com.example.Square': it takes and gives one float32 tensor\n" in output
    return output


def test_c_with_cmake(prefix, tmp_path):
    write_app(tmp_path, "c")
    shell(f"{CONFIGURE} && cmake --build build", tmp_path, CMAKE_PREFIX_PATH=prefix)
    check_app(tmp_path, "build/app")
    assert "libweebill" in needed_libraries(tmp_path / "build/app")


def test_c_with_pkg_config(prefix, tmp_path):
    write_app(tmp_path, "c")
    (script,) = snippets("docs/c.md", "sh")
    shell(script, tmp_path, PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    check_app(tmp_path, "./app", LD_LIBRARY_PATH=prefix / "lib")
    check_app(tmp_path, "./app_static")
    assert not needed_libraries(tmp_path / "app_static")


def test_cpp_with_the_static_library(prefix, tmp_path):
    write_app(tmp_path, "cpp")
    shell(f"{CONFIGURE} && cmake --build build", tmp_path, CMAKE_PREFIX_PATH=prefix)
    output = check_app(tmp_path, "build/app")
    assert re.search(r"^Slice: [\d.]+ us, \d+% of peak$", output, re.M)
    assert "traceEvents" in output
    assert not re.search("weebill|absl|tbb", " ".join(needed_libraries(tmp_path / "build/app")))


@pytest.mark.parametrize("language", PAGES)
def test_an_app_compiles_with_weebill_as_a_subdirectory(language, tmp_path):
    write_app(tmp_path, language, from_source=True)
    target = f"CMakeFiles/app.dir/{PAGES[language][1]}.o"
    shell(f"{CONFIGURE} && cmake --build build --target {target}", tmp_path)
    # Our options, internal headers and other programs stay out of the app's build.
    command = shell(f"ninja -C build -t commands -s {target}", tmp_path)
    assert re.findall(r"-(?:I|isystem )(\S+)", command) == [f"{tmp_path}/weebill/include"]
    assert " -f" not in command
    assert not re.search("runner|tests|examples|benchmarks", shell("ls build/weebill", tmp_path))


@pytest.mark.large
def test_an_app_runs_with_weebill_as_a_subdirectory(tmp_path):
    write_app(tmp_path, "cpp", from_source=True)
    shell(f"cmake -B build && cmake --build build --parallel {os.cpu_count()}", tmp_path)
    check_app(tmp_path, "build/app")


def test_the_c_page_names_only_what_the_header_has():
    def names(path):
        return set(re.findall(r"\bweebill_\w+", (ROOT / path).read_text()))

    assert names("docs/c.md") <= names("include/weebill/weebill.h")
