"""Races `SetPicture` against the same steps in OpenCV, on a 1280x720 frame and one thread.

    PYTHONPATH=tests build/venv/bin/python benchmarks/pictures.py [--only TEXT] [--isa NAME]

OpenCV gets the quickest of several ways, with its buffers made beforehand. The two then take turns,
and the table has the medians of their CPU time. It exits with 1 if OpenCV wins a case.
"""

import argparse
import itertools
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import cv2
import numpy as np
from support import runner
from support.litert import Array
from support.picture_calls import Input, Options, Picture
from support.tflite_builder import Type, int8, uint8

WIDTH, HEIGHT = 1280, 720
FLOAT, INT8, UINT8 = Type(np.float32), int8(1, -128), uint8(1, 0)
SIGNED = Options(mean=(127.5, 127.5, 127.5), deviation=(127.5, 127.5, 127.5))
UNIT = Options(deviation=(255, 255, 255))
IMAGENET = Options(mean=(123.7, 116.3, 103.5), deviation=(58.4, 57.1, 57.4))
FACE = replace(UNIT, region=(600, 340, 400, 400, 17))
TO_RGB = {
    "bgr": cv2.COLOR_BGR2RGB,
    "rgba": cv2.COLOR_RGBA2RGB,
    "bgra": cv2.COLOR_BGRA2RGB,
    "nv12": cv2.COLOR_YUV2RGB_NV12,
    "nv21": cv2.COLOR_YUV2RGB_NV21,
    "yuv420": cv2.COLOR_YUV2RGB_I420,
}

Steps = list[Callable[[], Any]]


@dataclass(frozen=True)
class Case:
    format: str
    side: int
    kind: Type
    options: Options = Options()
    planar: bool = False

    @property
    def channels(self) -> int:
        return 1 if self.format == "grey" else 3

    @property
    def shape(self) -> tuple[int, ...]:
        square = (self.side, self.side)
        return (1, self.channels, *square) if self.planar else (1, *square, self.channels)

    def __str__(self) -> str:
        options = self.options
        steps = [
            "tilted region" if options.region else options.fit,
            *([f"turn {options.rotation}"] if options.rotation else []),
            *(["mirror"] if options.mirror else []),
        ]
        tensor = f"{np.dtype(self.kind.dtype).name} {'NCHW' if self.planar else 'NHWC'}"
        return f"{self.format} | {', '.join(steps)} | {self.side}x{self.side} {tensor}"


CASES = [
    Case("rgb", 224, UINT8),
    Case("rgb", 224, FLOAT, SIGNED),
    Case("rgb", 640, UINT8, Options(fit="letterbox")),
    Case("rgb", 192, FLOAT, FACE),
    Case("bgr", 224, FLOAT, replace(IMAGENET, fit="crop"), planar=True),
    Case("bgr", 640, FLOAT, replace(UNIT, fit="letterbox"), planar=True),
    Case("rgba", 224, INT8, Options(rotation=90)),
    Case("rgba", 320, UINT8, Options(fit="letterbox")),
    Case("bgra", 256, FLOAT, replace(UNIT, mirror=True)),
    Case("bgra", 192, FLOAT, FACE),
    Case("bgra", 640, FLOAT, replace(UNIT, fit="letterbox")),
    Case("grey", 96, INT8),
    Case("grey", 224, FLOAT, UNIT),
    Case("nv12", 224, UINT8),
    Case("nv12", 640, INT8, Options(fit="letterbox")),
    Case("nv12", 640, FLOAT, replace(UNIT, fit="letterbox"), planar=True),
    Case("nv21", 224, FLOAT, replace(SIGNED, rotation=90)),
    Case("nv21", 128, FLOAT, replace(SIGNED, rotation=270, mirror=True, fit="letterbox")),
    Case("nv21", 640, INT8, Options(rotation=90, fit="letterbox")),
    Case("nv21", 192, FLOAT, FACE),
    Case("yuv420", 300, UINT8),
    Case("yuv420", 512, UINT8),
    Case("yuv420", 224, INT8, Options(rotation=90, fit="crop")),
]


def new(*shape: int, dtype: Any = np.uint8) -> Array:
    """Zeros, followed in their `base` by a 0 and a 255 for `convert`."""
    flat = np.zeros(np.prod(shape) + 2, dtype)
    flat[-1] = 127 if dtype == np.int8 else 255
    return flat[:-2].reshape(shape)


def yuv_planes(format: str, block: Array) -> list[Array]:
    height, width = block.shape[0] * 2 // 3, block.shape[1]
    if format == "yuv420":
        return [block[:height], *block[height:].reshape(2, height // 2, width // 2)]
    return [block[:height], block[height:].reshape(height // 2, width // 2, 2)]


def make_frame(format: str) -> Array:
    """Smooth, so that ways which sample chroma differently still agree."""
    coarse = np.random.default_rng(0).integers(40, 216, (5, 8, 4), np.uint8)
    rgba = cv2.resize(coarse, (WIDTH, HEIGHT))
    if format in ("nv12", "nv21", "yuv420"):
        block = cv2.cvtColor(rgba, cv2.COLOR_RGBA2YUV_I420)
        if format != "yuv420":
            block[HEIGHT:] = np.dstack(yuv_planes("yuv420", block)[1:]).reshape(-1, WIDTH)
        return block
    return np.ascontiguousarray(rgba[..., 0] if format == "grey" else rgba[..., : len(format)])


def sample(case: Case, source: Array, target: Array) -> Callable[[], Any]:
    """Resizes or warps a plane of the frame, which may be one of half the size."""
    size = target.shape[1::-1]
    if case.options.region:
        x, y, side, _, angle = case.options.region
        scale = source.shape[1] / WIDTH
        centre = np.array([x, y]) * scale - 0.5
        matrix = cv2.getRotationMatrix2D(tuple(centre), angle, size[0] / (side * scale))
        matrix[:, 2] += (size[0] - 1) / 2 - centre
        return partial(cv2.warpAffine, source, matrix, size, target)
    if case.options.fit == "crop":
        margin = (source.shape[1] - source.shape[0]) // 2
        source = source[:, margin:-margin]
    return partial(cv2.resize, source, size, target)


def ways_to_sample(case: Case, frame: Array, target: Array) -> Iterator[Steps]:
    """From the frame to small RGB, or grey."""
    if case.format not in TO_RGB:
        yield [sample(case, frame, target)]
        return
    code, (height, width) = TO_RGB[case.format], target.shape[:2]
    whole = new(HEIGHT, WIDTH, 3)
    yield [partial(cv2.cvtColor, frame, code, whole), sample(case, whole, target)]
    if frame.ndim == 3:
        small = new(height, width, frame.shape[2])
        steps = [sample(case, frame, small)]
    else:
        # This keeps only a quarter of the chroma that Weebill samples.
        small = new(height * 3 // 2, width)
        pairs = zip(yuv_planes(case.format, frame), yuv_planes(case.format, small), strict=True)
        steps = [sample(case, *pair) for pair in pairs]
    yield [*steps, partial(cv2.cvtColor, small, code, target)]


def ways_to_bytes(case: Case, frame: Array, image: Array) -> Iterator[Steps]:
    """From the frame to an upright image. Its bars are black already."""
    options = case.options
    height = case.side * HEIGHT // WIDTH if options.fit == "letterbox" else case.side
    rows = slice((case.side - height) // 2, (case.side + height) // 2)
    if not options.rotation and not options.mirror:
        yield from ways_to_sample(case, frame, image[rows])
        return
    small = new(height, *image.shape[1:])
    target = image[:, rows] if options.rotation else image[rows]
    turns: dict[tuple[int, bool], Steps] = {
        (0, True): [partial(cv2.flip, small, 1, target)],
        (90, False): [partial(cv2.rotate, small, cv2.ROTATE_90_CLOCKWISE, target)],
        (270, True): [partial(cv2.flip, small, -1, small), partial(cv2.transpose, small, target)],
    }
    for steps in ways_to_sample(case, frame, small):
        yield steps + turns[options.rotation, options.mirror]


def convert(source: Array, target: Array, levels: Array) -> Callable[[], Any]:
    """`Mat::convertTo`, which Python reaches only by `normalize`, after a quick pass for the range.

    `source` is from `new`, so its range is 0..255, and `target` gets two more elements.
    """
    assert source.base is not None
    depth = cv2.CV_32F if target.dtype == np.float32 else cv2.CV_8S
    black, white = float(levels[0]), float(levels[255])
    row = target[None, : source.size + 2]
    return partial(cv2.normalize, source.base[None], row, black, white, cv2.NORM_MINMAX, depth)


def ways_to_numbers(case: Case, image: Array, output: Array) -> Iterator[Steps]:
    """From the image to the tensor."""
    options, flat = case.options, output.base
    assert flat is not None
    levels = (np.arange(256)[:, None] - options.mean) / options.deviation + case.kind.zero_point
    tables = np.ascontiguousarray(levels.T, case.kind.dtype)
    if case.kind == UINT8:
        yield []
    elif case.planar:
        planes = [new(case.side, case.side) for _ in range(3)]
        split: Steps = [partial(cv2.split, image, planes)]
        area = case.side**2
        yield split + [convert(planes[c], flat[c * area :], tables[c]) for c in range(3)]
        yield split + [partial(cv2.LUT, planes[c], tables[c], output[0, c]) for c in range(3)]
        scale = tuple(1 / np.array(options.deviation))
        parameters = cv2.dnn.Image2BlobParams(scale, (case.side, case.side), options.mean)
        yield [partial(cv2.dnn.blobFromImageWithParams, image, output, parameters)]
    else:
        yield [convert(image, flat, tables[0])]
        yield [partial(cv2.LUT, image, tables[0], output[0])]
        if case.kind == INT8:
            row = image.reshape(1, -1)
            signs = np.full_like(row, 128)
            yield [partial(cv2.bitwise_xor, row, signs, output.reshape(1, -1).view(np.uint8))]


def microseconds(steps: Sequence[Callable[[], Any]], calls: int = 5) -> float:
    for step in steps:  # The rival has just had the cache.
        step()
    start = time.thread_time_ns()
    for _ in range(calls):
        for step in steps:
            step()
    return (time.thread_time_ns() - start) / calls / 1000


def best_of_opencv(case: Case, frame: Array, expected: Array) -> Steps:
    image = new(case.side, case.side, case.channels)
    output = image[None] if case.kind == UINT8 else new(*case.shape, dtype=case.kind.dtype)
    ways = itertools.product(
        ways_to_bytes(case, frame, image), ways_to_numbers(case, image, output)
    )
    timed = []
    for first, second in ways:
        image[:] = output[:] = 0
        steps = first + second
        timed.append((min(microseconds(steps, 2) for _ in range(3)), steps))
        levels = np.abs(output - expected.astype(float)).mean() * case.options.deviation[0]
        assert levels < 2, f"{case}: OpenCV's result is {levels} levels from ours"
    return min(timed, key=lambda pair: pair[0])[1]


def race(case: Case, isa: str, rounds: int) -> tuple[float, float]:
    frame = make_frame(case.format)
    picture = Picture(case.format, WIDTH, HEIGHT, [frame])
    image = Input(case.shape, case.kind, isa)
    theirs = best_of_opencv(case, frame, image.fill(picture, case.options))
    ours = [image.prepare(picture, case.options)]
    times = np.median([(microseconds(ours), microseconds(theirs)) for _ in range(rounds)], axis=0)
    return times[0], times[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default="", help="the cases whose rows have this text")
    parser.add_argument("--isa", default=runner.isas()[-1], help="caps Weebill alone")
    parser.add_argument("--rounds", type=int, default=51)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    print(f"Weebill on {arguments.isa}, and OpenCV {cv2.__version__}\n")
    print("| frame | steps | input | Weebill, µs | OpenCV, µs | speed-up |")
    print("| --- | --- | --- | ---: | ---: | ---: |")
    lost = False
    for case in CASES:
        if arguments.only in str(case):
            ours, theirs = race(case, arguments.isa, arguments.rounds)
            print(f"| {case} | {ours:.0f} | {theirs:.0f} | {theirs / ours:.2f} |", flush=True)
            lost |= ours > theirs
    return int(lost)


if __name__ == "__main__":
    sys.exit(main())
