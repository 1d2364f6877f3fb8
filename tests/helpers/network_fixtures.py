"""Invented runs of a network, for reports. No device is needed."""

import json
import sqlite3
from contextlib import closing

from report_fixtures import database, winner

HOSTILE_LAYER = "=1+1 </script><b>|*x*"
# Each layer's name, count and filter, and its time on the GPU and on the CPU.
LAYERS = [("stem", 1, 3, 0.1, 2.0), (HOSTILE_LAYER, 3, 5, 0.5, 0.505), ("head", 1, 7, 0.4, 0.2)]
LATENCIES = {"Swift GPU": 2.1, "Plain CPU": 4.2}


def network_database(cltune, stem="networks", sides=(3, 5, 7, 9), scale=1):
    """Winners of blur with these filters on two devices, and a network of the first three."""
    kinds = {"Swift GPU": "gpu", "Plain CPU": "cpu"}
    winners = [winner(name, side, 1, kind=kind) for name, kind in kinds.items() for side in sides]
    path = database(cltune, stem, winners)
    with closing(sqlite3.connect(path)) as connection, connection:
        for place, (device, latency_ms) in enumerate(LATENCIES.items()):
            layers = [
                {
                    "name": name,
                    "operators": "Conv",
                    "count": count,
                    "problem": "blur",
                    "case": {"filter": f"{side}x{side}", "precision": "fp32"},
                    "config": {"GROUP": 32},
                    "time_ms": times[place],
                    "untuned_ms": 2 * times[place],
                }
                for name, count, side, *times in LAYERS
            ]
            connection.execute(
                "INSERT INTO networks (key, name, target_id, precision, batch, input, latency_ms,"
                " untuned_latency_ms, layers, progress, command, created_at)"
                " SELECT 'key', 'net.onnx', id, 'fp32', 1, '1x3x8x8', ?, ?, ?, '[]', '',"
                " '2026-02-01T00:00:00.000Z' FROM targets WHERE name = ?",
                [scale * latency_ms, 2 * latency_ms, json.dumps(layers), device],
            )
    return path
