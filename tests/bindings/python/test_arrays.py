"""NumPy in and out."""

import gc
import weakref

import numpy as np
import pytest
import weebill
from support import python_models as models
from support import tflite_builder
from support.compare import assert_equal
from support.litert import random_array

TYPES = ["bool", "float16", "float32", "float64", "complex64"]
TYPES += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def echo(value, shape, dtype):
    (result,) = weebill.Model(models.identity(shape, dtype)).executor().run({"x": value}).values()
    return result


def misaligned(array):
    block = np.empty(array.nbytes + 1, np.uint8)
    moved = block[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type_in_every_arrangement(dtype, rng):
    executor = weebill.Model(models.identity(["rows", "columns"], dtype)).executor()
    array = random_array(rng, (5, 6), dtype)
    swapped = array.astype(array.dtype.newbyteorder())
    arrangements = [array, array.T, array[::-1, ::2], array[:0], array[:, :0], swapped]
    arrangements += [misaligned(array), read_only(array), np.broadcast_to(array[0], (3, 6))]
    for value in arrangements:
        (result,) = executor.run([value]).values()
        assert_equal(result, value.astype(dtype))
        assert result.flags.owndata and result.flags.writeable and result.flags.c_contiguous
    for scalar in (array[0, 0], np.array(array[0, 0]), array[0, 0].item()):
        assert_equal(echo(scalar, [], dtype), np.array(array[0, 0]))


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (np.zeros(2), "float32"),
        (np.zeros(2, np.uint8), "float32"),
        (np.zeros(2, np.int64), "int32"),
        ([np.float64(1), np.float64(2)], "float32"),
        ([0.5, 1], "int32"),
        ([0, 1], "bool"),
        ([1j, 0], "float32"),
    ],
)
def test_another_type_is_refused(value, dtype):
    with pytest.raises(weebill.ElementTypeError, match=f"input 'x' .* the model takes {dtype}"):
        echo(value, [2], dtype)


@pytest.mark.parametrize(
    ("value", "dtype", "message"),
    [
        ([1, 256], "uint8", "256, which does not fit uint8"),
        ([1, -1], "uint64", "-1, which does not fit"),
        ([1, 1e6], "float16", "does not fit float16"),
        ([1, 2**70], "int64", "more than 64 bits"),
        ([[1], [1, 2]], "int64", "is not an array"),
        (None, "float32", "must hold numbers, not NoneType"),
        (np.array(["a", "b"]), "float32", "must hold numbers"),
        (np.zeros(3, np.float32), "float32", r"shape \[3\], but the model takes \[2\]"),
        (np.zeros((1,) * 12, np.float32), "float32", "more than 8 axes"),
    ],
)
def test_values_that_do_not_fit_are_refused(value, dtype, message):
    with pytest.raises(weebill.InvalidArgumentError, match=message):
        echo(value, [2], dtype)


def test_python_numbers_take_the_type_of_the_input():
    assert_equal(echo([0.1, 2], [2], "float32"), np.float32([0.1, 2]))
    assert_equal(echo(range(3), [3], "int8"), np.int8([0, 1, 2]))
    assert_equal(echo([], ["n"], "int32"), np.int32([]))


def test_outputs_outlive_later_runs_and_may_be_inputs():
    executor = weebill.Model(models.adder()).executor()
    ones = np.ones(2, np.float32)
    results = [ones]
    for _ in range(4):
        results.append(executor.run({"a": results[-1], "b": ones})["sum"])
    assert_equal(executor.output("sum"), results[-1])
    del executor
    assert [result[0] for result in results] == [1, 2, 3, 4, 5]


def test_an_input_is_kept_and_read_anew_until_it_is_replaced():
    executor = weebill.Model(models.adder()).executor()
    a = np.float32([1, 2])
    alive = weakref.ref(a)
    executor.set_input("a", a)
    del a
    executor.select_entry_point("negate")
    executor.run([[5.0]])
    executor.select_entry_point("add")
    with pytest.raises(weebill.InvalidArgumentError):
        executor.set_input("a", np.zeros(3, np.float32))
    gc.collect()
    alive()[0] = 10
    assert executor.run({"b": [1, 1]})["sum"].tolist() == [11, 3]
    executor.set_input("first", [0, 0])  # By its tensor name.
    assert alive() is None


def test_inputs_go_by_name_index_or_order():
    executor = weebill.Model(models.adder()).executor()
    with pytest.raises(weebill.InvalidArgumentError, match="'b' has not been set"):
        executor.run({"a": [1, 2]})
    assert executor.run({1: [1, 2], np.int64(0): [3, 4]})["sum"].tolist() == [4, 6]
    assert executor.run(([1, 1], [2, 2]))["sum"].tolist() == [3, 3]
    for key in ("c", 2, -1):
        with pytest.raises(KeyError, match="^there is no input .*; the model has 'a', 'b'$"):
            executor.run({key: [1, 2]})
    with pytest.raises(ValueError, match="length 2, not 1"):
        executor.run([[1, 2]])
    with pytest.raises(TypeError, match="mapping, not numpy.ndarray"):
        executor.run(np.zeros((2, 2), np.float32))


def test_outputs_keep_their_order_and_any_name():
    model = tflite_builder.Model()
    x = model.input([1], name=b"in\xff\x1b")
    names = [("z", "NEG"), ("a", "ABS"), ("z", "SQUARE"), (b"\xfe", "FLOOR")]
    model.output(*[model.op(op, [x], model.tensor([1], np.float32, name)) for name, op in names])
    loaded = weebill.Model(bytes(model))
    outputs = loaded.executor().run({loaded.inputs[0].name: [-2.5]})
    assert list(outputs) == ["z", "a", "z#2", "\udcfe"]
    assert [output[0] for output in outputs.values()] == [2.5, 2.5, 6.25, -3]
    assert repr(loaded).isprintable()
    with pytest.raises(weebill.NotFoundError, match=r"'in\\xff\\x1b'"):
        loaded.executor().run({"x": [0]})


def test_lists_match_single_runs(rng):
    executor = weebill.Model(models.FASHION).executor(threads=2)
    samples = [random_array(rng, (count, 28, 28, 1))[:, ::-1] for count in (2, 1, 0, 3)]
    results = executor.run_lists({"image": samples})["scores"]
    for sample, result in zip(samples, results, strict=True):
        assert_equal(result, executor.run([sample])["scores"])
    assert executor.run_lists([[]]) == {"scores": []}
    with pytest.raises(ValueError, match="'image' has no list"):
        executor.run_lists({})
    with pytest.raises(ValueError, match="sample 1"):
        executor.run_lists([[samples[0], samples[0][:, 1:]]])
