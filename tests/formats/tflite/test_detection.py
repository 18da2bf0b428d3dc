"""Box decoding and suppression, and MediaPipe's pooling with indices."""

import struct

import numpy as np
import pytest
from flatbuffers import flexbuffers
from support import runner
from support.check import check, check_refused
from support.compare import assert_close
from support.litert import LiteRt, random_array
from support.tflite_builder import Model, uint8

ANCHORS = 120
OPTIONS = {
    "num_classes": 5,
    "max_detections": 30,
    "max_classes_per_detection": 1,
    "nms_score_threshold": 0.3,
    "nms_iou_threshold": 0.4,
    "y_scale": 10.0,
    "x_scale": 8.0,
    "h_scale": 5.0,
    "w_scale": 4.0,
}


def detector(options, *, quantized=False, columns=6, code_length=4):
    g = Model()
    anchors = np.random.default_rng(1).uniform(0.2, 0.6, (ANCHORS, 4))
    codes, scores = (uint8(0.02), uint8(1 / 256, 0)) if quantized else (np.float32, np.float32)
    inputs = [
        g.input((1, ANCHORS, code_length), codes),
        g.input((1, ANCHORS, columns), scores),
        g.constant(anchors * 256, scores) if quantized else g.constant(anchors, np.float32),
    ]
    if isinstance(options, dict):
        options = bytes(flexbuffers.Dumps(OPTIONS | options))
    name = "TFLite_Detection_PostProcess"
    g.output(*g.ops(name, inputs, [np.float32] * 4, custom_options=options))
    return g


@pytest.mark.parametrize("quantized", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"max_detections": 10},
        {"nms_score_threshold": 0.95},
        {"use_regular_nms": True},
        {"use_regular_nms": True, "detections_per_class": 3, "nms_iou_threshold": 0.1},
        {"num_classes": 6, "nms_iou_threshold": 0.7},
    ],
)
def test_detection(options, quantized):
    compare_detections(detector(options, quantized=quantized))


def test_detection_of_several_classes_with_keypoints():
    compare_detections(detector({"max_classes_per_detection": 3}, code_length=6), slots_each=3)


def compare_detections(g, slots_each=1):
    oracle = LiteRt(g)
    inputs = oracle.random_inputs()
    *expected, count = oracle.run(inputs)
    used = int(count[0]) * slots_each
    assert used > 0
    for isa in runner.isas():
        *actual, found = runner.run(g, inputs, isa=isa)
        assert found == count
        for ours, theirs in zip(actual, expected, strict=True):
            # LiteRT leaves the slots past the count unwritten.
            theirs[:, used:] = 0
            assert_close(ours, theirs, 1e-6)


@pytest.mark.parametrize("regular", [False, True])
def test_detection_passes_over_nan(regular):
    rng = np.random.default_rng(1)
    codes, scores = random_array(rng, (1, ANCHORS, 4)), random_array(rng, (1, ANCHORS, 6))
    g = detector({"use_regular_nms": regular})
    lost = rng.random(scores.shape) < 0.5
    expected = runner.run(g, [codes, np.where(lost, -1, scores)])
    actual = runner.run(g, [codes, np.where(lost, np.nan, scores)])
    for ours, wanted in zip(actual, expected, strict=True):
        assert_close(ours, wanted, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (b"\x01\x02\xff\x24\x01", "no FlexBuffer map"),
        (b"", "no FlexBuffer map"),
        pytest.param(bytes(flexbuffers.Dumps({"a": "a" * 16384})), "no FlexBuffer map", id="long"),
        ({"num_classes": "five"}, "'num_classes' must be a number"),
        ({"max_detections": 1e20}, "'max_detections' must be a number"),
        ({"max_detections": -1}, "max_detections is -1"),
        ({"max_classes_per_detection": 0}, "must be positive"),
        ({"num_classes": 7}, "is 6, but must be at least 7"),
        ({"num_classes": 4}, "is 4, but must be at least 5"),
        ({"nms_iou_threshold": 0.0}, "overlap threshold is 0"),
        ({"h_scale": 0.0}, "box scale is 0"),
    ],
)
def test_bad_detection_options(options, message):
    check_refused(detector(options), message)


def test_non_max_suppression():
    g = Model()
    inputs = [g.input((60, 4)), g.input((60,))]
    most = g.input((), np.int32)
    for size, overlap, score in [(10, 0.5, 0.0), (80, 0.1, -0.5), (0, 0.5, 0.0), (5, 0.3, 2.0)]:
        arguments = [*inputs, size, overlap, score]
        g.output(*g.ops("NON_MAX_SUPPRESSION_V4", arguments, [np.int32, np.int32]))
    outputs = [np.int32, np.float32, np.int32]
    for size, sigma in [(40, 0.0), (40, 0.2), (most, 0.5)]:
        g.output(*g.ops("NON_MAX_SUPPRESSION_V5", [*inputs, size, 0.6, 0.2, sigma], outputs))
    check(g, [*LiteRt(g).random_inputs()[:2], np.array(50, np.int32)])


def pool_options(padding, stride, window):
    return struct.pack("6i4i", padding, *stride[::-1], *window[::-1], 0, 0, 0, 0, 0)


@pytest.mark.parametrize(("padding", "window"), [(1, (2, 2)), (2, (3, 2))])
def test_pooling_and_unpooling(padding, window):
    g = Model()
    options = pool_options(padding, window, window)
    pooled = (1, 12 // window[0], 8 // window[1], 5)
    outputs = [g.tensor(pooled, np.float32), g.tensor(pooled, np.float32)]
    g.ops("MaxPoolingWithArgmax2D", [g.input((1, 12, 8, 5))], outputs, custom_options=options)
    spread = g.tensor((1, 12, 8, 5), np.float32)
    options = pool_options(2, window, window)
    g.output(outputs[0], *g.ops("MaxUnpooling2D", outputs, [spread], custom_options=options))
    check(g, path="xnnpack", tolerance=0)


def test_pooling_gives_places_in_padded_windows():
    g = Model()
    options = pool_options(1, (1, 1), (1, 3))
    x = g.input((1, 1, 4, 1))
    g.output(*g.ops("MaxPoolingWithArgmax2D", [x], [np.float32] * 2, custom_options=options))
    values, places = runner.run(g, [np.float32([-1, -3, -2, 0]).reshape(1, 1, 4, 1)])
    assert values.ravel().tolist() == [-1, -1, 0, 0]
    assert places.ravel().tolist() == pytest.approx([1.1, 0.1, 2.1, 1.1])


@pytest.mark.parametrize("place", [4, -1, np.nan])
def test_unpooling_checks_places(place):
    g = Model()
    x = g.input((1, 1, 1, 1))
    g.output(g.op("MaxUnpooling2D", [x, x], custom_options=pool_options(1, (2, 2), (2, 2))))
    check_refused(g, "below 4", [np.full((1, 1, 1, 1), place, np.float32)])
