""".npy files, in and out."""

import io

import numpy as np
import pytest
from support.compare import assert_equal
from support.litert import random_array
from support.tflite_builder import int8

TYPES = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?", "c8"]


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


@pytest.mark.parametrize("code", TYPES)
def test_every_type_in_any_order(work, rng, code):
    array = random_array(rng, (2, 3, 4), code)
    model = work.identity(array.shape, array.dtype)
    for saved in (array, np.asfortranarray(array), array.astype(array.dtype.newbyteorder(">"))):
        (output,), _ = work.outputs(model, "--input", work.save(saved))
        assert_equal(output, array)


@pytest.mark.parametrize("shape", [(), (0,), (5,), (2, 0, 3), (1, 2) * 4])
def test_an_array_brings_its_shape(work, rng, shape):
    array = random_array(rng, shape)
    (output,), _ = work.outputs(work.identity([-1] * len(shape)), "--input", work.save(array))
    assert_equal(output, array)


@pytest.mark.parametrize("version", [(2, 0), (3, 0)])
def test_later_versions_under_any_name(work, version):
    array = np.float32([1, 2])
    (output,), _ = work.outputs(work.identity([2]), "--input", work.save(npy_bytes(array, version)))
    assert_equal(output, array)


@pytest.mark.parametrize(
    ("values", "narrow"), [([0.1, np.nan, -np.inf], np.float32), ([1, -(2**31), 0], np.int32)]
)
def test_numpy_default_types_are_narrowed(work, values, narrow):
    model = work.identity([3], narrow)
    (output,), _ = work.outputs(model, "--input", work.save(np.array(values)))
    assert_equal(output, np.array(values, narrow))


@pytest.mark.parametrize(
    ("kind", "array", "cause"),
    [
        (np.float32, np.zeros(2, np.int32), "holds int32 [2], but input 'x'"),
        (np.float32, np.zeros((1, 2), np.float32), "[1, 2]"),
        (np.float32, np.zeros(3, np.float32), "3"),
        (np.float32, np.array([0, 1e300]), "1e+300, which does not fit"),
        (np.int32, np.array([0, 2**31]), "2147483648, which does not fit"),
        (int8(0.1), np.zeros(2, np.float32), "--float-inputs"),
        (np.float32, np.array(["a", "b"]), "'<U1' is none of"),
        (np.float32, np.array([{}, {}]), "'|O' is none of"),
    ],
)
def test_wrong_type_or_shape(work, kind, array, cause):
    path = work.save(array)
    message = work.refusal(1, "run", work.identity([2], kind), "--input", path)
    assert cause in message.replace(str(path), "")
    assert str(path) in message


GOOD = npy_bytes(np.float32([1, 2]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a .npy file"),
        (GOOD[:7], "truncated"),
        (GOOD[:40], "truncated"),
        (GOOD[:-1], "needs 8 bytes, and 7 are left"),
        (GOOD + GOOD, "follow its one array"),
        (GOOD.replace(b"NUMPY\x01", b"NUMPY\x09"), "version is 9"),
        (GOOD.replace(b"shape", b"shame"), "no 'shape'"),
        (GOOD.replace(b"(2,)", b"(-2)"), "tuple of sizes"),
        (GOOD.replace(b"(2,), }" + b" " * 20, b"(4294967296,4294967296), } "), "past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_files(work, content, cause):
    path = work.save(content, "bad.npy")
    assert cause in work.refusal(1, "run", work.identity([2]), "--input", path)


def test_old_outputs_stay_unless_new_ones_are_whole(work):
    model, folder = work.identity([2]), work.folder / "results"
    folder.mkdir()
    (folder / "output_0.npy").write_text("old")
    wrong = work.save(np.zeros(3, np.float32))
    work.refusal(1, "run", model, "--input", wrong, "--output-dir", folder)
    assert (folder / "output_0.npy").read_text() == "old"

    (folder / "output_0.npy").unlink()
    (folder / "output_0.npy").mkdir()
    right = work.save(np.zeros(2, np.float32))
    assert "cannot replace" in work.refusal(
        1, "run", model, "--input", right, "--output-dir", folder
    )
    assert [path.name for path in folder.iterdir()] == ["output_0.npy"]
