"""Compares tuned conv2d-batch with cuFFT on an NVIDIA GPU, or its two variants on any device."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from peers import REPOSITORY, Target, Tuned, fastest, print_table, print_targets, sweep

PROBLEM = str(REPOSITORY / "spaces" / "conv2d-batch.json")
GOAL = 2


@dataclass(frozen=True)
class Options:
    cltune: Path
    device: str
    budget: str
    sides: list[int]
    pixels: int
    crossover: bool
    filters: list[int]
    real: bool
    db: Path | None
    json: Path | None

    def batch(self, side: int) -> int:
        return max(1, self.pixels // side**2)


@dataclass(frozen=True)
class Row:
    """One side, with `filters` one or each."""

    side: int
    filters: str
    peers_ms: dict[str, float]
    tuned: Tuned


def sizes(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def parse_options() -> Options:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--budget", default="24", help="trials for each case")
    parser.add_argument("--sides", type=sizes, default=[16, 32, 64], help="of the square images")
    parser.add_argument("--pixels", type=int, default=2**24, help="in a whole batch")
    parser.add_argument("--crossover", action="store_true", help="time direct against fft instead")
    parser.add_argument("--filters", type=sizes, default=[3, 5, 7, 9, 15], help="for --crossover")
    parser.add_argument("--real", action="store_true", help="for --crossover: real images")
    parser.add_argument("--db", type=Path, metavar="FILE", help="keep the trials here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    options = Options(**vars(parser.parse_args()))
    if not options.cltune.is_file():
        parser.error(f"{options.cltune} does not exist; build it, or name it with --cltune")
    if options.real and not options.crossover:
        parser.error("--real needs --crossover; the comparison with cuFFT is of complex images")
    return options


def tune(
    options: Options, side: int, filter_sides: Sequence[int], *settings: str
) -> list[dict[str, Any]]:
    case = [f"batch={options.batch(side)}", f"complex={'false' if options.real else 'true'}"]
    flags = {
        "--device": options.device,
        "--size": str(side),
        "--filter": ",".join(map(str, filter_sides)),
        "--budget": options.budget,
        "--set": [*case, *settings],
    }
    return sweep(options.cltune, PROBLEM, flags, options.db)


def winner(results: Sequence[dict[str, Any]], field: str, value: str) -> Tuned:
    return fastest([each for each in results if each["case"][field] == value])


def time_peers(side: int, batch: int, filters: str) -> dict[str, float]:
    # Imported here so that --crossover needs no PyTorch.
    import torch  # type: ignore[import-not-found, unused-ignore]
    from torch_timing import median_ms, time_copy

    if not torch.cuda.is_available():
        sys.exit("error: PyTorch finds no NVIDIA GPU")
    torch.manual_seed(0)
    each = filters == "each"
    images = torch.randn(batch, side, side, dtype=torch.complex64, device="cuda")
    weights = torch.randn(batch if each else 1, side, side, dtype=torch.complex64, device="cuda")
    scaled = weights / side**2
    spectrum, scaled_spectrum = torch.fft.fft2(weights[:1]), torch.fft.fft2(scaled[:1])

    def plain() -> torch.Tensor:
        factor = torch.fft.fft2(weights) if each else spectrum
        return torch.fft.ifft2(torch.fft.fft2(images) * factor)

    def lean() -> torch.Tensor:
        """Multiplies in place, and is spared the inverse's scaling by weights scaled for free."""
        factor = torch.fft.fft2(scaled) if each else scaled_spectrum
        return torch.fft.ifft2(torch.fft.fft2(images).mul_(factor), norm="forward")

    # The defining sum, for the last image.
    index = torch.arange(side, device="cuda")
    shifts = (index[:, None] - index[None, :]) % side
    shifted = images[-1].cdouble()[shifts[:, None, :, None], shifts[None, :, None, :]]
    expected = (shifted * weights[-1].cdouble()).sum((2, 3))
    for pipeline in (plain, lean):
        error = float((pipeline()[-1] - expected).abs().max() / expected.abs().max())
        if not error < 1e-5:
            sys.exit(f"error: cuFFT's result is not the convolution: it is off by {error:.3g}")

    copy_ms = time_copy(torch.view_as_real(images))
    return {"copy": copy_ms, "cuFFT": median_ms(plain), "cuFFT, unscaled": median_ms(lean)}


def compare_with_cufft(options: Options) -> dict[str, Any]:
    rows = []
    for side in options.sides:
        peers = {kind: time_peers(side, options.batch(side), kind) for kind in ("one", "each")}
        results = tune(options, side, [side], "filters=one,each", "VARIANT=fft")
        rows += [Row(side, kind, peers[kind], winner(results, "filters", kind)) for kind in peers]

    lines, targets = [], []
    for row in rows:
        name = f"{row.side}x{row.side} x {options.batch(row.side)}"
        speed_up = min(row.peers_ms["cuFFT"], row.peers_ms["cuFFT, unscaled"]) / row.tuned.time_ms
        times_ms = row.peers_ms | {"cltune": row.tuned.time_ms}
        lines.append(
            {"Images": name, "Filters": row.filters}
            | {f"{who} (ms)": f"{ms:.3g}" for who, ms in times_ms.items()}
            | {"Speed-up": f"{speed_up:.2f}"}
        )
        if row.filters == "one":
            targets.append(Target(f"{name}: speed-up over the faster cuFFT", speed_up, GOAL))

    print(f"conv2d-batch, complex64, circular, cold caches, on {rows[0].tuned.device}.")
    print_table(lines)
    print_targets(targets)
    print_table(
        [
            {"Side": str(row.side), "Filters": row.filters}
            | {name: str(value) for name, value in row.tuned.config.items()}
            for row in rows
        ]
    )
    return {"rows": [asdict(row) for row in rows], "targets": [each.as_json() for each in targets]}


def find_crossover(options: Options) -> dict[str, Any]:
    rows: list[dict[str, Any]] = []
    lines = []
    for side in options.sides:
        for variant in ("direct", "fft"):
            results = tune(options, side, options.filters, f"VARIANT={variant}")
            line = {"Images": f"{side}x{side} x {options.batch(side)}", "Variant": variant}
            for size in options.filters:
                tuned = winner(results, "filter", f"{size}x{size}")
                line[f"{size}x{size}"] = f"{tuned.time_ms:.3g}"
                rows.append({"side": side, "filter": size} | asdict(tuned))
            lines.append(line)
    kind = "real" if options.real else "complex"
    print(f"conv2d-batch, {kind} fp32, circular, one filter, ms, on {rows[0]['device']}.")
    print_table(lines)
    return {"rows": rows}


def main() -> None:
    options = parse_options()
    document = find_crossover(options) if options.crossover else compare_with_cufft(options)
    if options.json:
        header = {"pixels": options.pixels, "budget": options.budget}
        options.json.write_text(json.dumps(header | document, indent=2) + "\n")


if __name__ == "__main__":
    main()
