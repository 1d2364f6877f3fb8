#!/usr/bin/env python3
"""Stands in for cltune-worker, with devices that wait instead of computing. Name it in
CLTUNE_WORKER, and steer it with WAITING, a JSON object of:

devices  a list of {"name", "hardware"}, with "type" (gpu), "is_integrated", "slowness", which
         multiplies its times, and "fails": "setup" or "machine"
seconds  how long each job holds its device
log      a file that gets a JSON line for each job: device, kind, configs, start, end, parent
gate     a file that trials wait for once the log has "gate_after" lines
"""

import json
import os
import re
import socket
import struct
import time
from pathlib import Path
from typing import Any

import cbor2

SETTINGS = json.loads(os.environ["WAITING"])
KINDS = ["trial", "confirm"]
LENGTH = struct.Struct("=Q")


class Link:
    def __init__(self) -> None:
        self.socket = socket.socket(fileno=3)
        self.reader = self.socket.makefile("rb")

    def receive(self) -> Any:
        header = self.reader.read(LENGTH.size)
        if not header:
            raise SystemExit
        return cbor2.loads(self.reader.read(LENGTH.unpack(header)[0]))

    def send(self, **message: Any) -> None:
        body = cbor2.dumps(message)
        self.socket.sendall(LENGTH.pack(len(body)) + body)


def described(index: int, device: dict[str, Any]) -> dict[str, Any]:
    sizes = dict.fromkeys(["global_bytes", "max_buffer_bytes"], 1 << 36)
    sizes |= dict.fromkeys(["local_bytes", "constant_bytes"], 1 << 16)
    target = {
        "name": device["name"],
        "type": device.get("type", "gpu"),
        "vendor": "other",
        "runtime": "waiting",
        "max_work_group": 1024,
        "max_work_items": [1024] * 3,
    }
    return {
        "target": target | sizes,
        "index": index,
        "hardware": device["hardware"],
        "is_integrated": device.get("is_integrated", False),
    }


def config_of(candidate: list[dict[str, Any]]) -> dict[str, int]:
    macros = re.findall(r"#define (\w+) (\d+)\n", candidate[0]["program"]["macros"])
    return {name: int(value) for name, value in macros}


def time_ms(config: dict[str, int]) -> float:
    """Least where every parameter is 3."""
    return 1 + sum(abs(value - 3) for value in config.values()) / 100


def pass_gate() -> None:
    log, gate = Path(SETTINGS["log"]), Path(SETTINGS["gate"])
    parent = os.getppid()
    while not gate.exists() and len(log.read_text().splitlines()) >= SETTINGS["gate_after"]:
        time.sleep(0.02)
        if os.getppid() != parent:
            raise SystemExit


def do_job(link: Link, device: dict[str, Any], job: dict[str, Any]) -> dict[str, Any]:
    result = {"id": 0, "culprit": 0, "configs": [], "readings": {"loads": [], "fault": ""}}
    if "fails" in device:
        if device["fails"] == "machine":
            link.send(phase="building", candidate=0)
        status = {"setup": 3, "machine": 6}[device["fails"]]
        return result | {"samples_ms": [], "outcome": {"status": status, "message": "it is broken"}}
    if "gate" in SETTINGS:
        pass_gate()
    link.send(phase="waiting", candidate=0)
    link.receive()
    start = time.monotonic()
    time.sleep(SETTINGS["seconds"])
    configs = [config_of(candidate) for candidate in job["candidates"]]
    if "log" in SETTINGS:
        entry = {"device": device["hardware"], "kind": KINDS[job["kind"]], "configs": configs}
        entry |= {"start": start, "end": time.monotonic(), "parent": os.getppid()}
        with open(SETTINGS["log"], "a") as log:
            log.write(json.dumps(entry) + "\n")
    times = [time_ms(config) * device.get("slowness", 1) for config in configs]
    timed = {"stage": "run", "metric": "time_ms", "value": times[0]}
    return result | {"samples_ms": [[ms] * 7 for ms in times], "outcome": {"observations": [timed]}}


def main() -> None:
    link = Link()
    device: dict[str, Any] = {}
    while True:
        message = link.receive()
        if "library" in message:
            devices = [described(*each) for each in enumerate(SETTINGS["devices"])]
            link.send(result={"devices": devices, "absent": False, "failure": ""}, fit=True)
            continue
        if "device" in message:
            device = SETTINGS["devices"][message["device"]["index"]]
        link.send(result=do_job(link, device, message["job"]), fit=True)


if __name__ == "__main__":
    main()
