"""The pipeline against OpenCV on photographs, and against its reference on small devices."""

import sys
from pathlib import Path

import numpy as np
import pytest
from kernel_fixtures import Runtime, on_one_runtime

cv2 = pytest.importorskip("cv2")
skimage = pytest.importorskip("skimage")
sys.path.append(str(Path(__file__).parents[1] / "bench"))
from pipeline_recipes import OWN_WARP, Chain, matrices_for  # noqa: E402

PHOTOS = Path(skimage.__file__).parent / "data"
# Between them they have every stage. A Sobel comes last, since it shows any earlier error.
SMOOTH = f"adjust+{OWN_WARP}+blur7+sharpen+sobel"
SHARP = "median5+colour+blur5+median+blur+sharpen"
thorough = pytest.mark.thorough


def photo(width, height):
    """A photograph's middle, with another's red for its opacity."""
    colours, other = (cv2.imread(str(PHOTOS / name)) for name in ("astronaut.png", "coffee.png"))
    window = np.s_[90 : 90 + height, 150 : 150 + width]
    return np.dstack([colours[window][..., ::-1], other[window][..., 2]])


def check(runtime, stages, width, height, **config):
    picture = photo(width, height)
    matrices = matrices_for(stages, width, height)
    # IPP's warp rounds its places differently from OpenCV's own.
    cv2.ipp.setUseIPP(False)
    ours = runtime.run("pipeline", picture, *matrices.values(), stages=stages, **config)
    np.testing.assert_array_equal(ours, Chain(stages, matrices, picture.shape)(picture))


def test_a_fused_chain_equals_opencv(runtime):
    if runtime.name in ("pocl", "intel"):
        check(runtime, SMOOTH, 320, 75, FUSED=6, VECTORS=16, ROWS=32)
    else:
        check(runtime, SMOOTH, 64, 21, FUSED=3, GROUP_X=8, GROUP_Y=8, ROWS=2, VECTOR_WIDTH=4)


@on_one_runtime
def test_image_objects_equal_opencv(runtime):
    check(runtime, SHARP, 131, 45, STORAGE="image", VECTOR_WIDTH=4, FUSED=2)


def test_the_embedded_platform_equals_opencv(emulator, repository):
    runtime = Runtime("emulator", emulator, repository)
    runtime.device = ["--device", "0"]
    check(runtime, SMOOTH, 128, 45)
    check(runtime, SHARP, 67, 45, FUSED=2, GROUP_X=16, GROUP_Y=8, ROWS=2)


@pytest.mark.parametrize(("stages", "fused"), [(SMOOTH, 1), (SHARP, 1), ("blur+colour", 2)])
def test_the_least_embedded_device_equals_opencv(oclgrind, repository, stages, fused):
    oclgrind.prefix += ["--max-wgsize", "1", "--local-mem-size", "1024"]
    oclgrind.prefix += ["--constant-mem-size", "1024"]
    width = 16 if "warp" in stages else 19
    runtime = Runtime("oclgrind", oclgrind, repository)
    runtime.device = ["--profile", "embedded"]
    check(runtime, stages, width, 7, FUSED=fused)


@on_one_runtime
def test_a_sweep_passes_the_checks_down_to_one_pixel(runtime):
    runtime.sweep("pipeline", "--set=stages=blur7+warp+median", "--size=70x9", "--budget=2")


@thorough
@pytest.mark.parametrize("stages", [SMOOTH, SHARP, "warp+sobel+warp32", "none"])
def test_random_configs_equal_the_reference(runtime, stages):
    size = "37x13" if runtime.name == "oclgrind" else "1100x150"
    flags = [f"--set=stages={stages}", f"--size={size}", "--strategy=random", "--budget=12"]
    runtime.sweep("pipeline", *flags)


@pytest.mark.parametrize("name", ["rocket.jpg", "camera.png", "logo.png"])
def test_a_picture_keeps_its_channels(intel, name):
    intel("run", "pipeline", "--input", PHOTOS / name, "--set", "stages=median", "-o", "out.png")
    expected = cv2.medianBlur(cv2.imread(str(PHOTOS / name), cv2.IMREAD_UNCHANGED), 3)
    written = cv2.imread(str(intel.folder / "out.png"), cv2.IMREAD_UNCHANGED)
    np.testing.assert_array_equal(written, expected)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--set=stages=blur+emboss"], "up to 6 of these, joined by +: blur, "),
        (["--set=stages=" + "+".join(["blur"] * 7)], "up to 6"),
        (["--set=stages=blur+"], 'cannot be "blur+"'),
        (["--set=stages=warp", "--input=warp=1,0,5"], '"warp" must be 2 by 3'),
        (["--set=stages=blur", "--input=warp=1,0,5,0,1,0"], 'takes "warp" only where'),
    ],
)
def test_bad_input_is_explained(cltune, flags, cause):
    photograph = PHOTOS / "camera.png"
    assert cause in cltune.error("run", "pipeline", "--input", photograph, *flags, "-o", "out.png")
