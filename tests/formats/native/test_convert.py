"""`weebill convert`, and loading what it writes. The kit sends every operator through it too."""

import io
import json
import resource
import signal
import struct
import subprocess
import zipfile

import numpy as np
import pytest
from support import runner
from support.check import check_refused
from support.compare import assert_close, assert_equal
from support.wbm_samples import SAMPLES, control, integer_panels, products, table, weights

FASHION = runner.ROOT / "models/fashion_f32.tflite"
FREE = ("--shape", "image=?x?x?x4")


def wbm(model, *flags):
    with runner.converted(model, *flags) as file:
        return file.read_bytes()


def assert_same(actual, expected):
    for a, b in zip(actual, expected, strict=True):
        assert_equal(a, b)


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "float16"])
def test_gives_the_outputs_of_its_source(name):
    sample = SAMPLES[name]
    runs = sample.runs()
    file = wbm(sample.make(), *sample.flags)
    for isa in runner.isas()[1:]:
        expected = runner.stream(sample.make(), runs, isa=isa, flags=sample.flags)
        for outputs, wanted in zip(runner.stream(file, runs, isa=isa), expected, strict=True):
            assert_same(outputs, wanted)


@pytest.mark.parametrize("name", SAMPLES)
def test_same_input_gives_the_same_bytes(name):
    sample = SAMPLES[name]
    file = wbm(sample.make(), *sample.flags)
    assert file[4:8] == b"WBM1"
    assert wbm(sample.make(), *sample.flags, "--threads", "2") == file


@pytest.mark.parametrize("model", [control, products])
def test_description_survives(model):
    before, after = runner.inspect(model()), runner.inspect(wbm(model()))
    for key in ("inputs", "outputs", "variables"):
        assert after[key] == before[key]


def test_entry_points_scaling_and_labels_survive(zoo):
    for name in ("lyra_quantizer_f32", "deeplabv3_257_f32", "mobilenet_v2_nchw_int8"):
        source = zoo / f"{name}.tflite"
        before, after = (runner.inspect(each)["entry_points"] for each in (source, wbm(source)))
        for a, b in zip(before, after, strict=True):
            assert [a[k] for k in ("name", "inputs", "outputs")] == [
                b[k] for k in ("name", "inputs", "outputs")
            ]
    source = zoo / "deeplabv3_257_f32.tflite"
    assert zipfile.ZipFile(io.BytesIO(source.read_bytes())).read("labelmap.txt") in wbm(source)


def test_a_file_can_be_converted_again():
    x = [weights(2, 5, 7, 4)]
    pinned = wbm(wbm(products(), *FREE), "--shape", "image=2x5x7x4")
    assert_same(runner.run(pinned, x), runner.run(products(), x, flags=FREE))
    check_refused(pinned, "the model takes", [weights(1, 5, 7, 4)])


def test_loading_pins_only_what_is_dynamic():
    file, x = wbm(products()), [weights(3, 6, 6, 4)]
    pinned = runner.run(file, x, flags=["--shape", "image=3x6x6x4"])
    assert_same(pinned, runner.run(products(), x))
    for shape in ("1x7x6x4", "1x?x6x4", "1x6x6"):
        with pytest.raises(runner.RunnerError, match="convert the source with that shape"):
            runner.inspect(file, "--shape", f"image={shape}")


def test_options_act_on_loading_as_on_converting(tmp_path):
    x = weights(1, 6, 6, 4)
    np.save(tmp_path / "x.npy", x)
    inner = runner.inspect(products())["entry_points"][0]["nodes"][0]["outputs"][0]["name"]
    cases = [
        (products, ["--layout", "image=nchw"], [x.transpose(0, 3, 1, 2)]),
        (products, ["--output", inner], [x]),
        (integer_panels, ["--float-inputs", "--float-outputs"], [weights(2, 22)]),
    ]
    for model, flags, inputs in cases:
        expected = runner.run(model(), inputs, flags=flags)
        assert_same(runner.run(wbm(model(), *flags), inputs), expected)
        assert_same(runner.run(wbm(model()), inputs, flags=flags), expected)
    (fixed,) = runner.run(wbm(products()), [], flags=["--constant", f"image={tmp_path}/x.npy"])
    assert_close(fixed, runner.run(products(), [x])[0], 1e-5)


def test_float16_halves_the_file_and_reports_the_drift(tmp_path):
    source, rows = tmp_path / "table.tflite", np.array([3, 200, 77], np.int32)
    source.write_bytes(bytes(table()))
    np.save(tmp_path / "rows.npy", rows)
    flags = ["--float16-weights", "--input", tmp_path / "rows.npy", "--json"]
    report = json.loads(runner.output_of("convert", source, tmp_path / "out.wbm", *flags))
    assert report["float16_weights"] == 256 * 8 + 40 * 8
    assert report["file_bytes"] == (tmp_path / "out.wbm").stat().st_size < 0.6 * len(wbm(source))
    (narrow,), (wide,) = (runner.run(each, [rows]) for each in (tmp_path / "out.wbm", source))
    assert report["drift"][0]["largest_difference"] == pytest.approx(np.abs(narrow - wide).max())
    rounded = [weights(*shape).astype(np.float16).astype(float) for shape in [(256, 8), (40, 8)]]
    assert_close(narrow, (rounded[0][rows] @ rounded[1].T).astype(np.float32), 1e-6)


def test_newer_file_says_which_version_it_needs():
    file = wbm(products())
    check_refused(file[:8] + struct.pack("<I", 7) + file[12:], "needs version 7 .* up to version 1")
    check_refused(file.replace(b"MatMul", b"MatMuX"), "operator 'MatMuX': version 1")


def test_truncated_file_is_refused():
    file = wbm(products())
    for length in (8, 23, 200, len(file) - 1):
        check_refused(file[:length], "truncated")


def test_packed_constant_of_the_wrong_size_is_refused():
    file = wbm(integer_panels())
    size = 32 * 24 + 18 * 4
    assert file.count(struct.pack("<Q", size)) == 1
    for wrong in (18 * 22, size + 4):
        damaged = file.replace(struct.pack("<Q", size), struct.pack("<Q", wrong))
        check_refused(damaged, f"Int8Panels takes {size} bytes, but it has {wrong}")


@pytest.mark.parametrize("killed", [False, True])
def test_full_disk_or_kill_leaves_the_earlier_file(tmp_path, killed):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    out = tmp_path / "out.wbm"
    out.write_bytes(b"earlier")
    command = [*runner.COMMAND, "convert", FASHION, out]
    result = subprocess.run(command, preexec_fn=limit_files, capture_output=True, text=True)
    assert result.returncode == (-signal.SIGXFSZ if killed else 1)
    assert killed or "cannot write the file" in result.stderr
    assert out.read_bytes() == b"earlier"
    runner.output_of("convert", FASHION, out)
    assert list(tmp_path.iterdir()) == [out]


def test_bad_destinations(tmp_path):
    source = tmp_path / "model.tflite"
    source.write_bytes(FASHION.read_bytes())
    cases = {
        tmp_path: "not a regular file",
        tmp_path / "a/b": "cannot create",
        source: "the source",
    }
    for out, message in cases.items():
        with pytest.raises(runner.RunnerError, match=message):
            runner.output_of("convert", source, out)
    assert runner.call("convert", source, tmp_path / "x", "--isa", "portable").returncode == 2
