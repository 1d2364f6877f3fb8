"""Compares `cltune infer` with ONNX Runtime on scikit-image's photographs, from both exporters.

Both get the array that timm's preprocessing makes. `infer` also gets the photos' own files, which
tests its resizing. Models that --models lacks are exported there.
"""

import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import onnxruntime
import skimage
import timm
from networks_common import EXPORT_MODEL, Cltune, Floats, make_parser, write_json
from peers import output_of, print_table
from PIL import Image

NAMES = ["resnet18", "resnet50", "mobilenet_v1", "mobilenet_v2", "vgg11", "squeezenet1_1"]
# These come with the package. The last is grey.
PHOTO_NAMES = ["chelsea.png", "coffee.png", "astronaut.png", "rocket.jpg", "motorcycle_left.png"]
PHOTOS = [Path(skimage.data_dir) / name for name in [*PHOTO_NAMES, "camera.png"]]
GOAL = 1e-3


@dataclass(frozen=True)
class Row:
    model: str
    weights: str
    largest_logit: float
    same_top_five: int
    difference: float
    photo_same_top_five: int
    photo_difference: float
    first_class: str


def preprocessed(metadata: dict[str, str]) -> Floats:
    transform = timm.data.create_transform(
        224,
        mean=[float(each) for each in metadata["mean"].split(",")],
        std=[float(each) for each in metadata["std"].split(",")],
        crop_pct=float(metadata["crop_pct"]),
        interpolation=metadata["interpolation"],
    )
    return np.stack([transform(Image.open(path).convert("RGB")).numpy() for path in PHOTOS])


def agreement(logits: Floats, expected: Floats) -> tuple[int, float]:
    """How many photos have the same top five in the same order, and the largest difference."""
    ours, theirs = (np.argsort(-each)[:, :5] for each in (logits, expected))
    return int((ours == theirs).all(1).sum()), float(np.abs(logits - expected).max())


def compare(cltune: Cltune, model: Path, precision: str) -> Row:
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    metadata = session.get_modelmeta().custom_metadata_map
    images = preprocessed(metadata)
    [expected] = session.run(None, {"image": images})
    flags = ["--runs=0", f"--precision={precision}"]
    of_array, of_photos = (cltune.infer(model, each, *flags) for each in (images, PHOTOS))
    first = of_photos.report["top"][0][0]
    return Row(
        model.stem,
        metadata["weights"],
        float(np.abs(expected).max()),
        *agreement(of_array.logits, expected),
        *agreement(of_photos.logits, expected),
        (first["label"] or str(first["index"])).split(",")[0],
    )


def cells(row: Row) -> dict[str, str]:
    return {
        "Model": row.model,
        "Weights": row.weights,
        "Largest logit": f"{row.largest_logit:.3g}",
        "Same top five": f"{row.same_top_five} of {len(PHOTOS)}",
        "Largest difference": f"{row.difference:.2g}",
        "The same from the files": f"{row.photo_same_top_five}, {row.photo_difference:.2g}",
        f"Class of {PHOTOS[0].name}": row.first_class,
    }


def main() -> None:
    parser = make_parser(__doc__, "all")
    parser.add_argument("--models", type=Path, metavar="FOLDER", help="default: a temporary one")
    parser.add_argument("--names", nargs="+", default=NAMES, help="as export-model takes them")
    parser.add_argument("--precision", choices=["fp16", "fp32"], default="fp32")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        cltune = Cltune(options, Path(folder))
        for name in options.names:
            for suffix, flags in [("", []), ("-legacy", ["--legacy"])]:
                model = (options.models or Path(folder)) / f"{name}{suffix}.onnx"
                if not model.exists():
                    output_of([sys.executable, EXPORT_MODEL, name, "-o", model, *flags])
                rows.append(compare(cltune, model, options.precision))

    print(f"cltune in {options.precision} against ONNX Runtime {onnxruntime.__version__} in fp32.")
    print_table([cells(row) for row in rows])
    write_json(options.json, [asdict(row) for row in rows])
    missed = [
        row.model for row in rows if row.same_top_five < len(PHOTOS) or not row.difference <= GOAL
    ]
    if missed and options.precision == "fp32":
        sys.exit(f"error: another top five, or off by over {GOAL:g}: {', '.join(missed)}")


if __name__ == "__main__":
    main()
