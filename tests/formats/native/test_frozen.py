"""Files of each released version still run, and the schema has only grown since."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import runner
from support.compare import MODEL_TOLERANCE, assert_close, assert_within_steps
from support.wbm_samples import stored_operators

HERE = Path(__file__).parent
VERSIONS = sorted(HERE.glob("version*"))
# Only the passes of each load make these.
FUSED_OPERATORS = {"Chain", "RescaledBinary"}


def name_of(path):
    return str(path.relative_to(HERE))


@pytest.mark.parametrize("file", sorted(HERE.glob("version*/*.wbm")), ids=name_of)
def test_file_gives_its_outputs(file):
    arrays = np.load(file.with_suffix(".npz"))
    inputs, expected = ([arrays[k] for k in arrays if kind in k] for kind in ("input", "output"))
    for isa in runner.isas():
        actual = runner.run(file, inputs, isa=isa, flags=["--stream"])
        for ours, wanted in zip(actual, expected, strict=True):
            if wanted.dtype.kind == "f":
                assert_close(ours, wanted, MODEL_TOLERANCE)
            else:
                assert_within_steps(ours, wanted, 1 if wanted.dtype == np.int8 else 0)


def definitions(schema):
    """Each table, struct and enum by name, without comments or spaces."""
    text = re.sub(r"//.*", "", schema.read_text())
    found = re.findall(r"(table|struct|enum)\s+(\w+)([^}]*)}", text)
    return {name: (kind, re.sub(r"\s", "", body).rstrip(",")) for kind, name, body in found}


@pytest.mark.parametrize("version", VERSIONS, ids=name_of)
def test_schema_conforms(version):
    frozen = sorted(version.rglob("*.fbs"))
    assert frozen
    for old in frozen:
        new = runner.ROOT / old.relative_to(version)
        includes = ["--conform-includes", version, "-I", runner.ROOT]
        subprocess.run(["flatc", "--no-warnings", *includes, "--conform", old, new], check=True)
        # flatc lets a struct grow, and a whole definition go.
        now = definitions(new)
        for name, (kind, body) in definitions(old).items():
            assert name in now
            assert now[name][1] == body if kind == "struct" else now[name][1].startswith(body)


def test_version_one_is_there():
    assert len(list((HERE / "version1").glob("*.wbm"))) >= 7


@pytest.mark.parametrize("version", VERSIONS, ids=name_of)
def test_no_operator_has_gone(version):
    assert set((version / "operators.txt").read_text().split()) <= stored_operators()


def test_every_operator_is_listed():
    headers = "".join(path.read_text() for path in (runner.ROOT / "ops").rglob("*.h"))
    operators = set(re.findall(r'^  static constexpr \S+ kName = "(\w+)"', headers, re.M))
    assert operators - FUSED_OPERATORS == stored_operators(), "see formats/native/operator_list.cc"


def test_attributes_are_of_the_kinds_that_the_reader_checks():
    for schema in (runner.ROOT / "schema/ops").glob("*.fbs"):
        found = definitions(schema)
        tables = {name for name, (kind, _) in found.items() if kind == "table"}
        for name, (kind, body) in found.items():
            if kind == "enum":
                assert body.startswith(":ubyte{"), name
                assert "=" not in body, name
            else:
                assert not set(re.findall(r":\[?(\w+)", body)) & tables, name
                assert not re.search(r":\[\w+:\d", body), name
