"""That pictures and their options reach the engine, whose own tests check the arithmetic."""

import numpy as np
import pytest
import weebill
from PIL import Image
from support import python_models as models
from support.compare import assert_equal
from support.litert import random_array


@pytest.fixture
def fill():
    executor = weebill.Model(models.identity([1, "h", "w", 3], np.uint8)).executor()

    def call(picture, **options):
        executor.set_picture("x", picture, **options)
        return executor.run().popitem()[1][0]

    return call


@pytest.fixture
def rgb(rng):
    return random_array(rng, (6, 8, 3), np.uint8)


def test_packed_pixels_with_any_strides(fill, rgb):
    rgba = np.dstack([rgb, rgb[..., 0]])
    views = [rgb, rgb[1:5, 2:7], rgb[::2, ::3], rgb[::-1, ::-1, ::-1], rgb.swapaxes(0, 1)]
    for view in [*views, rgba[..., :3], rgb[:1, :1], np.broadcast_to(rgb[0, 0], (2, 2, 3))]:
        assert_equal(fill(view), view)
    assert_equal(fill(rgba), rgb)
    assert_equal(fill(rgb, format="bgr"), rgb[..., ::-1])
    assert_equal(fill(rgba, format="bgra", channel_order="bgr"), rgb)
    assert_equal(fill(rgb[..., 1]), rgb[..., [1, 1, 1]])
    palette = Image.fromarray(rgb).quantize(16)
    assert_equal(fill(palette), np.asarray(palette.convert("RGB")))


def test_yuv_in_planes_or_in_one_block(fill, rng):
    y, uv = random_array(rng, (6, 8), np.uint8), random_array(rng, (3, 4, 2), np.uint8)
    u, v = uv[..., 0], uv[..., 1]
    expected = fill([y, u.copy(), v.copy()], format="yuv420")
    assert_equal(fill([y, u, v], format="yuv420"), expected)
    assert_equal(fill([y, uv], format="nv12"), expected)
    assert_equal(fill([y, uv[..., ::-1]], format="nv21"), expected)
    for format, chroma in [("nv12", uv), ("yuv420", np.stack([u, v]))]:
        assert_equal(fill(np.vstack([y, chroma.reshape(3, 8)]), format=format), expected)
    neutral = [np.full((2, 2), 16, np.uint8), np.full((1, 1, 2), 128, np.uint8)]
    assert (fill(neutral, format="nv12") == 16).all()
    assert (fill(neutral, format="nv12", encoding="bt709_video") == 0).all()


def test_geometry(fill, rgb):
    assert_equal(fill(rgb, rotation=90), np.rot90(rgb, -1))
    assert_equal(fill(rgb, mirror=True), rgb[:, ::-1])
    assert_equal(fill(rgb, region=weebill.Region(3, 2, 4, 2)), rgb[1:3, 1:5])
    assert_equal(fill(rgb, width=6, height=6, fit="crop"), rgb[:, 1:7])
    boxed = fill(rgb, width=8, height=8, fit="letterbox", padding=(1, 2, 3))
    assert_equal(boxed[1:7], rgb)
    assert (boxed[[0, 7]] == [1, 2, 3]).all()
    assert_equal(fill(rgb, region=weebill.Region(4, -2.5, 8, 1), repeat_edges=True), rgb[:1])
    assert (fill(rgb, width=2, antialias=True) != fill(rgb, width=2)).any()


def test_normalization_and_the_way_back(rgb):
    executor = weebill.Model(models.identity([1, 8, 6, 3])).executor()
    for normalization, expected in [
        (weebill.Normalization((1, 2, 3), 4), (rgb - np.float32([1, 2, 3])) / 4),
        (weebill.Normalization.to_range(-2, 1), rgb / 85 - 2),
    ]:
        transform = executor.set_picture(0, rgb, rotation=90, normalization=normalization)
        result = executor.run().popitem()[1][0]
        np.testing.assert_allclose(result, np.rot90(expected, -1), atol=1e-5)
    assert (transform.width, transform.height) == (6, 8)
    np.testing.assert_allclose(transform.to_frame([[0, 0], [6, 8]]), [[0, 6], [8, 0]], atol=1e-5)
    np.testing.assert_allclose(transform.to_frame([0, 0, 2, 1]), [0, 4, 1, 6], atol=1e-5)


def test_wrong_pictures_are_refused(fill, rgb):
    y = rgb[..., 0]
    for picture, options, message in [
        (rgb / 255, {}, "must hold uint8, not float64"),
        (rgb[None], {}, r"not \[1, 6, 8, 3\]"),
        (rgb[..., :2], {}, r"not \[6, 8, 2\]"),
        (rgb[:0], {}, "0"),
        (rgb, {"format": "rgba"}, r"must be \[6, 8, 4\]"),
        (rgb, {"format": "cmyk"}, "'cmyk'"),
        (rgb, {"rotation": 45}, "45"),
        (rgb, {"padding": 256}, "256"),
        (y[:5], {"format": "nv12"}, "list of planes"),
        ([y], {"format": "nv12"}, "2 planes, not 1"),
        ([y, y, y], {"format": "yuv420"}, r"must be \[3, 4, 1\]"),
    ]:
        with pytest.raises(weebill.InvalidArgumentError, match=message):
            fill(picture, **options)
