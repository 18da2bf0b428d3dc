"""What the node cases leave out: old opsets, constant arguments, dynamic shapes, bad input."""

import numpy as np
import pytest
from support import runner
from support.check import check_refused
from support.onnx_builder import Input, OnnxModel, one_node
from support.onnx_check import check_onnx

IMAGE = Input(["n", 3, "h", 4])
ROWS = Input(["n", 6])
INTS = Input(["n", 6], np.int32)


def many(opset, *nodes):
    """One model with an output for each (operator, operands, attributes), which saves processes."""
    model = OnnxModel(opset)
    for op, operands, attributes in nodes:
        model.output(model.node(op, *operands, **attributes))
    return model


@pytest.mark.parametrize("opset", [7, 11, 13])
def test_softmax_family(opset):
    names = ["Softmax", "LogSoftmax", "Hardmax"]
    axes = [None, 0, 2, 3]
    check_onnx(many(opset, *((op, [IMAGE], {"axis": axis}) for op in names for axis in axes)))


def test_clip():
    check_onnx(many(7, ("Clip", [ROWS], {"min": -0.2}), ("Clip", [ROWS], {"min": 0.1, "max": 0.3})))
    bounds = [(0.0, 0.5), (None, 0.5), (0.5, -0.5), (Input([]), 0.5)]
    integers = ("Clip", [INTS, np.int32(-5), np.int32(9)], {})
    check_onnx(many(13, integers, *(("Clip", [ROWS, *pair], {}) for pair in bounds)))


def test_constant_operands():
    powers = [1.0, 2.0, 3.0, 4.0, 0.5, -0.5, -1.0, -2.0, 1.7, 2, [[[2.0]]]]
    extremes = [
        (op, operands, {}) for op in ("Min", "Max") for operands in ([ROWS, 0.2], [0.2, ROWS])
    ]
    check_onnx(many(15, *extremes, *(("Pow", [ROWS, power], {}) for power in powers)))


@pytest.mark.parametrize("alpha", [1 / 6, 0.2])
def test_hard_swish_as_a_product(alpha):
    model = OnnxModel(11)
    x = model.node("Mul", ROWS, 5.0)
    check_onnx(model.output(model.node("Mul", model.node("HardSigmoid", x, alpha=alpha), x)))


REDUCTIONS = ["L1", "L2", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]


@pytest.mark.parametrize("axes", [None, [1], [0, 2, -1]])
def test_reductions_by_attribute(axes):
    options = [{"axes": axes, "keepdims": keep} for keep in (0, 1)]
    model = many(11, *((f"Reduce{op}", [IMAGE], o) for op in REDUCTIONS for o in options))
    check_onnx(model, sizes=[1, 2])  # Longer products would leave the normal floats.


@pytest.mark.parametrize("keep", [0, 1])
def test_axes_from_data(keep, rng):
    model = OnnxModel(18)
    x, axes = model.input(IMAGE.shape), model.input([2], np.int64)
    model.output(*(model.node(f"Reduce{op}", x, axes, keepdims=keep) for op in REDUCTIONS))
    image = rng.uniform(-1, 1, [2, 3, 5, 4]).astype(np.float32)
    for given in ([0, 1], [-1, 1]):
        check_onnx(model, [image, np.array(given)])
    check_refused(model, "axes", [image, np.array([1, 4])])


def test_sums_and_ranks_along_an_axis():
    check_onnx(
        many(
            14,
            ("CumSum", [IMAGE, -2], {"exclusive": 1}),
            ("CumSum", [INTS, 0], {"reverse": 1}),
            ("ArgMax", [INTS], {"select_last_index": 1, "keepdims": 0}),
            ("ArgMin", [IMAGE], {"axis": 2}),
            ("LpNormalization", [IMAGE], {"axis": 1}),
            ("Trilu", [IMAGE, -1], {"upper": 0}),
            ("NonZero", [Input(["n", 3], bool)], {}),
            ("Compress", [IMAGE, Input(["h"], bool)], {"axis": 2}),
        )
    )
    check_onnx(one_node("TopK", IMAGE, opset=9, outputs=2, k=2, axis=1))
    check_onnx(one_node("TopK", INTS, [4], outputs=2, largest=0))


@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize("axis", [None, 1])
def test_unique(axis, order, rng):
    model = one_node("Unique", Input([2, "n", 2], np.int64), outputs=4, axis=axis, sorted=order)
    check_onnx(model, [rng.integers(-1, 1, [2, 20, 2])])


def test_indices_count_from_the_end(rng):
    indices = rng.integers(-3, 3, [2, 2, 1, 3])
    updates = Input(indices.shape)
    positions = np.array([[[-1, 0], [0, -2]], [[2, 1], [1, 0]]])
    model = many(
        18,
        ("GatherElements", [IMAGE, indices], {"axis": 1}),
        ("ScatterElements", [IMAGE, indices, updates], {"axis": 1, "reduction": "add"}),
        ("GatherND", [IMAGE, positions], {"batch_dims": 1}),
        ("ScatterND", [IMAGE, positions[0], Input([2, "h", 4])], {}),
        ("OneHot", [indices, 3, [0.5, 2.0]], {"axis": 1}),
    )
    check_onnx(model, sizes=[{"n": 2, "h": 2}, {"n": 2, "h": 7}])


@pytest.mark.parametrize("dtype", [np.float32, np.int64])
def test_einsum(dtype):
    cases = {
        "bhqd,bhkd->bhqk": [["n", 2, "s", 4], ["n", 2, "s", 4]],
        "...ij, ...jk": [["n", 1, 3, 4], [1, 2, 4, 5]],
        "i,j->ji": [["n"], [3]],
        "i,i": [["n"], ["n"]],
        "iaib->bi": [["n", 2, "n", 3]],
        "ii": [[3, 3]],
        "ab,bc,cd->da": [[2, "n"], ["n", 4], [4, 5]],
        "abc,dbe->a": [[2, 3, 4], [5, 3, 2]],
        "ba": [[2, 3]],
    }
    nodes = [
        ("Einsum", [Input(shape, dtype) for shape in shapes], {"equation": equation})
        for equation, shapes in cases.items()
    ]
    check_onnx(many(12, *nodes))


@pytest.mark.parametrize("mode", ["bilinear", "nearest", "bicubic"])
def test_grid_sample_beyond_the_edges(mode):
    model = OnnxModel(16)
    image, grid = model.input(IMAGE.shape), model.node("Mul", Input(["n", 6, "w", 2]), 3.0)
    for padding in ("zeros", "border", "reflection"):
        for align in (0, 1):
            options = {"mode": mode, "padding_mode": padding, "align_corners": align}
            model.output(model.node("GridSample", image, grid, **options))
    check_onnx(model, sizes=[2, 5])


@pytest.mark.parametrize("opset", [10, 16])
def test_roi_align(opset):
    regions = np.array([[0, 0, 7, 9], [-6, 1, 3, 2], [2, 2, 2, 2], [3, 1, 19, 30]], np.float32)
    options = [
        {"mode": mode, "sampling_ratio": ratio, "output_height": 2, "spatial_scale": 0.5}
        for mode in ("avg", "max")
        for ratio in (0, 2)
    ]
    operands = [IMAGE, regions, [1, 0, 0, 1]]
    check_onnx(many(opset, *(("RoiAlign", operands, o) for o in options)), sizes=[2, 7])


def test_suppression_by_class():
    boxes, scores = Input(["n", "boxes", 4]), Input(["n", 3, "boxes"])
    limits = [[], [2**63 - 1, 0.3], [4, 0.1, 0.0]]
    nodes = [("NonMaxSuppression", [boxes, scores, *limit], {}) for limit in limits]
    check_onnx(many(11, *nodes), sizes=[1, {"n": 2, "boxes": 40}])


def test_transforms_of_any_length():
    model = many(
        17,
        ("DFT", [Input([2, "s", 3, 1])], {"onesided": 1}),
        ("DFT", [Input([2, 3, "s", 2]), 12], {"axis": 2, "inverse": 1}),
        ("STFT", [Input([2, "t", 1]), 7, Input([20])], {}),
    )
    check_onnx(model, sizes=[{"s": 8, "t": 20}, {"s": 17, "t": 65}])


def test_random_numbers_follow_their_laws():
    like = Input(["n"])
    model = many(
        15,
        ("RandomNormalLike", [like], {"mean": 2.0, "scale": 3.0}),
        ("RandomNormalLike", [like], {}),
        ("RandomUniform", [], {"shape": [4000], "low": -1.0, "high": 3.0, "seed": 7.0}),
        ("Bernoulli", [like], {}),
        ("Multinomial", [np.log([[1, 3]], dtype=np.float32)], {"sample_size": 4000}),
    )
    first, second = runner.stream(model, [[np.full(4000, 0.2, np.float32)] * 3] * 2)
    np.testing.assert_allclose([x.mean() for x in first], [2, 0, 1, 0.2, 0.75], atol=0.15)
    np.testing.assert_allclose([x.std() for x in first], [3, 1, 1.155, 0.4, 0.433], rtol=0.05)
    assert abs(np.corrcoef(first[0], first[1])[0, 1]) < 0.1
    assert not any(map(np.array_equal, first, second))


@pytest.mark.parametrize(
    ("model", "pattern"),
    [
        (one_node("ReduceSum", ROWS, [2]), "axis"),
        (one_node("CumSum", ROWS, 2), "axis"),
        (one_node("Softmax", Input([])), "axis"),
        (one_node("TopK", ROWS, [7], outputs=2), "k elements"),
        (one_node("Einsum", ROWS, equation="ijk"), "rank 2"),
        (one_node("Einsum", ROWS, equation="ij->ii"), "must differ"),
        (one_node("Einsum", ROWS, ROWS, equation="i.j,ij"), "i.j"),
        (one_node("Einsum", Input([2, 3]), Input([4, 2]), equation="ij,jk"), "Einsum"),
        (one_node("GatherND", ROWS, [[0, 0, 0]]), "at most 2"),
        (one_node("GridSample", IMAGE, Input([1, 2, 2, 2]), mode="area"), "area"),
        (one_node("STFT", Input([1, 9, 1]), 0, None, 4), "step"),
        (one_node("RandomNormal", shape=[-1]), "-1"),
    ],
    ids=lambda value: value if isinstance(value, str) else value.graph.node[0].op_type,
)
def test_bad_arguments(model, pattern):
    check_refused(model, pattern)


@pytest.mark.parametrize("index", [-3, 2])
def test_indices_from_data_are_checked(index):
    model = one_node("ScatterND", [0.0, 0.0], Input([1, 1], np.int64), [1.0])
    check_refused(model, f"index.* {index}", [np.array([[index]])])
