"""conv2d against references that share nothing with it."""

import json
import random
import shutil

import cv2
import numpy as np
import pytest
import skimage.data

BORDERS = ["zero", "replicate", "reflect", "valid"]
TYPES = {"fp16": np.float16, "fp32": np.float32, "fp64": np.float64}


def correlate(image, weights, border):
    rows, columns = weights.shape
    if border != "valid":
        mode = {"zero": "constant", "replicate": "edge", "reflect": "reflect"}[border]
        margins = [(side // 2, side - 1 - side // 2) for side in weights.shape]
        image = np.pad(image, margins, mode=mode)
    windows = np.lib.stride_tricks.sliding_window_view(image.astype(np.float64), (rows, columns))
    return np.einsum("yxji,ji->yx", windows, weights)


def draw_case(draw, widest, tallest, largest_filter, border=None):
    side = [1, 2, 3, 4, 5, 7, 8, 11, largest_filter]
    filter_shape = draw.choice(side), draw.choice(side)
    shape = (
        draw.choice([1, 2, 13, tallest, draw.randint(1, tallest)]),
        draw.choice([1, 3, 31, 64, widest, draw.randint(1, widest)]),
    )
    border = border or draw.choice(BORDERS)
    if border == "valid":
        shape = tuple(side + taps - 1 for side, taps in zip(shape, filter_shape, strict=True))
    return shape, filter_shape, border, draw.choice(list(TYPES))


def write_case(cltune, seed, shape, filter_shape, border, precision):
    """The command that runs a case, and its right output.

    Small integers keep every sum exact, in half precision too.
    """
    numbers = np.random.default_rng(seed)
    image = numbers.choice([-1, 0, 1], shape).astype(TYPES[precision])
    weights = numbers.choice([-2.0, -1.0, 1.0, 2.0], filter_shape)
    np.save(cltune.folder / "in.npy", image)
    np.save(cltune.folder / "weights.npy", weights)
    command = ["run", "conv2d", "--input", "in.npy", "--weights", "weights.npy", "-o", "out.npy"]
    return [*command, "--border", border], correlate(image, weights, border).astype(image.dtype)


def check_output(cltune, done, wanted, expected):
    assert wanted.items() <= json.loads(done.stdout)["config"].items()
    assert "failed" not in done.stderr
    output = np.load(cltune.folder / "out.npy")
    assert output.dtype == expected.dtype
    np.testing.assert_array_equal(output, expected, done.stdout)


def check_random_config(cltune, seed, widest=256, tallest=67, largest_filter=31):
    draw = random.Random(seed)
    command, expected = write_case(cltune, seed, *draw_case(draw, widest, tallest, largest_filter))
    parameters = cltune.json("list", "conv2d")["problems"][0]["parameters"]
    wanted = {name: draw.choice(values) for name, values in parameters.items()}
    while True:
        settings = [f"--set={name}={value}" for name, value in wanted.items()]
        done = cltune(*command, *settings, "--json", code=None)
        if done.returncode == 0:
            break
        # The draw is outside this device's space: free the parameter at fault, or else any.
        assert any(cause in done.stderr for cause in ["cannot be", "no config"]), done.stderr
        named = [name for name in wanted if f"error: {name} cannot be" in done.stderr]
        del wanted[named[0] if named else draw.choice(list(wanted))]

    check_output(cltune, done, wanted, expected)
    return done


def check_fpga_design(emulator, seed, case, design):
    command, expected = write_case(emulator, seed, *case)
    settings = [f"--set={name}={value}" for name, value in design.items()]
    done = emulator(*command, "--device", "fpga", *settings, "--json")
    check_output(emulator, done, design, expected)


def draw_fpga_design(draw, variant, filter_shape):
    """The emulator's compile time grows with the multiply-adds, so they are kept few."""
    rows, columns = filter_shape
    widths = [width for width in [2, 4, 8, 16, 32, 64] if width * rows * columns <= 512]
    if variant == "line_buffer":
        return {"VARIANT": variant, "VECTOR_WIDTH": draw.choice([1, *widths])}
    block_x, block_y = draw.choice([(1, 1), (16, 1), (16, 8), (32, 32), (64, 16)])
    return {
        "VARIANT": variant,
        "BLOCK_X": block_x,
        "BLOCK_Y": block_y,
        "VECTOR_WIDTH": draw.choice([1, *widths[:4]]),
        "SIMD_LANES": min(block_x, draw.choice([1, 2, 4, 8, 16])),
        "COMPUTE_UNITS": draw.choice([1, 2, 4]),
        "UNROLL": draw.choice(["all"] + ["columns"] * (rows > 1) + ["none"] * (columns > 1)),
    }


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.halved(2)
def test_random_configs_on_pocl(cltune, seed):
    check_random_config(cltune, seed)


@pytest.mark.parametrize("seed", range(100, 116))
@pytest.mark.halved(2)
def test_random_configs_on_intel(intel, seed):
    check_random_config(intel, seed)


@pytest.mark.parametrize("seed", range(200, 216))
@pytest.mark.halved(2)
def test_random_configs_are_clean_under_oclgrind(oclgrind, seed):
    log = oclgrind.folder / "oclgrind.log"
    oclgrind.prefix += ["--log", str(log)]
    done = check_random_config(oclgrind, seed, widest=160, tallest=23, largest_filter=9)
    assert "Oclgrind" in done.stdout
    assert log.read_text() == ""


@pytest.mark.parametrize("variant", ["ndrange", "line_buffer"])
@pytest.mark.parametrize("seed", range(300, 312))
@pytest.mark.halved
def test_random_fpga_designs_on_the_emulator(emulator, variant, seed):
    """All twelve seeds go through every pair of a border and a precision."""
    draw = random.Random(f"{variant} {seed}")
    border, precision = BORDERS[seed % 4], list(TYPES)[seed % 3]
    shape, filter_shape, _, _ = draw_case(draw, 300, 67, 31, border)
    design = draw_fpga_design(draw, variant, filter_shape)
    check_fpga_design(emulator, seed, (shape, filter_shape, border, precision), design)


@pytest.mark.parametrize("shape", [(5, 4096), (2, 3)], ids=["longest rows", "many reflections"])
def test_the_line_buffer_at_its_limits(emulator, shape):
    design = {"VARIANT": "line_buffer", "VECTOR_WIDTH": 4}
    check_fpga_design(emulator, 1, (shape, (3, 31), "reflect", "fp32"), design)


def test_wider_images_are_left_to_the_ndrange_kernel(emulator):
    case = (3, 4097), (3, 3), "zero", "fp32"
    command, _ = write_case(emulator, 1, *case)
    message = emulator.error(*command, "--device", "fpga", "--set=VARIANT=line_buffer")
    assert "no config" in message
    check_fpga_design(emulator, 1, case, {})


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.halved
def test_a_photograph_matches_opencv(cltune, border):
    photograph = skimage.data.astronaut()
    cv2.imwrite(str(cltune.folder / "photo.png"), photograph)
    weights = np.random.default_rng(1).uniform(-0.05, 0.1, (4, 7))
    np.savetxt(cltune.folder / "weights.txt", weights)
    mode = {"replicate": cv2.BORDER_REPLICATE, "reflect": cv2.BORDER_REFLECT_101}
    expected = cv2.filter2D(
        photograph.astype(np.float32), -1, weights, borderType=mode.get(border, cv2.BORDER_CONSTANT)
    )
    if border == "valid":
        expected = expected[2:-1, 3:-3]

    command = ["run", "conv2d", "--input", "photo.png", "--weights", "weights.txt"]
    cltune(*command, "--border", border, "--output", "out.npy")
    cltune(*command, "--border", border, "--output", "out.png")
    np.testing.assert_allclose(np.load(cltune.folder / "out.npy")[..., ::-1], expected, atol=1e-3)
    written = cv2.imread(str(cltune.folder / "out.png"))
    assert np.abs(written - np.clip(expected, 0, 255)).max() <= 0.501


@pytest.mark.parametrize("runtime", ["cltune", "intel"])
@pytest.mark.parametrize("precision", ["fp16", "fp32"])
@pytest.mark.halved
def test_a_kernel_with_one_tap_removed_is_rejected(request, repository, runtime, precision):
    cltune = request.getfixturevalue(runtime)
    for folder in ["kernels", "spaces"]:
        shutil.copytree(repository / folder, cltune.folder / folder)
    kernel = cltune.folder / "kernels/conv2d.cl"
    line = "if (down < first || down > last) continue;"
    assert line in kernel.read_text()
    skip_tap = "if (row - down == 3 && column == 9) continue;"
    kernel.write_text(kernel.read_text().replace(line, line + skip_tap))

    command = ["sweep", "spaces/conv2d.json", "--filter", 15, "--size", 200, "--budget", 2]
    [result] = cltune.results(*command, "--precision", precision, code=1)
    assert result["counts"]["wrong"] == result["counts"]["tried"] == 2
    assert result["config"] is None
    assert cltune.results("best") == []
