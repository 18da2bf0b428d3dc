"""Pictures as inputs, against the same steps in OpenCV, on each instruction set."""

import itertools
import re
import subprocess

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import runner
from support.picture_calls import ENCODINGS, FITS, FORMATS, Input, Options, Picture
from support.tflite_builder import Type, int8, uint8

# In levels of 0..255. Frames are noise, so a position that is off by 1/1000 of a pixel exceeds it.
SAMPLING_ERROR = 0.1
# OpenCV converts colours to whole levels, with coefficients of three decimals.
CONVERSION_ERROR = 0.7

PACKED = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "grey": (1, cv2.COLOR_GRAY2RGB),
}
YUV = {
    "nv12": cv2.COLOR_YUV2RGB_NV12,
    "nv21": cv2.COLOR_YUV2RGB_NV21,
    "yuv420": cv2.COLOR_YUV2RGB_I420,
}
TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
FLOAT = Type(np.float32)


def noise(rng, low, high, *shape):
    return rng.integers(low, high, shape, np.uint8, endpoint=True)


def yuv_planes(rng, width, height, vivid=False):
    """Unless vivid, no colour is clipped, so converting and resizing may come in either order."""
    luma, chroma = ((16, 255), (0, 255)) if vivid else ((80, 170), (96, 160))
    half = ((height + 1) // 2, (width + 1) // 2)
    return noise(rng, *luma, height, width), noise(rng, *chroma, *half), noise(rng, *chroma, *half)


def arrange(format, y, u, v):
    if format == "yuv420":
        return [y, u, v]
    return [y, np.dstack([u, v] if format == "nv12" else [v, u])]


def frame(rng, format, width=150, height=86, vivid=False):
    """A picture, and what OpenCV makes of it in RGB."""
    if format in PACKED:
        channels, code = PACKED[format]
        planes = [noise(rng, 0, 255, height, width, channels)]
        rgb = planes[0] if code is None else cv2.cvtColor(planes[0], code)
    else:
        # OpenCV takes only even sizes.
        even_width, even_height = width + width % 2, height + height % 2
        planes = arrange(format, *yuv_planes(rng, even_width, even_height, vivid))
        rgb = cv2.cvtColor(one_block(planes).reshape(-1, even_width), YUV[format])
        planes[0], rgb = planes[0][:height, :width].copy(), rgb[:height, :width]
    return Picture(format, width, height, planes), rgb.astype(np.float32)


def one_block(planes):
    return np.concatenate([plane.ravel() for plane in planes])


def with_gaps(rng, plane, pixel_gap, row_gap):
    """The same pixels, with noise between them."""
    height, width, channels = np.atleast_3d(plane).shape
    row = width * (channels + pixel_gap)
    rows = noise(rng, 0, 255, height, row + row_gap)
    view = rows[:, :row].reshape(height, width, -1)[..., :channels]
    view[:] = np.atleast_3d(plane)
    return view


def cut_region(rgb, options, size):
    """Samples the region, and pads the pixels whose middles lie outside the frame."""
    x, y, width, height, angle = options.region
    turn = np.vstack([cv2.getRotationMatrix2D((x - 0.5, y - 0.5), -angle, 1), [0, 0, 1]])
    across, down = width / size[0], height / size[1]
    left, top = x - width / 2 + (across - 1) / 2, y - height / 2 + (down - 1) / 2
    matrix = (turn @ [[across, 0, left], [0, down, top], [0, 0, 1]])[:2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cut = cv2.warpAffine(rgb, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    if not options.repeat_edges:
        middles = np.dstack(np.meshgrid(*(np.arange(n, dtype=float) for n in size)))
        middles = cv2.transform(middles, matrix) + 0.5
        cut[((middles < 0) | (middles > rgb.shape[1::-1])).any(-1)] = options.padding
    return cut


def opencv_steps(rgb, options, width, height):
    """The input in floats, as [height, width, 3]. Sizes for a crop must come out whole."""
    sideways = options.rotation % 180 != 0
    source = np.array(options.region[2:4] if options.region else rgb.shape[1::-1])
    size = np.array((height, width) if sideways else (width, height))
    if options.fit != "stretch":
        scales = size / source
        scale = scales.min() if options.fit == "letterbox" else scales.max()
        size = np.round(source * scale).astype(int)
    size = tuple(size.tolist())
    image = cut_region(rgb, options, size) if options.region else cv2.resize(rgb, size)
    if options.rotation:
        image = cv2.rotate(image, TURNS[options.rotation])
    if options.mirror:
        image = cv2.flip(image, 1)
    rows, columns = height - image.shape[0], width - image.shape[1]
    if options.fit == "crop":
        image = image[-rows // 2 :, -columns // 2 :][:height, :width]
    else:
        bars = (rows // 2, rows - rows // 2, columns // 2, columns - columns // 2)
        image = cv2.copyMakeBorder(image, *bars, cv2.BORDER_CONSTANT, value=options.padding)
    return cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if options.channel_order == "bgr" else image


def check(picture, rgb, options, width=52, height=44, channels=3, kind=FLOAT, planar=False):
    expected = opencv_steps(rgb, options, width, height)
    if channels == 1:
        expected = cv2.cvtColor(expected, cv2.COLOR_RGB2GRAY)[..., None]
    steps = np.array(options.deviation[:channels]) * (kind.scale or 1)
    expected = (expected - options.mean[:channels]) / steps + kind.zero_point
    allowed = (SAMPLING_ERROR + (CONVERSION_ERROR if picture.format in YUV else 0)) / steps
    if kind.scale:
        limits = np.iinfo(kind.dtype)
        expected, allowed = expected.clip(limits.min, limits.max), allowed + 0.5
    shape = (1, channels, height, width) if planar else (1, height, width, channels)
    for isa in runner.isas():
        actual = Input(shape, kind, isa).fill(picture, options)[0]
        error = np.abs((actual.transpose(1, 2, 0) if planar else actual) - expected) / allowed
        assert error.max() <= 1, f"{isa}, {options}"


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("fit", FITS)
def test_turns_mirrors_and_fits(rng, format, fit):
    picture, rgb = frame(rng, format, 160, 80)
    for rotation, mirror in itertools.product((0, 90, 180, 270), (False, True)):
        check(picture, rgb, Options(None, rotation, mirror, fit, padding=(9, 114, 250)))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("size", [(1, 1), (2, 2), (3, 5), (33, 17), (300, 7)])
def test_small_and_odd_frames(rng, format, size):
    picture, rgb = frame(rng, format, *size)
    for width, height in [size, (2, 2), (301, 19)]:
        check(picture, rgb, Options(), width, height)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("pixel_gap", [0, 1, 2, 7])
def test_row_and_pixel_strides(rng, format, pixel_gap):
    picture, rgb = frame(rng, format)
    planes = [with_gaps(rng, plane, pixel_gap, 5 + i) for i, plane in enumerate(picture.planes)]
    for options in (Options(), Options(rotation=90), Options((70, 40, 60, 50, 21))):
        check(Picture(format, picture.width, picture.height, planes), rgb, options)


@pytest.mark.parametrize("format", YUV)
@pytest.mark.parametrize("row_gap", [0, 10])
def test_yuv_in_one_block(rng, format, row_gap):
    wide, rgb = frame(rng, format, 150 + row_gap)
    block = one_block(wide.planes).reshape(-1, wide.width)
    check(Picture(format, 150, wide.height, [block]), rgb[:, :150], Options())


@pytest.mark.parametrize(("format", "u", "v"), [("nv12", 0, 1), ("nv21", 1, 0)])
def test_androids_interleaved_planes(rng, format, u, v):
    picture, rgb = frame(rng, format)
    y, pairs = picture.planes
    planes = [y, pairs[..., u], pairs[..., v]]
    check(Picture("yuv420", picture.width, picture.height, planes), rgb, Options())


@pytest.mark.parametrize("format", YUV)
def test_colours_out_of_range_are_clipped(rng, format):
    picture, rgb = frame(rng, format, vivid=True)
    check(picture, rgb, Options(), picture.width, picture.height)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_yuv_encodings(rng, encoding):
    y, u, v = yuv_planes(rng, 150, 86)
    yuv = np.dstack([y, *(cv2.resize(c, (150, 86), None, 0, 0, cv2.INTER_NEAREST) for c in (u, v))])
    # OpenCV has no BT.709, so these are the standards' own numbers.
    matrix = {
        "bt601": [[1, 0, 1.402], [1, -0.344136, -0.714136], [1, 1.772, 0]],
        "bt709": [[1, 0, 1.5748], [1, -0.187324, -0.468124], [1, 1.8556, 0]],
    }[encoding[:5]]
    values = yuv - [0.0, 128, 128]
    if encoding.endswith("video"):
        values = (values - [16, 0, 0]) * 255 / [219, 224, 224]
    rgb = cv2.transform(values, np.array(matrix)).astype(np.float32)
    check(Picture("yuv420", 150, 86, [y, u, v], encoding), rgb, Options())


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("repeat_edges", [False, True])
def test_regions_inside_and_across_the_edges(rng, format, repeat_edges):
    picture, rgb = frame(rng, format)
    for region, rotation, mirror, fit in [
        ((70.25, 41.5, 40, 30, 0), 0, False, "stretch"),
        ((75, 43, 50, 40, 17), 0, False, "stretch"),
        ((10.25, 80.5, 90, 70, 0), 180, False, "letterbox"),
        ((140, 5, 80, 40, -131), 90, True, "letterbox"),
        ((75, 43, 200, 100, 200), 270, False, "crop"),
        ((20.25, 30.25, 64, 64, 90), 0, True, "stretch"),
        ((-300, 20, 30, 30, 5), 0, False, "stretch"),
    ]:
        options = Options(region, rotation, mirror, fit, False, (200, 30, 77), repeat_edges)
        check(picture, rgb, options)


@pytest.mark.parametrize("format", ["rgb", "bgra", "grey", "nv21"])
@pytest.mark.parametrize("kind", [FLOAT, int8(0.015, -14), uint8(0.02, 114)], ids=str)
@pytest.mark.parametrize("planar", [False, True])
def test_normalizing_quantizing_and_layouts(rng, format, kind, planar):
    picture, rgb = frame(rng, format)
    scaling = {"mean": (123.7, 116.3, 103.5), "deviation": (58.4, 47.1, 67.4)}
    for channels, order in [(3, "rgb"), (3, "bgr"), (1, "rgb")]:
        options = Options(fit="letterbox", padding=(0, 90, 255), channel_order=order, **scaling)
        check(picture, rgb, options, channels=channels, kind=kind, planar=planar)


@pytest.mark.parametrize("format", FORMATS)
def test_a_camera_frame(rng, format):
    picture, rgb = frame(rng, format, 1280, 720)
    check(picture, rgb, Options(rotation=90, mirror=True), 224, 224)
    check(picture, rgb, Options(fit="letterbox"), 640, 640, kind=uint8(1, 0))


@pytest.mark.parametrize("format", ["rgb", "nv12"])
def test_antialiasing_is_a_triangle_filter(rng, format):
    picture, rgb = frame(rng, format, 150, 84)
    triangle = np.float32([1, 2, 3, 2, 1]) / 9
    # The filter is cut off at the edges, and what is left of it still sums to 1.
    sums, weights = (
        cv2.sepFilter2D(image, -1, triangle, triangle, borderType=cv2.BORDER_CONSTANT)
        for image in (rgb, np.ones_like(rgb))
    )
    check(picture, sums / weights, Options(antialias=True), 50, 28)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("region", [None, (120, 60, 90, 45, 33)])
def test_the_transform_says_where_opencv_took_each_pixel(fit, rotation, region):
    # Each pixel of this frame holds its own middle, and its blue tells it from padding.
    x, y = np.meshgrid(np.arange(240) + 0.5, np.arange(120) + 0.5)
    options = Options(region, rotation, rotation > 90, fit)
    sources = opencv_steps(np.dstack([x, y, np.ones_like(x)]).astype(np.float32), options, 52, 44)
    image = Input((1, 44, 52, 3), FLOAT, "portable")
    image.fill(Picture("grey", 240, 120, [np.zeros((120, 240), np.uint8)]), options)
    middles = np.dstack(np.meshgrid(np.arange(52) + 0.5, np.arange(44) + 0.5))
    shown = sources[..., 2] > 0
    assert shown.mean() > 0.4
    assert_allclose(cv2.transform(middles, image.to_frame())[shown], sources[shown, :2], atol=1e-3)


def test_the_manuals_snippet_compiles():
    (snippet,) = re.findall(
        r"```cpp\n(.*?)```", (runner.ROOT / "docs/pictures.md").read_text(), re.S
    )
    command = ["c++", "-std=c++20", "-fsyntax-only", "-I", runner.ROOT / "include", "-xc++", "-"]
    subprocess.run(command, input=snippet, text=True, check=True)
