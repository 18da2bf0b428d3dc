"""LSTM, GRU and RNN against ONNX Runtime."""

import numpy as np
import pytest
from support import runner
from support.check import check_refused, check_results
from support.onnx_builder import Input, one_node
from support.onnx_check import check_onnx
from support.onnx_runtime import OnnxRuntime

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
DEPTH = 5
UNITS = 6


def layer(op, *, bias=True, states=True, peepholes=False, lengths=None, **attributes):
    rng = np.random.default_rng(0)
    directions = 2 if attributes.get("direction") == "bidirectional" else 1
    rows = GATES[op] * UNITS
    batch_first = attributes.get("layout") == 1

    def weights(*shape):
        return rng.uniform(-0.7, 0.7, (directions, *shape)).astype(np.float32)

    state = ["batch", directions, UNITS] if batch_first else [directions, "batch", UNITS]
    count = 2 if op == "LSTM" else 1
    operands = [
        Input(["batch", "steps", DEPTH] if batch_first else ["steps", "batch", DEPTH]),
        weights(rows, DEPTH),
        weights(rows, UNITS),
        weights(2 * rows) if bias else None,
        lengths,
        *[Input(state) if states else None] * count,
        *([weights(3 * UNITS)] if peepholes else []),
    ]
    return one_node(op, *operands, outputs=1 + count, hidden_size=UNITS, **attributes)


@pytest.mark.parametrize(
    ("op", "options"),
    [
        ("RNN", {"bias": False, "states": False}),
        ("RNN", {"direction": "bidirectional", "activations": ["Relu", "Sigmoid"], "clip": 0.8}),
        ("GRU", {"direction": "reverse", "states": False}),
        ("GRU", {"direction": "bidirectional", "linear_before_reset": 1}),
        ("GRU", {"linear_before_reset": 1, "clip": 0.5, "bias": False}),
        ("GRU", {"clip": 0.5, "activations": ["HardSigmoid", "Softsign"]}),
        ("LSTM", {"direction": "bidirectional"}),
        ("LSTM", {"direction": "reverse", "peepholes": True, "clip": 0.4, "states": False}),
        ("LSTM", {"input_forget": 1, "peepholes": True}),
        (
            "LSTM",
            {
                "direction": "bidirectional",
                "activations": ["HardSigmoid", "LeakyRelu", "ScaledTanh", "Tanh", "Elu", "Affine"],
                "activation_alpha": [0.3, 0.1, 1.5, 0.7, 0.6],
                "activation_beta": [0.4, 0.8, 0.2],
            },
        ),
        ("RNN", {"activations": ["ThresholdedRelu"], "activation_alpha": [0.1]}),
        ("RNN", {"activations": ["Softplus"]}),
    ],
)
def test_layers(op, options):
    check_onnx(layer(op, **options), sizes=[{"steps": 7, "batch": 3}], tolerance=2e-5)


@pytest.mark.parametrize("op", GATES)
def test_uneven_lengths(op):
    lengths = np.array([4, 4, 1, 0, 6, 2], np.int32)
    model = layer(op, lengths=lengths, direction="bidirectional")
    check_onnx(model, sizes=[{"steps": 6, "batch": 6}], tolerance=2e-5)


@pytest.mark.parametrize("op", GATES)
def test_batch_first(op):
    """ONNX Runtime refuses this layout, so it runs the same layer with its steps first."""
    first = layer(op, direction="bidirectional")
    oracle = OnnxRuntime(first)
    inputs = oracle.random_inputs(sizes={"steps": 4, "batch": 3})
    sequence, *states = oracle.run(inputs)
    expected = [sequence.transpose(2, 0, 1, 3), *(state.swapaxes(0, 1) for state in states)]
    model = layer(op, direction="bidirectional", layout=1)
    swapped = [array.swapaxes(0, 1) for array in inputs]
    check_results(model, [swapped], [expected], 2e-5, [0] * len(expected))


def test_a_direction_is_one_product_and_one_walk():
    nodes = runner.nodes(layer("GRU", linear_before_reset=1))
    assert [node["op"] for node in nodes if node["op"] != "Reshape"] == ["MatMul", "Gru"]


@pytest.mark.parametrize("length", [-1, 3])
def test_a_length_must_fit(length):
    model = layer("GRU", states=False, lengths=Input(["batch"], np.int32))
    inputs = [np.zeros((2, 1, DEPTH), np.float32), np.array([length], np.int32)]
    check_refused(model, f"length is {length}, but must be from 0 to 2", inputs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"activations": ["Tanh", "Swish"]}, "activation 'Swish'"),
        ({"activations": ["Tanh"]}, "1 activations, but must be 2"),
        ({"clip": -1.0}, "clip is -1"),
        ({"direction": "sideways"}, "sideways"),
    ],
)
def test_bad_attributes(options, message):
    check_refused(layer("GRU", **options), message)


def test_any_number_of_outputs_may_be_left_out(rng):
    weights = rng.uniform(-1, 1, (1, 2, 2)).astype(np.float32)
    g = one_node("RNN", Input([3, 1, 2]), weights, weights, hidden_size=2)
    inputs = [rng.uniform(-1, 1, (3, 1, 2)).astype(np.float32)]
    (expected,) = runner.run(g.unchecked(), inputs)
    g.graph.node[0].output.extend([""] * 500_000)
    np.testing.assert_array_equal(runner.run(g.unchecked(), inputs)[0], expected)
