"""Invented results for reports, as results files and databases. No device is needed.

`scenario(cltune, "handover")` gives a database. SCENARIOS names them all. For other results, build
a list with `winner()` and pass it to `results_file()` or `database()`.
"""

import itertools
import json
import sqlite3
from contextlib import closing

PROBLEM = {
    "name": "blur",
    "description": "A box blur",
    "source": "blur.cl",
    "case": {
        "filter": {"extent": ["FILTER_W", "FILTER_H"], "range": [1, 31], "default": 3},
        "precision": {"values": ["fp16", "fp32"], "default": "fp32"},
    },
    "parameters": {"GROUP": [8, 16, 32, 64], "ROWS": [1, 2, 4], "STAGING": ["none", "local"]},
    "buffers": {"image": {"role": "inout", "type": "fp32", "shape": [4096]}},
    "launches": {"kernel": "blur", "global": 4096, "local": "GROUP", "arguments": ["image"]},
}
SOURCE = "kernel void blur(global float* image) {}"
CONFIGS = [
    dict(zip(PROBLEM["parameters"], values, strict=True))
    for values in itertools.product(*PROBLEM["parameters"].values())
]
BEST = {"GROUP": 32, "ROWS": 4, "STAGING": "local"}
FRUGAL = {**BEST, "GROUP": 64}
STATUSES = ["ok", "wrong", "build_failed", "launch_failed", "crashed", "timed_out"]
CAPACITY = {"logic": 400_000, "registers": 1_600_000, "ram_blocks": 2500, "dsps": 1500}
PIXELS = 2_000_000
HOSTILE_NAMES = ["</script><b>", "=1+1", "a|b"]
HOSTILE_PROBLEM = "</script><b>=1+1 a|b"


def slowdown(config):
    """1 for BEST. ROWS matters most, then GROUP, and STAGING hardly."""
    group = {8: 1.8, 16: 1.3, 32: 1, 64: 1.2}[config["GROUP"]]
    return 4 / config["ROWS"] * group * (1 if config["STAGING"] == "local" else 1.02)


def trial(device, config, time_ms, is_modelled, number):
    made = {"config": config, "status": "ok", "plan": f"{device} {CONFIGS.index(config)}"}
    made["timestamp"] = f"2026-01-01T00:00:{number:02}Z"
    if is_modelled:
        share = config["GROUP"] * config["ROWS"] / 300
        figures = {f"model.{name}": share * amount for name, amount in CAPACITY.items()}
        return {**made, "modelled": {**figures, "model.time_ms": time_ms * slowdown(config)}}
    if config["GROUP"] == 64 and config["ROWS"] == 1:
        return {**made, "status": "wrong", "message": f"image[{number}] is 0.5, not 1"}
    return {**made, "measured": {"run.time_ms": time_ms * slowdown(config)}}


def winner(device, side, time_ms, *, kind="gpu", precision="fp32", margin=0.01, **extras):
    """One result with 24 trials; one of the kind "fpga" is modelled.

    `guests` maps other devices to the configs that stand for their winners here. `energy_mj`,
    `emulated` and `supplied` go where they belong, and other extras replace the result's fields.
    """
    is_modelled = kind == "fpga"
    source = "modelled" if is_modelled else "measured"
    trials = [trial(device, config, time_ms, is_modelled, i) for i, config in enumerate(CONFIGS)]
    best = trials[CONFIGS.index(BEST)]
    if "energy_mj" in extras:
        best.setdefault("measured", {})["run.energy_mj"] = extras.pop("energy_mj")
    for home, config in extras.pop("guests", {}).items():
        measured = trials[CONFIGS.index(config)].setdefault("measured", {})
        measured[f"guest.{home} {CONFIGS.index(BEST)}"] = int(config == BEST)
    driver = extras.pop("driver", "1.0")
    supplied = extras.pop("supplied", {})
    statuses = {name: sum(one["status"] == name for one in trials) for name in STATUSES}
    result = {
        "device": device,
        "device_type": kind,
        "platform": "model" if is_modelled else "OpenCL",
        "driver": driver,
        "case": {"filter": f"{side}x{side}", "precision": precision},
        "config": BEST,
        "time_ms": time_ms,
        "time_ci_ms": [time_ms * (1 - margin), time_ms * (1 + margin)],
        "source": source,
        "baseline_config": CONFIGS[0],
        "baseline_ms": time_ms * slowdown(CONFIGS[0]),
        "baseline_source": source,
        "transfer_ms": {"gpu": 2.0, "cpu": 0.25}.get(kind),
        "arithmetic": precision,
        "verified": True,
        "verified_by": "reference",
        "counts": {"space": 40, "tried": len(trials), "reused": 0, **statuses},
        "pruned_by": {"local memory": 10, "work-group size": 6},
        "timestamp": "2026-01-01T00:01:00Z",
        "target": f"{device} {driver}",
        "study": {
            "key": f"{device} {driver} {side} {precision} {supplied}",
            "timestamp": "2026-01-01T00:00:00Z",
            "storage": precision,
            "flops": 2 * side * side * PIXELS,
            "bytes": (4 if precision == "fp16" else 8) * PIXELS,
            "limit_ms": None if is_modelled else time_ms * 0.7,
            "converged": False,
            "supplied": supplied,
        },
        "winner_trial": best,
        "baseline_trial": trials[0],
        "trials": trials,
    }
    if is_modelled:
        figures = {name: best["modelled"][f"model.{name}"] for name in CAPACITY}
        result["fpga_summary"] = {
            "level": "model",
            "figures": {**figures, "fmax_mhz": 240},
            "shares": {name: figures[name] / CAPACITY[name] for name in CAPACITY},
            "low": {},
            "high": {},
            "designs": {},
            "resource_source": "modelled",
            "fmax_source": "modelled",
            "limited_by": "dsps",
            "verified_on": "an emulator",
        }
    return {**result, **extras}


def metered(result, power_w, meter="NVML", frugal_w=None):
    """Gives the winner a meter's figures. With `frugal_w`, FRUGAL wins for energy at that power."""

    def point(config, watts):
        return {"config": config, "power_w": watts, "run_ms": result["time_ms"] * slowdown(config)}

    points = [point(BEST, power_w), point({**BEST, "GROUP": 16}, power_w)]
    points += [point(FRUGAL, frugal_w)] if frugal_w else []

    def summary(won):
        energy_mj = won["power_w"] * won["run_ms"]
        ends = {"low_mj": 0.99 * energy_mj, "high_mj": 1.01 * energy_mj}
        is_shared = meter != "NVML"
        fields = {"meter": meter, "is_shared": is_shared, "idle_w": 5.0}
        return {**fields, **ends, "winner": won, "points": points}

    result = {**result, "energy_summary": summary(points[0])}
    if frugal_w:
        time_ms = points[-1]["run_ms"]
        changes = {
            "objective": "energy",
            "config": FRUGAL,
            "time_ms": time_ms,
            "time_ci_ms": [0.99 * time_ms, 1.01 * time_ms],
            "winner_trial": result["trials"][CONFIGS.index(FRUGAL)],
            "energy_summary": summary(points[-1]),
        }
        result["other_winners"] = [{**result, **changes}]
    return result


def results_file(path, winners, name="blur", source=SOURCE):
    rates = {"bytes_per_ms": 2e9, "fp32_flops_per_ms": 2e10}
    targets = {
        one["target"]: {
            "emulated": one.get("emulated", False),
            "facts": {} if one["device_type"] == "fpga" else rates,
        }
        for one in winners
    }
    problem = {
        "name": name,
        "file": "blur.json",
        "data_files": {},
        "text": [json.dumps(PROBLEM)],
        "sources": {"blur.cl": [source]},
    }
    path.write_text(
        json.dumps(
            {"cltune_results": 1, "results": winners, "targets": targets, "problem": problem}
        )
    )
    return path


def database(cltune, stem, winners, **options):
    """Imports the winners into a new database in the test's folder."""
    path = cltune.folder / f"{stem}.db"
    if winners:
        file = results_file(cltune.folder / f"{stem}.results.json", winners, **options)
        cltune("import", file, "--db", path)
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("VACUUM")
    return path


def handover(scale=1):
    """A GPU leads up to 7x7, ties with a modelled FPGA at 9x9, and loses to it at 11x11."""
    winners = []
    for side, precision in itertools.product([3, 5, 7, 9, 11], ["fp32", "fp16"]):
        common = {"precision": precision}
        on_cpu = {"arithmetic": "fp32", "guests": {"Swift GPU": {**BEST, "ROWS": 2}}}
        winners += [
            winner("Swift GPU", side, scale * side**2 / 100, guests={"Plain CPU": BEST}, **common),
            winner("Plain CPU", side, side**2 / 40, kind="cpu", **on_cpu, **common),
            winner("Arria 10 GX 1150", side, 0.8, kind="fpga", margin=0.2, **common),
        ]
    return winners


SCENARIOS = {
    "empty": list,
    "one_device": lambda: [winner("Swift GPU", side, side**2 / 100) for side in [3, 5, 7]],
    "twenty_devices": lambda: [
        winner(f"Card {n}", side, side**1.5 * 1.2**n / 100, kind="gpu" if n < 15 else "cpu")
        for n in range(1, 21)
        for side in [3, 5, 7, 9]
    ],
    "hostile": lambda: [
        winner(name, side, side * (i + 1) / 10, driver=name)
        for i, name in enumerate(HOSTILE_NAMES)
        for side in [3, 5]
    ],
    "energy": lambda: [
        one
        for side in [3, 5]
        for one in [
            winner("Swift GPU", side, side / 10, energy_mj=30 * side),
            winner("Thrifty GPU", side, side / 2, energy_mj=10 * side),
            winner("Plain CPU", side, side, kind="cpu"),
        ]
    ],
    # The GPU's fastest config takes more energy than the CPU's, and its energy winner less.
    "meters": lambda: [
        metered(winner("Swift GPU", 3, 1), 300, frugal_w=100),
        metered(winner("Swift GPU", 5, 2), 300),
        metered(winner("Plain CPU", 3, 4, kind="cpu"), 60, "RAPL package-0"),
        metered(winner("Plain CPU", 5, 8, kind="cpu"), 60, "RAPL package-0"),
        winner("Old GPU", 3, 5),
    ],
    "ties": lambda: [
        winner(name, side, side * time_ms, margin=0.05)
        for name, time_ms in [("Left GPU", 0.1), ("Right GPU", 0.104), ("Slow GPU", 0.2)]
        for side in [3, 5]
    ],
    "handover": handover,
    # For --against: the GPU took twice as long, and there was no 3x3.
    "before_handover": lambda: [one for one in handover(2) if one["case"]["filter"] != "3x3"],
}


def scenario(cltune, name):
    problem = HOSTILE_PROBLEM if name == "hostile" else "blur"
    return database(cltune, name, SCENARIOS[name](), name=problem)
