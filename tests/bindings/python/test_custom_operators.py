import gc
import weakref

import numpy as np
import pytest
import weebill
from support import python_models as models
from support import tflite_builder


def same_shape(query):
    return [(query.dtypes[0], query.shapes[0])]


def load(run, shape_rule=same_shape, **attributes):
    operator = weebill.CustomOperator("com.example.Swish", shape_rule, run)
    return weebill.Model(models.swish(**attributes), custom_operators=[operator])


def test_attributes_and_inputs_arrive_on_any_thread():
    def run(call):
        assert call.attributes == {"scale": (1.5,), "axes": (1, 2), "mode": "fast"}
        call.inputs[0][...] *= call.attributes["scale"][0]
        return call.inputs

    executor = load(run, scale=1.5, axes=[1, 2], mode="fast").executor(threads=2)
    gc.collect()
    samples = [np.arange(count, dtype=np.float32) for count in range(40)]
    (results,) = executor.run_lists([samples]).values()
    assert [result.tolist() for result in results] == [(1.5 * each).tolist() for each in samples]


def test_tflite_options_arrive():
    model = tflite_builder.Model()
    model.output(model.op("Options", [model.input([1], np.uint8)], custom_options=b"abc"))
    operator = weebill.CustomOperator(
        "Options", lambda query: [("uint8", [len(query.options)])], lambda c: [list(c.options)]
    )
    executor = weebill.Model(bytes(model), custom_operators=[operator]).executor()
    assert executor.run([[0]]).popitem()[1].tobytes() == b"abc"


def test_scales_arrive():
    model = tflite_builder.Model()
    x = model.input([1], tflite_builder.int8(0.5, 3))
    model.output(model.op("Rescale", [x], tflite_builder.int8(0.25, -1), custom_options=b""))

    def run(call):
        (given,), (wanted,) = call.input_scales, call.output_scales
        real = (call.inputs[0] - given.zero_point) * given.scale
        return [(real / wanted.scale + wanted.zero_point).astype(np.int8)]

    operator = weebill.CustomOperator("Rescale", same_shape, run)
    executor = weebill.Model(bytes(model), custom_operators=[operator]).executor()
    assert executor.run([[13]]).popitem()[1].tolist() == [19]


def test_a_shape_may_come_from_data():
    def rule(query):
        (x,) = query.inputs
        return [(np.float32, [None if x is None else (x > 0).sum()])]

    executor = load(lambda call: [call.inputs[0][call.inputs[0] > 0]], rule).executor()
    assert executor.run([[1, -1, 2]]).popitem()[1].tolist() == [1, 2]
    assert executor.run([[0, -1, 2]]).popitem()[1].tolist() == [2]


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda call: [], "length 1, not 0"),
        (lambda call: 5, "must be a sequence"),
        (lambda call: [np.zeros(2)], "float64"),
        (lambda call: [[1.0]], r"shape \[1\], but the shape rule gave \[2\]"),
    ],
)
def test_a_wrong_result_is_an_error(run, message):
    with pytest.raises(weebill.InvalidArgumentError, match=message):
        load(run).executor().run([[1, 2]])


def test_an_exception_is_the_cause_and_an_interrupt_passes_through():
    with pytest.raises(weebill.Error, match="ZeroDivisionError") as caught:
        load(None, lambda query: 1 / 0)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)

    def interrupt(call):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load(interrupt).executor().run([[1]])


def test_an_operator_that_refers_to_its_model_is_collected():
    def make():
        model = load(lambda call: model)
        return weakref.ref(model)

    alive = make()
    gc.collect()
    assert alive() is None
