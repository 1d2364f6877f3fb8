"""What graphs are lowered to, and that the layers give what ONNX Runtime does."""

import os
import random

import numpy as np
import pytest
from onnx import TensorProto, helper
from onnx_graphs import Graph, assert_matches, expected_outputs, infer


@pytest.fixture
def layers_of(intel, program_cache):
    """Checks a graph's outputs, and gives each layer's operators and problem."""
    intel.env["XDG_CACHE_HOME"] = str(program_cache)

    def check(graph, outputs, *flags, tolerance=1e-4, **saving):
        model = graph.model(*outputs)
        expected = expected_outputs(model, graph.data)
        found, layers = infer(intel, model, graph.data, *flags, **saving)
        assert_matches(found, expected, tolerance)
        return [f"{layer['operators']} {layer['problem']}" for layer in layers]

    return check


def test_a_keras_model_needs_no_layer_for_its_transposes_pads_and_scales(layers_of):
    graph = Graph(opset=13)
    image = graph.input(2, 6, 5, 3, declared=["N", 6, 5, 3])
    padded = graph.Transpose(graph.Pad(image, [0, 0, 1, 0, 0, 1, 1, 0]), perm=[0, 3, 1, 2])
    x = graph.Transpose(graph.Conv(padded, graph.random(4, 3, 3, 3)), perm=[0, 2, 3, 1])
    x = graph.Add(graph.random(4), graph.Mul(x, graph.random(1, 1, 1, 4)))
    x = graph.Clip(x, np.float32(0), np.float32(6))
    batch = graph.Unsqueeze(graph.Gather(graph.Shape(x), 0), [0])
    x = graph.Reshape(x, graph.Concat(batch, [-1], axis=0))
    x = graph.Add(graph.MatMul(x, graph.random(100, 7)), graph.random(7))
    assert layers_of(graph, [x]) == ["Conv+Mul+Add+Clip convolution", "MatMul+Add pointwise"]


def test_a_residual_block_fuses_and_a_flatten_moves_the_weights(layers_of):
    graph = Graph(opset=9)
    image = graph.input(2, 4, 5, 5)
    main = graph.batch_norm(graph.Conv(image, graph.random(4, 4, 1, 1), graph.random(4)), 4)
    # The shortcut comes later in the file, and its layer cannot add.
    x = graph.Relu(graph.Sum(main, graph.Relu(graph.Conv(image, graph.random(4, 4, 1, 1)))))
    graph.Erf(x)
    x = graph.Gemm(graph.Flatten(x), graph.random(7, 100), graph.random(7), transB=1, alpha=0.5)
    graph.inputs.append(helper.make_tensor_value_info("c0", TensorProto.FLOAT, [4, 4, 1, 1]))
    saving = {"save_as_external_data": True, "size_threshold": 0}
    assert layers_of(graph, [x], **saving) == [
        "Layout transpose",
        "Conv+Relu pointwise",
        "Conv+BatchNormalization+Sum+Relu pointwise",
        "Gemm pointwise",
    ]


def test_nothing_fuses_into_a_tensor_that_is_read_elsewhere(layers_of):
    graph = Graph()
    x = graph.input(2, 100)
    product = graph.MatMul(x, graph.random(100, 7))
    outputs = [graph.Relu(graph.Identity(product)), product, x, graph.constant(graph.random(3))]
    assert layers_of(graph, outputs) == [
        "MatMul pointwise",
        "Relu elementwise",
        "Layout rearrange",
        "Layout rearrange",
    ]


def test_fp16_converts_at_the_ports_while_it_transposes(layers_of):
    graph = Graph()
    x = graph.Conv(graph.input(1, 4, 5, 5), graph.random(4, 4, 1, 1))
    layers = layers_of(graph, [x], "--precision=fp16", tolerance=5e-3)
    assert layers == ["Layout transpose", "Conv pointwise", "Layout transpose"]


def test_an_fp16_model_runs_in_fp16_and_rounds_its_constants_as_numpy_does(intel, program_cache):
    intel.env["XDG_CACHE_HOME"] = str(program_cache)
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    steps = halves[:0x7C00].astype(np.float32)
    ties = np.append((steps[:-1] + steps[1:]) / 2, np.float32(65520))
    singles = np.concatenate([ties, -np.nextafter(ties, 0), [np.nan]], dtype=np.float32)
    graph = Graph(dtype=np.float16)
    x = graph.Conv(graph.input(1, 4, 5, 5), graph.random(4, 4, 1, 1))
    widened = graph.Cast(halves, to=TensorProto.FLOAT)
    model = graph.model(x, widened, graph.Cast(singles, to=TensorProto.FLOAT16))
    found, layers = infer(intel, model, graph.data)
    assert layers[1]["case"]["precision"] == "fp16"
    assert_matches(found[:1], expected_outputs(model, graph.data)[:1], 5e-3)
    with np.errstate(over="ignore", invalid="ignore"):
        assert_matches(found[1:], [halves.astype(np.float32), singles.astype(np.float16)], 0)


class RandomGraph(Graph):
    """Operators in any order on 4-D tensors, so that every view meets every reader."""

    def __init__(self, seed):
        super().__init__(opset=19, seed=seed)
        self.draw = random.Random(seed)
        shape = [self.draw.choice([1, 2, 4, 6]) for _ in range(4)]
        self.shapes = {self.input(*shape): shape}
        for _ in range(14):
            x = list(self.shapes)[-1] if self.draw.random() < 0.85 else self.any_tensor()
            step = self.draw.choice([self.move, self.move, self.weigh, self.combine, self.combine])
            name = step(x, self.shapes[x])
            self.shapes[name] = list(expected_outputs(self.model(name), self.data)[0].shape)

    def any_tensor(self):
        return self.draw.choice(list(self.shapes))

    def move(self, x, shape):
        draw, axis = self.draw, self.draw.randrange(4)
        kind = draw.choice(["transpose", "reshape", "pad", "slice", "concat", "gather"])
        if kind == "transpose":
            return self.Transpose(x, perm=draw.sample(range(4), 4))
        if kind == "reshape":
            return self.Reshape(x, draw.sample(shape, 4))
        if kind == "pad":
            mode = draw.choice(["constant", "constant", "edge", "reflect", "wrap"])
            pads = [draw.randint(0, 1) * (side > 1) for side in shape * 2]
            return self.Pad(x, pads, np.float32(draw.choice([0, 0, 2])), mode=mode)
        if kind == "slice":
            start, end, step = draw.choice([(0, 99, 2), (-1, -99, -1), (-2, 99, 1)])
            return self.Slice(x, [start], [end], [axis], [step])
        if kind == "gather":
            return self.Gather(x, [-1, 0], axis=axis)
        others = [self.like(shape) for _ in range(draw.choice([1, 1, 4]))]
        return self.Concat(x, *others, axis=axis)

    def like(self, shape):
        return self.draw.choice([name for name, other in self.shapes.items() if other == shape])

    def weigh(self, x, shape):
        draw, channels = self.draw, shape[1]
        kind = draw.choice(["conv", "conv", "depthwise", "matmul", "dense", "pool", "mean"])
        if kind == "conv":
            return self.Conv(x, self.random(channels, channels, 1, 1) / channels)
        if kind == "depthwise":
            return self.Conv(x, self.random(channels, 1, 3, 2), group=channels, pads=[1, 0, 1, 1])
        if kind == "matmul":
            return self.MatMul(x, self.random(shape[3], shape[3]) / shape[3])
        if kind == "dense":
            depth = int(np.prod(shape[1:]))
            flat = self.Gemm(self.Flatten(x), self.random(depth, 4) / depth, self.random(4))
            return self.Reshape(flat, [0, 2, 1, 2])
        if kind == "pool":
            return self.MaxPool(x, kernel_shape=[2, 3], strides=[2, 1], auto_pad="SAME_LOWER")
        return self.ReduceMean(x, draw.sample(range(4), draw.randint(1, 2)))

    def combine(self, x, shape):
        draw = self.draw
        kind = draw.choice(["relu", "norm", "softmax", "constant", "constant", "tensor", "tensor"])
        if kind == "relu":
            return self.Relu(x)
        if kind == "norm":
            return self.batch_norm(x, shape[1])
        if kind == "softmax":
            return self.Softmax(x, axis=draw.randrange(4))
        if kind == "tensor":
            return draw.choice([self.Add, self.Add, self.Mul, self.Sub])(self.like(shape), x)
        sides = [side if draw.random() < 0.35 else 1 for side in shape]
        return draw.choice([self.Add, self.Sub, self.Mul, self.Div])(
            x, self.random(*sides, low=0.5)
        )


@pytest.mark.parametrize("seed", range(int(os.environ.get("CLTUNE_RANDOM_GRAPHS", "1"))))
def test_random_graphs(layers_of, seed):
    graph = RandomGraph(seed)
    outputs = list(dict.fromkeys([list(graph.shapes)[-1], graph.any_tensor()]))
    assert layers_of(graph, outputs, tolerance=5e-4)
