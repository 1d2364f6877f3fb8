"""Another batch, size or precision than the model's own gives the right result, or an error."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx_graphs import Graph, assert_matches, expected_outputs, infer, input_flags


def saved(cltune, model):
    onnx.save(model, cltune.folder / "model.onnx")
    return "model.onnx"


def test_a_reshape_that_splits_each_item_follows_the_batch(intel):
    graph = Graph()
    groups = graph.Reshape(graph.input(1, 8, 3), [4, -1, 3])
    model = graph.model(graph.Reshape(graph.Slice(groups, [1], [2], [1]), [1, -1]))
    items = graph.random(3, 8, 3)
    alone = [expected_outputs(model, {"x0": item[None]})[0] for item in items]
    assert_matches(infer(intel, model, {"x0": items})[0], [np.concatenate(alone)])


def over_the_batch(graph, x):
    return graph.Div(x, graph.Cast(graph.Gather(graph.Shape(x), 0), to=TensorProto.FLOAT))


@pytest.mark.parametrize(
    ("op", "build"),
    [
        ("Softmax", lambda graph, x: graph.Softmax(x, axis=0)),
        ("Concat", lambda graph, x: graph.Concat(x, x, axis=0)),
        ("Transpose", lambda graph, x: graph.Transpose(x)),
        ("ReduceMean", lambda graph, x: graph.ReduceMean(x, [0])),
        ("Slice", lambda graph, x: graph.Slice(x, [-1], [-99], [0], [-1])),
        ("Pad", lambda graph, x: graph.Pad(x, [1, 0, -1, 0])),
        ("Reshape", lambda graph, x: graph.Reshape(x, [3, -1])),
        ("Div", over_the_batch),
    ],
)
def test_what_mixes_the_items_keeps_the_models_batch(cltune, op, build):
    graph = Graph()
    model = saved(cltune, graph.model(build(graph, graph.input(2, 6))))
    message = cltune.error("estimate", model, "--batch", 4)
    assert f"({op}): " in message
    assert "only its own batch of 2" in message


def test_another_size_may_not_change_the_items_or_a_declared_output(cltune):
    graph = Graph()
    image = graph.Relu(graph.input(1, 3, 4, 4))
    model = saved(cltune, graph.model(graph.Reshape(image, [-1, 48])))
    assert "would give 4x48 in place of 1x48" in cltune.error("estimate", model, "--size", 8)
    declared = graph.model(image)
    assert cltune.results("estimate", saved(cltune, declared), "--size", 8)
    port = helper.make_tensor_value_info(image, TensorProto.FLOAT, [1, 3, 4, 4])
    declared.graph.output[0].CopyFrom(port)
    message = cltune.error("estimate", saved(cltune, declared), "--size", 8)
    assert 'the output "relu0": it would be 1x3x8x8' in message


def test_data_must_have_the_batch_and_size_that_are_asked_for(cltune):
    graph = Graph()
    x = graph.input(2, 3, 4, 4, declared=["n", 3, "h", "w"])
    given = saved(cltune, graph.model(graph.Relu(x))), *input_flags(cltune, graph.data)
    for command, flag in ("sweep", "batch"), ("infer", "batch"), ("sweep", "size"):
        assert "is asked for, but x0.npy is 2x3x4x4" in cltune.error(
            command, *given, f"--{flag}", 5
        )


def test_fp16_refuses_a_constant_that_it_cannot_hold_unless_it_is_a_bound(cltune):
    graph = Graph()
    x, big, most = graph.input(1, 4), np.float32(1e5), np.finfo(np.float32).max
    for name, output in [
        ("mul0", graph.Mul(x, big)),
        ("matmul1", graph.MatMul(x, big * np.eye(4, dtype=np.float32))),
        ("matmul2", graph.Mul(graph.MatMul(x, np.eye(4, dtype=np.float32)), big)),
        ("clip4", graph.Clip(x, big)),
    ]:
        message = cltune.error("estimate", saved(cltune, graph.model(output)), "--precision=fp16")
        assert f'node "{name}"' in message
        assert "constant 100000, and fp16 ends" in message
    bounded = graph.model(graph.Pad(graph.Clip(x, -most, big), [0, 1, 0, 1], -most))
    assert cltune.results("estimate", saved(cltune, bounded), "--precision=fp16")
