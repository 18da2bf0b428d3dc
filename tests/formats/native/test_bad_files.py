"""Sound flatbuffers that say what the converter never would."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import runner
from support.check import check_refused
from support.wbm_builder import Wbm, node, window


def test_the_limit_on_rank():
    def of_rank(rank):
        g = Wbm()
        return g.finish(inputs=[g.value([1] * rank)])

    assert len(runner.inspect(of_rank(8))["inputs"][0]["shape"]) == 8
    check_refused(of_rank(9), "rank is 9")


def test_a_declared_type_cannot_bind_a_loops_symbol():
    """The loop's second result claims to have the extent of its first."""
    g = Wbm()
    carried = {"inputs": [g.value(["a"]), g.value(["b"])], "input_symbols": [0, 1]}
    condition = g.graph(**carried, constants=[g.constant(np.array([False]))], outputs=[2])
    body = g.graph(**carried, outputs=[0, 1])
    loop = node(g.operator("While"), [0, 1], {}, g.value(["a"]), subgraphs=[condition, body])
    model = g.finish(inputs=[g.value([1]), g.value([4096])], nodes=[loop], outputs=[2])
    with pytest.raises(runner.RunnerError, match="extent on axis 0"):
        runner.run(model, [np.ones(1, "f"), np.ones(4096, "f")])


def test_a_declared_symbol_does_not_hide_a_known_extent():
    g = Wbm()
    image = g.value([1, 64, 512, "channels"])
    conv = g.operator("Conv", "product", height=window(), width=window())
    model = g.finish(
        inputs=[image],
        input_symbols=[0],
        constants=[g.constant(np.ones((16, 1, 1, 16), "f"))],
        nodes=[node(conv, [0, 1], image), node(conv, [2, 1])],
        outputs=[3],
    )
    ones = np.ones((1, 64, 512, 16), "f")
    assert_array_equal(runner.run(model, [ones])[0], 256 * ones)


def test_an_image_inside_a_chain_keeps_to_the_limits():
    """Its rows would take 2^64 bytes."""
    g = Wbm()
    side = 1 << 20
    grow = g.operator("Conv", "product", height=window(before=side), width=window())
    shrink = g.operator("Conv", "product", height=window(side - 1), width=window(side))
    model = g.finish(
        inputs=[g.value([1, "height", "width", 1])],
        input_symbols=[0, 1],
        constants=[g.constant(np.ones(s, "f")) for s in [(8192, 1, 1, 1), (1, 1, 1, 8192)]],
        nodes=[node(grow, [0, 1]), node(shrink, [3, 2])],
        outputs=[4],
    )
    with pytest.raises(runner.RunnerError, match="limit"):
        runner.run(model, [np.ones((1, 0, 1 << 29, 1), "f")])


@pytest.mark.parametrize("isa", [None, "reference"])
@pytest.mark.parametrize(("op", "schema"), [("Pool", "image"), ("ArgMaxPool", "indexing")])
def test_a_window_without_columns_skips_its_rows(op, schema, isa):
    """There are 2^39 of them, and no timeout would be heard among them."""
    g = Wbm()
    side = 1 << 20
    windows = {"height": window(before=side - 1), "width": window(before=1)}
    table, outputs = ("Pool", [{}]) if op == "Pool" else ("ArgMaxWindow", [{}, {}])
    pool = g.operator(op, schema, table, **windows, filter_height=side, filter_width=1)
    shape = (1, side, 0, 1)
    model = g.finish(inputs=[g.value(shape)], nodes=[node(pool, [0], *outputs)], outputs=[1])
    assert runner.run(model, [np.ones(shape, "f")], isa=isa)[0].shape == (1, side, 1, 1)


def test_a_negative_extent_for_indices():
    g = Wbm()
    flatten = g.operator("FlattenIndices", "indexing", negative_indices=True)
    nodes = [node(flatten, [0], dims=[g.dim(-(2**63))])]
    check_refused(g.finish(inputs=[g.value([1], np.int32)], nodes=nodes, outputs=[1]), "an extent")
