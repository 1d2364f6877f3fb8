import cv2
import numpy as np
import pytest
import skimage.data

BLUR = ["run", "conv2d", "--weights", "gaussian5", "--border", "reflect"]


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("grey.png", skimage.data.camera()),
        ("deep.png", skimage.data.astronaut().astype(np.uint16) * 251),
        ("deep.pgm", skimage.data.camera().astype(np.uint16) * 251),
        ("colour.jpg", skimage.data.astronaut()),
    ],
)
def test_images_keep_their_depth_and_channels(cltune, name, image):
    cv2.imwrite(str(cltune.folder / name), image)
    image = cv2.imread(str(cltune.folder / name), cv2.IMREAD_UNCHANGED)
    cltune(*BLUR, "--input", name, "--output", "out.png")
    output = cv2.imread(str(cltune.folder / "out.png"), cv2.IMREAD_UNCHANGED)
    assert (output.dtype, output.shape) == (image.dtype, image.shape)
    assert np.abs(output - cv2.GaussianBlur(image.astype(np.float64), (5, 5), 0)).max() <= 0.51


def test_opacity_is_left_as_it_is(cltune):
    image = np.random.default_rng(1).integers(0, 256, (20, 30, 4), dtype=np.uint8)
    cv2.imwrite(str(cltune.folder / "in.png"), image)
    cltune(*BLUR, "--input", "in.png", "--output", "out.png")
    output = cv2.imread(str(cltune.folder / "out.png"), cv2.IMREAD_UNCHANGED)
    assert (output[..., 3] == image[..., 3]).all()
    assert (output[..., :3] != image[..., :3]).any()


def test_run_uses_a_default_until_there_is_a_tuned_config(cltune):
    cltune("sample", "in.png", "--size", "96x64")
    command = [*BLUR, "--input", "in.png", "--output", "out.png"]
    assert "not tuned" in cltune(*command).stderr
    assert not cltune.database.exists()

    sweep = ["sweep", "conv2d", "--filter", 5, "--size", 128, "--budget", 1]
    [winner] = cltune.results(*sweep, "--set", "BLOCK_X=4", "--set", "VECTOR_WIDTH=1")
    report = cltune.json(*command)
    assert (report["tuned"], report["config"]) == (True, winner["config"])
    assert "tuned for 5x5 fp32 128x128 zero" in cltune(*command).stderr
    assert not cltune.json(*command, "--precision", "fp64")["tuned"]


def test_run_serves_any_problem(cltune, write_problem):
    np.save(cltune.folder / "in.npy", np.arange(37))
    cltune("run", write_problem(), "--input", "in.npy", "--output", "out.npy")
    np.testing.assert_array_equal(np.load(cltune.folder / "out.npy"), 2 * np.arange(37))
