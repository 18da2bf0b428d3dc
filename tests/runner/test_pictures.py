"""Pictures as inputs, against Pillow."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image, ImageOps
from support.tflite_builder import int8, int16, uint8

AS_IS = ("--mean", 0, "--std", 1)


@pytest.fixture
def pixels(rng):
    return rng.integers(0, 256, (12, 17, 3), np.uint8)


@pytest.fixture
def picture(pixels):
    return Image.fromarray(pixels)


def fed(work, path, shape, *flags, kind=np.float32):
    (output,), notes = work.outputs(work.identity(shape, kind), "--input", path, *flags)
    return output, notes


@pytest.mark.parametrize("size", [(5, 4), (40, 31), (1, 1), (17, 3)])
def test_resizing_is_pillows_bilinear(work, picture, size):
    output, notes = fed(work, work.save(picture), (1, size[1], size[0], 3), *AS_IS)
    bands = [band.convert("F").resize(size, Image.Resampling.BILINEAR) for band in picture.split()]
    assert_allclose(output[0], np.stack(bands, -1), atol=1e-3)
    assert f"17x12 resized to {size[0]}x{size[1]}" in notes


@pytest.mark.parametrize(
    ("shape", "arrange"),
    [
        ((-1, -1, -1, 3), lambda p: p[None]),
        ((1, -1, -1, -1), lambda p: p[None]),
        ((1, 3, -1, -1), lambda p: p.transpose(2, 0, 1)[None]),
        ((2, 12, 17, 3), lambda p: np.stack([p, p])),
        ((12, 17, 3), lambda p: p),
        ((3, 12, 17), lambda p: p.transpose(2, 0, 1)),
    ],
)
def test_layouts_and_dynamic_sizes(work, picture, pixels, shape, arrange):
    output, _ = fed(work, work.save(picture), shape, *AS_IS)
    assert_allclose(output, arrange(pixels), atol=1e-3)


@pytest.mark.parametrize("shape", [(1, 12, 17, 1), (1, 1, 12, 17), (-1, 12, 17), (12, 17)])
def test_grey_inputs(work, picture, shape):
    output, _ = fed(work, work.save(picture), shape, *AS_IS)
    assert_allclose(output.squeeze(), picture.convert("L"), atol=2)


@pytest.mark.parametrize(
    ("mode", "name", "options"),
    [
        ("L", "grey.png", {}),
        ("1", "bits.png", {}),
        ("P", "palette.png", {}),
        ("P", "palette.gif", {}),
        ("RGBA", "alpha.png", {}),
        ("RGB", "plain.bmp", {}),
        ("L", "grey.bmp", {}),
        ("RGB", "progressive.jpg", {"progressive": True, "subsampling": 0}),
        ("CMYK", "print.jpg", {}),
    ],
)
def test_formats(work, picture, mode, name, options):
    path = work.save(picture.convert(mode), name, **options)
    output, _ = fed(work, path, (12, 17, 3), *AS_IS)
    with Image.open(path) as saved:
        assert_allclose(output, saved.convert("RGB"), atol=3 if name.endswith("jpg") else 1e-3)


def test_sixteen_bits_are_kept(work, rng):
    deep = rng.integers(0, 65536, (4, 5), np.uint16)
    output, _ = fed(work, work.save(Image.fromarray(deep)), (4, 5), *AS_IS)
    assert_allclose(output, deep / 257, atol=1e-3)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turn(work, picture, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = work.save(picture, "turned.jpg", exif=exif, subsampling=0)
    output, _ = fed(work, path, (-1, -1, 3), *AS_IS)
    with Image.open(path) as saved:
        assert_allclose(output, ImageOps.exif_transpose(saved), atol=3)


@pytest.mark.parametrize(
    ("kind", "expected", "note"),
    [
        (np.float32, lambda p: p / 127.5 - 1, "-1..1"),
        (np.float16, lambda p: (p / 127.5 - 1).astype(np.float16), "-1..1"),
        (uint8(0.5), lambda p: p, "0..255"),
        (int8(0.5, 3), lambda p: p - 128, "-128..127"),
        (int16(0.5), lambda p: p * 257 - 32768, "-32768..32767"),
        (np.int32, lambda p: p, "0..255"),
    ],
)
def test_default_scaling(work, picture, pixels, kind, expected, note):
    output, notes = fed(work, work.save(picture), pixels.shape, kind=kind)
    assert_allclose(output, expected(pixels.astype(int)), atol=1e-6)
    assert f"scaled to {note}, the default" in notes


def test_mean_and_std_for_each_channel_then_quantized(work, picture, pixels):
    flags = ("--mean", "120,110,-5", "--deviation", "60,50,40")
    output, notes = fed(work, work.save(picture), pixels.shape, *flags, kind=int8(0.03125, 7))
    real = (pixels - np.array([120, 110, -5])) / [60, 50, 40]
    assert_array_equal(output, np.clip(np.round(real * 32) + 7, -128, 127))
    assert "from the command line, then quantized" in notes


def test_scaling_from_metadata(zoo, work, picture):
    _, notes = work.outputs(zoo / "mobilenet_v1_025_224_f32.tflite", "--input", work.save(picture))
    assert "mean 127.5 and deviation 127.5 from the model's metadata" in notes


@pytest.mark.parametrize("flags", [("--deviation", 0), ("--mean", "1,2"), ("--mean", "nan")])
def test_unusable_scaling(work, picture, flags):
    model = work.identity((4, 4, 3))
    assert "cannot be scaled" in work.refusal(
        2, "run", model, "--input", work.save(picture), *flags
    )


@pytest.mark.parametrize("name", ["cut.png", "cut.jpg", "cut.bmp"])
def test_truncated_pictures(work, picture, name):
    path = work.save(picture, name)
    path.write_bytes(path.read_bytes()[:-60])
    assert "picture" in work.refusal(1, "run", work.identity((4, 4, 3)), "--input", path)


def test_what_is_no_picture_or_takes_none(work, picture):
    text = work.save(b"<html>")
    assert "JPEG, PNG" in work.refusal(1, "run", work.identity((4, 4, 3)), "--input", text)
    flat = work.identity((1, 784))
    assert "cannot take a picture" in work.refusal(1, "run", flat, "--input", work.save(picture))
