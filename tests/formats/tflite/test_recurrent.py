"""LSTM, RNN and SVDF against LiteRT, each over 20 runs in a row."""

import numpy as np
import pytest
from support import runner
from support.check import check_refused, check_stream
from support.compare import assert_equal
from support.litert import LiteRt, random_array
from support.tflite_builder import Model, Type, int8, int16

STEPS, BATCH, DEPTH = 3, 2, 7
# Rounding errors feed back through the state.
FLOAT_TOLERANCE = 2e-5
# A state that lies on a tie may be quantized either way, which moves a sum by this share.
DYNAMIC_TOLERANCE = 1 / 127
FLOAT_KINDS = ["float", "symmetric", "asymmetric"]


class Layers:
    """Makes weights of one kind: "float", "integer", or dynamic range by how it quantizes."""

    def __init__(self, rng, kind, batch=BATCH):
        self.model, self.rng, self.kind, self.batch = Model(), rng, kind, batch
        self.is_integer = kind == "integer"

    def input(self, *shape):
        return self.model.input(shape, int8(1 / 64, 5) if self.is_integer else np.float32)

    def sequence(self, time_major, depth=DEPTH, steps=STEPS):
        return self.input(*((steps, self.batch) if time_major else (self.batch, steps)), depth)

    def floats(self, *shape):
        return self.model.constant(random_array(self.rng, shape) / 2)

    def integers(self, dtype, largest, *shape, bound=0.5):
        values = self.rng.integers(-largest, largest, shape, endpoint=True)
        scale = bound * self.rng.uniform(0.5, 1) / largest
        return self.model.constant(values, Type(dtype, scale))

    def weights(self, *shape):
        if self.kind == "float":
            return self.floats(*shape)
        return self.integers(np.uint8 if self.kind == "legacy" else np.int8, 127, *shape)

    def words(self, *shape, bound=0.5):
        """Weights that an integer operator has in 16 bits."""
        if self.is_integer:
            return self.integers(np.int16, 32767, *shape, bound=bound)
        return self.weights(*shape)

    def bias(self, size, largest=5000):
        return self.integers(np.int32, largest, size) if self.is_integer else self.floats(size)

    def finish(self, name, inputs, outs=(np.float32,), **options):
        options["asymmetric_quantize_inputs"] = self.kind == "asymmetric"
        self.model.output(*self.model.ops(name, inputs, outs, **options))
        return self.model

    def check(self, runs=20):
        tolerance = FLOAT_TOLERANCE if self.kind == "float" else DYNAMIC_TOLERANCE
        outputs = check_stream(self.model, runs, tolerance=tolerance)
        assert len(np.unique([run[0] for run in outputs])) > 5, "the case shows nothing"


class Lstm:
    """The inputs of one direction of an LSTM."""

    def __init__(self, layers, features, cells=9, depth=DEPTH, cell_scale=2**-11):
        self.layers, self.cells = layers, cells
        self.coupled = "cifg" in features
        hidden = 5 if "projection" in features else cells
        self.weights = self.per_gate(lambda: layers.weights(cells, depth))
        if "diagonal" in features:
            self.weights += self.per_gate(lambda: layers.floats(cells))
        else:
            self.weights += self.per_gate(lambda: layers.weights(cells, hidden))
        peepholes = self.per_gate(lambda: layers.words(cells))[:3]
        self.weights += peepholes if "peephole" in features else [None] * 3
        self.weights += self.per_gate(lambda: layers.bias(cells, 5000))
        self.weights.append(layers.weights(hidden, cells) if "projection" in features else None)
        self.weights.append(layers.bias(hidden) if "projection_bias" in features else None)

        self.norms = [None] * 4
        if "norm" in features and layers.is_integer:
            self.norms = self.per_gate(lambda: layers.words(cells, bound=1.5))
        elif "norm" in features:
            self.norms = self.per_gate(lambda: layers.floats(cells))
        self.output = int8(1 / 120, -3) if layers.is_integer else np.float32
        cell = int16(cell_scale) if layers.is_integer else np.float32
        self.states = [
            layers.model.variable((layers.batch, hidden), self.output),
            layers.model.variable((layers.batch, cells), cell),
        ]
        self.options = {"fused_activation_function": "TANH"}
        if "clips" in features:
            self.options |= {"cell_clip": 0.4, "proj_clip": 0.3}
        if layers.is_integer:
            unprojected = int8(1 / 150, 9) if "projection" in features else self.output
            gates = [int16(scale) for scale in (3e-4, 2e-4, 4e-4, 2.5e-4)]
            self.options["intermediates"] = [*gates, unprojected]

    def per_gate(self, make):
        return [None if self.coupled else make(), make(), make(), make()]

    def finish(self, name, x, **options):
        inputs = [x, *self.weights, *self.states, *self.norms]
        return self.layers.finish(name, inputs, [self.output], **self.options | options)


SEQUENCE_LSTM = "UNIDIRECTIONAL_SEQUENCE_LSTM"
EVERYTHING = "peephole projection projection_bias clips"


@pytest.mark.parametrize("kind", [*FLOAT_KINDS, "integer"])
@pytest.mark.parametrize(
    ("features", "time_major"),
    [
        ("", False),
        ("cifg clips", True),
        ("projection", False),
        (EVERYTHING, True),
        ("norm cifg " + EVERYTHING, False),
        ("norm", True),
    ],
)
def test_sequence_lstm(rng, kind, features, time_major):
    layers = Layers(rng, kind)
    features = features.split()
    # LiteRT's integer peepholes take the hidden size for the cell count.
    cells = 5 if layers.is_integer and "peephole" in features else 19
    Lstm(layers, features, cells).finish(
        SEQUENCE_LSTM, layers.sequence(time_major), time_major=time_major
    )
    layers.check()


@pytest.mark.parametrize("kind", [*FLOAT_KINDS, "legacy", "integer"])
def test_single_step_lstm(rng, kind):
    layers = Layers(rng, kind)
    Lstm(layers, ["norm", *EVERYTHING.split()], 5).finish("LSTM", layers.input(BATCH, DEPTH))
    layers.check()


# With NONE, LiteRT's LSTM reads a buffer that it has not written, so it is no oracle for that.
@pytest.mark.parametrize("activation", ["RELU", "RELU6", "RELU_N1_TO_1"])
def test_lstm_activations(rng, activation):
    layers = Layers(rng, "float")
    Lstm(layers, ["clips"]).finish(
        SEQUENCE_LSTM, layers.sequence(False), fused_activation_function=activation
    )
    layers.check()


@pytest.mark.parametrize("kind", ["float", "symmetric"])
def test_diagonal_recurrent_weights(rng, kind):
    layers = Layers(rng, kind)
    Lstm(layers, ["diagonal"]).finish(
        SEQUENCE_LSTM, layers.sequence(False), diagonal_recurrent_tensors=True
    )
    layers.check()


@pytest.mark.parametrize("exponent", range(-15, -8))
def test_integer_lstm_has_litert_s_very_bits(rng, exponent):
    layers = Layers(rng, "integer")
    lstm = Lstm(layers, [], cells=33, cell_scale=2.0**exponent)
    check_stream(lstm.finish(SEQUENCE_LSTM, layers.sequence(False, steps=10)), steps=0)


@pytest.mark.parametrize("steps", [1, 11])
def test_dynamic_sequence_length(rng, steps):
    layers = Layers(rng, "float")
    Lstm(layers, []).finish(SEQUENCE_LSTM, layers.sequence(False, steps=-1))
    layers.check([[random_array(rng, (BATCH, steps, DEPTH))] for _ in range(20)])


def test_weights_that_are_inputs(rng):
    layers = Layers(rng, "float")
    layers.weights = layers.input
    Lstm(layers, EVERYTHING.split()).finish(SEQUENCE_LSTM, layers.sequence(True), time_major=True)
    layers.check()


TWO_WAYS = [
    (True, False, None),
    (False, True, None),
    (True, True, "weighted"),
    (False, False, "weighted"),
    (True, False, "backward"),
]


@pytest.mark.parametrize("kind", FLOAT_KINDS)
@pytest.mark.parametrize(("time_major", "merged", "auxiliary"), TWO_WAYS)
def test_two_way_lstm(rng, kind, time_major, merged, auxiliary):
    # With the batch first and merged outputs, LiteRT looks for later samples' states out of bounds.
    layers = Layers(rng, kind, 1 if merged and not time_major else BATCH)
    x = layers.sequence(time_major)
    features = ["peephole"] if merged else EVERYTHING.split()
    ways = [Lstm(layers, features), Lstm(layers, ["cifg"] if merged else features)]
    inputs = [x, *ways[0].weights, *ways[1].weights, *ways[0].states, *ways[1].states]
    inputs.append(layers.sequence(time_major) if auxiliary else None)
    for way in ways:
        weights = way.per_gate(lambda way=way: layers.weights(way.cells, DEPTH))
        inputs += weights if auxiliary == "weighted" else [None] * 4
    options = ways[0].options | {"time_major": time_major, "merge_outputs": merged}
    layers.finish("BIDIRECTIONAL_SEQUENCE_LSTM", inputs, [np.float32] * (2 - merged), **options)
    layers.check()


def rnn_inputs(layers, units):
    weights = [layers.weights(units, DEPTH), layers.weights(units, units)]
    return [*weights, layers.floats(units), layers.model.variable((BATCH, units))]


@pytest.mark.parametrize("kind", FLOAT_KINDS)
@pytest.mark.parametrize(
    ("time_major", "activation"),
    [(None, "RELU"), (None, "NONE"), (False, "TANH"), (True, "RELU_N1_TO_1")],
)
def test_rnn(rng, kind, time_major, activation):
    layers = Layers(rng, kind)
    options = {"fused_activation_function": activation}
    if time_major is None:
        layers.finish("RNN", [layers.input(BATCH, DEPTH), *rnn_inputs(layers, 6)], **options)
    else:
        inputs = [layers.sequence(time_major), *rnn_inputs(layers, 6)]
        layers.finish("UNIDIRECTIONAL_SEQUENCE_RNN", inputs, time_major=time_major, **options)
    layers.check()


@pytest.mark.parametrize("kind", ["float", "asymmetric"])
@pytest.mark.parametrize(("time_major", "merged", "auxiliary"), TWO_WAYS)
def test_two_way_rnn(rng, kind, time_major, merged, auxiliary):
    layers = Layers(rng, kind)
    # With time first and int8 weights, LiteRT wrongly runs the whole sequence once for each step.
    steps = 1 if time_major and kind != "float" else STEPS
    x = layers.sequence(time_major, steps=steps)
    inputs = [x, *rnn_inputs(layers, 6), *rnn_inputs(layers, 4)]
    inputs.append(layers.sequence(time_major, steps=steps) if auxiliary else None)
    inputs += [layers.weights(n, DEPTH) if auxiliary == "weighted" else None for n in (6, 4)]
    options = {
        "time_major": time_major,
        "merge_outputs": merged,
        "fused_activation_function": "TANH",
    }
    layers.finish("BIDIRECTIONAL_SEQUENCE_RNN", inputs, [np.float32] * (2 - merged), **options)
    layers.check()


def svdf(layers, rank, memory, has_bias=True, **options):
    filters = 12
    inputs = [
        layers.input(BATCH, DEPTH),
        layers.weights(filters, DEPTH),
        layers.words(filters, memory),
        layers.bias(filters // max(rank, 1), 10**7) if has_bias else None,
        layers.model.variable(
            (BATCH, filters * memory), int16(1e-3) if layers.is_integer else np.float32
        ),
    ]
    output = int8(0.02, -20) if layers.is_integer else np.float32
    options = {"rank": rank, "fused_activation_function": "RELU"} | options
    return layers.finish("SVDF", inputs, [output], **options)


@pytest.mark.parametrize("kind", [*FLOAT_KINDS, "integer"])
@pytest.mark.parametrize(
    ("rank", "memory", "has_bias"), [(1, 8, True), (3, 5, False), (2, 1, True)]
)
def test_svdf(rng, kind, rank, memory, has_bias):
    layers = Layers(rng, kind)
    svdf(layers, rank, memory, has_bias)
    layers.check()


@pytest.mark.parametrize("name", ["mnist_lstm_int8", "keyword_svdf_int8"])
def test_integer_zoo_models_keep_their_state(zoo, name):
    oracle = LiteRt(zoo / f"{name}.tflite")
    runs = [oracle.random_inputs(seed) for seed in range(20)]
    ours = runner.stream(zoo / f"{name}.tflite", runs)
    for inputs, outputs in zip(runs, ours, strict=True):
        assert_equal(outputs[0], oracle.run(inputs)[0])


def test_bad_lstms(rng):
    def refused(pattern, kind="float", change=None, features=(), cell_scale=2**-11, **options):
        layers = Layers(rng, kind)
        lstm = Lstm(layers, features, cell_scale=cell_scale)
        if change:
            index, shape = change
            lstm.weights[index] = shape and layers.weights(*shape)
        check_refused(lstm.finish(SEQUENCE_LSTM, layers.sequence(False), **options), pattern)

    refused("input 2", change=(1, None))
    refused("input 3 is float32", change=(2, (9, 8)))
    refused("all its weights and its bias, or none", change=(0, None))
    refused("input 10", change=(8, (9,)))
    refused("projection weights", change=(15, (5, 8)), features=["projection"])
    refused("projection", change=(15, None), features=["projection"])
    refused("clips are -1", cell_clip=-1.0)
    refused("activation is number 5", fused_activation_function="SIGN_BIT")
    refused("batch size", time_major=True)
    refused("must be TANH", "integer", fused_activation_function="RELU")
    refused("0 intermediates", "integer", intermediates=[])
    refused("power of 2", "integer", cell_scale=0.003)
    refused(r"2\^-3", "integer", cell_scale=0.125)


@pytest.mark.parametrize("rank", [0, -1, 5])
def test_bad_svdf_rank(rng, rank):
    check_refused(svdf(Layers(rng, "float"), rank, 4), f"the rank is {rank}")


@pytest.mark.parametrize("batch", ["3", "?"])
@pytest.mark.parametrize("kind", ["float", "integer"])
@pytest.mark.parametrize("name", ["LSTM", "SVDF"])
def test_state_follows_the_batch_that_the_caller_sets(rng, name, kind, batch):
    layers = Layers(rng, kind, batch=1 if name == "LSTM" else BATCH)
    if name == "LSTM":
        Lstm(layers, []).finish(name, layers.input(1, DEPTH))
    else:
        svdf(layers, 2, 4)
    port = runner.inspect(layers.model)["inputs"][0]
    runs = [[random_array(rng, (3, DEPTH), port["type"])] for _ in range(5)]
    flags = ["--shape", f"{port['name']}={batch}x{DEPTH}"]
    together = np.stack([run[0] for run in runner.stream(layers.model, runs, flags=flags)])
    for row in range(3):
        oracle = LiteRt(layers.model)
        alone = [oracle.run([x[[row] * layers.batch]])[0][0] for (x,) in runs]
        margin = 1 if layers.is_integer else FLOAT_TOLERANCE
        np.testing.assert_allclose(together[:, row] * 1.0, np.stack(alone) * 1.0, atol=margin)
