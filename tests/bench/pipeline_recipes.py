"""Each stage of the pipeline as the OpenCV calls that define it."""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
# The run-time inputs, by name: colour, adjust and warp.
Matrices = Mapping[str, NDArray[np.float32]]

SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# The stage that this OpenCV's warpAffine is.
OWN_WARP = "warp" if int(cv2.__version__.split(".")[0]) >= 5 else "warp32"


def matrices_for(stages: str, width: int, height: int) -> Matrices:
    """Inputs for those stages that take one, with no round numbers to flatter them."""
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), 17, 1.13)
    colour = [[0.93, 0.21, -0.11, 7.3], [0.08, 0.77, 0.19, -4.1], [-0.17, 0.33, 0.91, 12.7]]
    every = {"colour": colour, "adjust": [-9.5, 1.17, 1.41], "warp": warp}
    return {name: np.array(values, np.float32) for name, values in every.items() if name in stages}


def adjustment_matrix(adjust: NDArray[np.float32]) -> NDArray[np.float32]:
    brightness, contrast, saturation = adjust
    blend = (np.float64(1 - saturation) * LUMA + saturation * np.eye(3)).astype(np.float32)
    offset = np.float64(1 - contrast) * 128 + brightness
    return np.column_stack([contrast * blend, np.full(3, offset)]).astype(np.float32)


class Chain:
    """Stages joined by +, with all their memory allocated beforehand."""

    def __init__(self, stages: str, matrices: Matrices, shape: tuple[int, ...]) -> None:
        self._stages = stages.split("+")
        self._matrices = dict(matrices)
        if "adjust" in matrices:
            self._matrices["adjust"] = adjustment_matrix(matrices["adjust"])
        for name in {"colour", "adjust"} & set(matrices):
            with_alpha = np.insert(self._matrices[name], 3, 0, axis=1)
            self._matrices[name] = np.vstack([with_alpha, np.eye(4, 5, dtype=np.float32)[3]])
        self._results = [np.full(shape, 1, np.uint8) for _ in range(2)]
        self._slopes = np.full(shape, 1, np.int16)
        self._down = np.full(shape, 1, np.uint8)

    def __call__(self, picture: Picture) -> Picture:
        for index, stage in enumerate(self._stages):
            self._apply(stage, picture, self._results[index % 2])
            picture = self._results[index % 2]
        return picture

    def _apply(self, stage: str, source: Picture, result: Picture) -> None:
        side = int(stage[-1]) if stage[-1].isdigit() else 3
        if stage.startswith("blur"):
            cv2.GaussianBlur(source, (side, side), 0, result)
        elif stage.startswith("median"):
            cv2.medianBlur(source, side, result)
        elif stage == "sharpen":
            cv2.filter2D(source, -1, SHARPEN, result)
        elif stage == "sobel":
            cv2.convertScaleAbs(cv2.Sobel(source, cv2.CV_16S, 1, 0, self._slopes), result)
            cv2.convertScaleAbs(cv2.Sobel(source, cv2.CV_16S, 0, 1, self._slopes), self._down)
            cv2.add(result, self._down, result)
            cv2.mixChannels([source], [result], [3, 3])
        elif stage == OWN_WARP:
            cv2.warpAffine(source, self._matrices["warp"], source.shape[1::-1], result)
        else:
            cv2.transform(source, self._matrices[stage], result)
