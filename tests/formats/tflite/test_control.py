"""IF, WHILE, composites, CALL_ONCE and resource variables."""

import numpy as np
import pytest
from flatbuffers import flexbuffers
from support import runner
from support.check import check, check_refused, check_stream
from support.compare import assert_close
from support.litert import random_array
from support.tflite_builder import Model, Type, int8, uint8

VECTOR = Type(shape=(4,))
COUNT = Type(np.int32, shape=())


def branch(g, name, kind=np.float32):
    """A subgraph that applies one binary operator."""
    sub = g.subgraph()
    sub.output(sub.op(name, [sub.input((4,), kind), sub.input((4,), kind)]))
    return sub


def add_if(g, condition, arguments, yes, no, outs=(np.float32,)):
    return g.ops(
        "IF", [condition, *arguments], outs, then_subgraph_index=yes, else_subgraph_index=no
    )


def add_loop(g, turns, values, step):
    """Replaces `values` by `step(body, counter, *values)`, so many times."""
    condition, body = g.subgraph(), g.subgraph()
    arguments = [g.constant(0), turns, *values]

    def parameters(sub):
        return [sub.input(each.raw.shape, each.type) for each in arguments]

    counter, limit, *_ = parameters(condition)
    condition.output(condition.op("LESS", [counter, limit], np.bool_))
    counter, limit, *inside = parameters(body)
    body.output(body.op("ADD", [counter, 1], COUNT), limit, *step(body, counter, *inside))
    outs = [each.type for each in arguments]
    return g.ops("WHILE", arguments, outs, cond_subgraph_index=condition, body_subgraph_index=body)[
        2:
    ]


def handle(sub, name="state"):
    return sub.ops("VAR_HANDLE", [], [Type("RESOURCE", shape=())], shared_name=name)[0]


def initialise(g, **values):
    setup = g.subgraph()
    for name, value in values.items():
        setup.ops("ASSIGN_VARIABLE", [handle(setup, name), value], [])
    g.ops("CALL_ONCE", [], [], init_subgraph_index=setup)


def accumulate(sub, variable, x):
    total = sub.op("ADD", [sub.op("READ_VARIABLE", [variable], VECTOR), x], VECTOR)
    sub.ops("ASSIGN_VARIABLE", [variable, total], [])
    return total


@pytest.mark.parametrize("kind", [np.float32, int8(0.1, 3), uint8(0.1)])
def test_if_takes_either_branch(kind):
    g = Model()
    condition, a, b = g.input((1,), np.bool_), g.input((4,), kind), g.input((4,), kind)
    g.output(*add_if(g, condition, [a, b], branch(g, "ADD", kind), branch(g, "SUB", kind), [kind]))
    check_stream(g)


@pytest.mark.parametrize("condition", [False, True])
def test_constant_condition_leaves_no_if(condition):
    g = Model()
    x = g.input((4,))
    g.output(*add_if(g, np.array([condition]), [x, x], branch(g, "ADD"), branch(g, "MUL")))
    check(g)
    assert "If" not in runner.inspect(g)["entry_points"][0]["operators"]


@pytest.mark.parametrize("condition", [False, True])
def test_branches_of_different_sizes(condition, rng):
    g = Model()
    yes, no = g.subgraph(), g.subgraph()
    x = yes.input((-1,))
    yes.output(yes.op("CONCATENATION", [x, x], axis=0))
    no.output(no.op("NEG", [no.input((-1,))]))
    (y,) = add_if(g, g.input((), np.bool_), [g.input((-1,))], yes, no)
    g.output(g.op("ADD", [y, 1.0]))
    check(g, [np.array(condition), random_array(rng, (3,))])


def test_while_runs_as_often_as_the_data_say(rng):
    def step(body, _, x, factor):
        return body.op("TANH", [body.op("MUL", [x, factor])], VECTOR), factor

    g = Model()
    turns, x = g.input((), np.int32), g.input((4,))
    g.output(add_loop(g, turns, [x, g.constant([1.0, 2.0, -3.0, 0.5])], step)[0])
    check_stream(g, [[np.array(n, np.int32), random_array(rng, (4,))] for n in [3, 0, 1, 10, 2]])


@pytest.mark.parametrize("turns", [0, 1, 6])
def test_while_with_a_growing_tensor(turns, rng):
    def step(body, _, rows, row):
        row = body.op("MUL", [row, 0.5])
        return body.op("CONCATENATION", [rows, row], axis=0), row

    g = Model()
    count, x = g.input((), np.int32), g.input((1, 3))
    g.output(g.op("NEG", [add_loop(g, count, [x, g.op("ABS", [x])], step)[0]]))
    (rows,) = check(g, [np.array(turns, np.int32), random_array(rng, (1, 3))])
    assert rows.shape == (turns + 1, 3)


def test_while_may_swap_its_values(rng):
    g = Model()
    turns, a, b = g.input((), np.int32), g.input((4,)), g.input((4,))
    g.output(*add_loop(g, turns, [a, b], lambda _body, _counter, a, b: (b, a)))
    a, b = random_array(rng, (4,)), random_array(rng, (4,))
    for isa in runner.isas():
        for turns, expected in [(2, [a, b]), (3, [b, a])]:
            actual = runner.run(g, [np.array(turns, np.int32), a, b], isa=isa)
            np.testing.assert_array_equal(actual, expected)


def test_nested_control_flow():
    def inner(body, counter, x):
        is_first = body.op("LESS", [counter, 1], np.bool_)
        return add_if(body, is_first, [x, x], add, multiply, [VECTOR])

    def outer(body, counter, x):
        return add_loop(body, counter, [body.op("TANH", [x], VECTOR)], inner)

    g = Model()
    add, multiply = branch(g, "ADD"), branch(g, "MUL")
    g.output(*add_loop(g, g.constant(3), [g.input((4,))], outer))
    check_stream(g, 3)


def test_composite_runs_as_its_decomposition():
    g = Model()
    x, y = g.input((4,)), g.input((4,))
    options = {"name": "test.product", "decomposition_subgraph_index": branch(g, "MUL")}
    options["composite_attributes"] = list(flexbuffers.Dumps({}))
    once = g.op("STABLEHLO_COMPOSITE", [x, y], VECTOR, **options)
    g.output(g.op("STABLEHLO_COMPOSITE", [once, x], VECTOR, **options))
    check(g)
    nodes = runner.inspect(g, "--isa", "reference")["entry_points"][0]["nodes"]
    assert len({node["outputs"][0]["name"] for node in nodes}) == 2


def test_variables_keep_their_values_between_runs():
    g = Model()
    initialise(g, sum=np.float32([1, 2, 3, 4]), last=np.zeros(4, np.float32))
    x, last = g.input((4,)), handle(g, "last")
    before = g.op("READ_VARIABLE", [last], VECTOR)
    g.ops("ASSIGN_VARIABLE", [last, x], [])
    after = g.op("READ_VARIABLE", [handle(g, "last")], VECTOR)
    g.output(accumulate(g, handle(g, "sum"), x), before, after)
    check_stream(g)


def test_a_handle_passes_into_subgraphs():
    def step(body, _, variable, x):
        return variable, body.op("MUL", [accumulate(body, variable, x), 0.25], VECTOR)

    g = Model()
    initialise(g, state=np.ones(4, np.float32))
    condition, x, variable = g.input((), np.bool_), g.input((4,)), handle(g)
    yes, no = g.subgraph(), g.subgraph()
    yes.output(accumulate(yes, yes.input((), "RESOURCE"), yes.input((4,))))
    no.input((), "RESOURCE")
    no.output(no.op("NEG", [no.input((4,))]))
    (x,) = add_if(g, condition, [variable, x], yes, no, [VECTOR])
    variable, x = add_loop(g, g.constant(2), [variable, x], step)
    g.output(x, g.op("READ_VARIABLE", [variable], VECTOR))
    check_stream(g)


def test_a_variable_without_an_initialiser_starts_at_zero(rng):
    g = Model()
    g.output(accumulate(g, handle(g), g.input((4,))))
    inputs = random_array(rng, (3, 4))
    actual = runner.stream(g, [[x] for x in inputs])
    assert_close(np.stack([outputs[0] for outputs in actual]), inputs.cumsum(axis=0))


def test_a_chosen_output_keeps_the_state_that_it_needs(rng):
    g = Model()
    x, variable = g.input((4,)), handle(g)
    g.op("READ_VARIABLE", [variable], g.tensor((4,), np.float32, "previous"))
    g.ops("ASSIGN_VARIABLE", [variable, x], [])
    g.output(g.op("NoSuchOperator", [x]))
    a, b = random_array(rng, (2, 4))
    np.testing.assert_array_equal(
        runner.stream(g, [[a], [b]], flags=["--output", "previous"])[1], [a]
    )


def test_a_variable_keeps_its_shape():
    g = Model()
    initialise(g, state=np.zeros(3, np.float32))
    g.ops("ASSIGN_VARIABLE", [handle(g), g.input((4,))], [])
    check_refused(g, "ASSIGN_VARIABLE.*4.*3")


def test_a_subgraph_may_not_call_itself():
    g = Model()
    sub = g.subgraph()
    for graph in (g, sub):
        condition = graph.input((), np.bool_)
        graph.output(*add_if(graph, condition, [condition], sub, sub))
    check_refused(g, "subgraph 1 calls itself")


def calls_in_layers(depth, calls):
    g = caller = Model()
    for _ in range(depth):
        callee, x = g.subgraph(), caller.input((4,))
        for _ in range(calls):
            x = caller.op("STABLEHLO_COMPOSITE", [x], decomposition_subgraph_index=callee)
        caller.output(x)
        caller = callee
    caller.output(caller.input((4,)))
    return g


def test_nesting_and_repetition_have_limits():
    runner.inspect(calls_in_layers(32, 1))
    check_refused(calls_in_layers(33, 1), "nested deeper than the limit of 32")
    check_refused(calls_in_layers(30, 4), "repeats its parts too often")


@pytest.mark.parametrize(
    ("condition", "arguments", "subgraph", "message"),
    [
        (np.float32, 2, 1, "one bool"),
        (np.bool_, 1, 1, "2 inputs, but is given 1"),
        (np.bool_, 2, 7, "no subgraph 7"),
    ],
)
def test_bad_if(condition, arguments, subgraph, message):
    g = Model()
    g.output(
        *add_if(g, g.input((), condition), [g.input((4,))] * arguments, branch(g, "ADD"), subgraph)
    )
    check_refused(g, r"\(IF\).*" + message)


def case_model(count, index):
    """Branch i adds i. The index is a constant, or the type of an input."""
    g = Model()
    for i in range(count):
        sub = g.subgraph()
        sub.output(sub.op("ADD", [sub.input((4,)), float(i)], VECTOR))
    inputs = [index if isinstance(index, int) else g.input((), index), g.input((4,))]
    g.output(g.op("STABLEHLO_CASE", inputs, VECTOR, branch_subgraph_indices=[*range(1, count + 1)]))
    return g


@pytest.mark.parametrize("count", [1, 2, 5])
def test_case_takes_the_last_branch_for_any_other_index(count, rng):
    indices = [*range(-1, count + 1), -(2**31), 2**31 - 1]
    runs = [[np.array(index, np.int32), random_array(rng, (4,))] for index in indices]
    check_stream(case_model(count, np.int32), runs)


@pytest.mark.parametrize("index", [-1, 1])
def test_constant_index_leaves_no_case(index):
    g = case_model(3, index)
    check(g)
    assert "If" not in runner.inspect(g)["entry_points"][0]["operators"]


def test_bad_case():
    check_refused(case_model(0, np.int32), "no branch")
    check_refused(case_model(2, np.float32), "one int32")
    g = case_model(2, np.int32)
    g.file.subgraphs.pop()
    check_refused(g, "no subgraph 2")
