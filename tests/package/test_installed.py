"""What `cmake --install` gives."""

import re
from pathlib import Path

import pytest
from support.package import BUILD, needed_libraries, shell
from support.runner import ROOT

# A name may be added, but none may go: programs that are already built call them.
EXPORTS = Path(__file__).with_name("exports.txt").read_text().split()


def test_the_shared_library_exports_the_list_and_nothing_else(prefix):
    names = shell("nm --dynamic --defined-only --just-symbols lib/libweebill.so", prefix)
    assert sorted(names.split()) == sorted(EXPORTS)


def test_the_header_declares_the_list(prefix):
    code = shell("cc -E -P include/weebill/weebill.h", prefix)
    assert sorted(re.findall(r"\b(weebill_\w+)\(", code)) == sorted(EXPORTS)


def test_the_shared_library_needs_only_the_runtimes(prefix):
    needed = {name for name in needed_libraries(prefix / "lib/libweebill.so") if name[:3] != "ld-"}
    assert {"libc"} <= needed <= {"libc", "libm", "libstdc++", "libgcc_s"}
    assert not re.search("absl|tbb", shell("nm -D --undefined-only lib/libweebill.so", prefix))
    assert "[libweebill.so.0]" in shell("readelf --dynamic lib/libweebill.so", prefix)


def test_what_is_installed(prefix):
    def names(folder):
        return sorted(path.name for path in folder.iterdir())

    assert names(prefix / "include") == names(prefix / "lib/cmake") == ["weebill"]
    assert names(prefix / "include/weebill") == names(ROOT / "include/weebill")
    assert all(name.startswith("libweebill.") for name in names(prefix / "lib") if "." in name)
    assert names(prefix / "share/doc/weebill") == ["LICENSE", "licenses"]
    for dependency in ["abseil-cpp", "flatbuffers", "highway", "onetbb", "protozero"]:
        assert names(prefix / "share/doc/weebill/licenses" / dependency)
    assert "portable" in shell("bin/weebill --list-isas", prefix)


def test_the_packages_do_not_point_at_the_checkout(prefix):
    for path in [*prefix.glob("lib/cmake/weebill/*"), prefix / "lib/pkgconfig/weebill.pc"]:
        assert str(ROOT) not in path.read_text() and str(BUILD.resolve()) not in path.read_text()


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("language", ["c -std=c99", "c++ -std=c++11"])
def test_the_c_header_is_standard(prefix, compiler, language):
    flags = "-fsyntax-only -pedantic -Wall -Wextra -Werror"
    shell(f"{compiler} -x {language} {flags} include/weebill/weebill.h", prefix)
