"""What the stand-ins for aoc, v++ and platforminfo share. The environment steers them:

STANDIN_LOG             each call is appended as a JSON line: tool, argv, stage, defines, pid.
                        stage is null for a query, "estimate" for `aoc -rtl` and every `v++ -c`,
                        and "full" for the call that makes the bitstream.
STANDIN_BOARDS          the packages, separated by commas
STANDIN_VERSION         "19.4.0", or with a build, "19.4.0 Build 64"
STANDIN_RULES           a JSON list of {"stage", "defines": {name: [values]}, "do"}; the first that
                        matches is obeyed, and one without defines matches any design. "do" is
                        no_fit, timing, crash, hang, licence, error, killed, disk, no_quartus,
                        no_report, no_bitstream, or wait, which blocks until STANDIN_GO exists.
STANDIN_BINARY_COMMAND  a JSON list, run with the source and output paths to make the bitstream
"""

import json
import math
import os
import re
import resource
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

SIZE_MACROS = ("VECTOR_WIDTH", "COMPUTE_UNITS", "SIMD_LANES", "FILTER_W", "FILTER_H")
# So that a test which dies leaves nothing behind for long.
LONGEST_BLOCK_S = 300


@dataclass
class Figures:
    """The kernels' own, without the shell. They grow with the design but always fit."""

    logic: int
    registers: int
    ram_blocks: int
    dsps: int
    mhz: int


def figures_of(defines: dict[str, str], copies: int = 1) -> Figures:
    """One of `copies` equal parts of the design."""
    size = math.prod(int(defines[name]) for name in SIZE_MACROS if defines.get(name, "").isdigit())
    share = size / (size + 1400)

    def part(least: int, growth: int) -> int:
        return math.ceil((least + growth * share) / copies)

    return Figures(
        part(6000, 240000),
        part(15000, 700000),
        part(40, 1500),
        part(0, 1400),
        round(290 - 90 * share),
    )


def fail(message: str) -> NoReturn:
    print(message, flush=True)
    sys.exit(1)


def write(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def boards(default: str) -> list[str]:
    return [name for name in os.environ.get("STANDIN_BOARDS", default).split(",") if name]


def version(default: str, default_build: str) -> tuple[str, str]:
    release, _, build = os.environ.get("STANDIN_VERSION", default).partition(" Build ")
    return release, build or default_build


def defines_of(source: str) -> dict[str, str]:
    """The first definition of each: those at the head come before a template's defaults."""
    defines: dict[str, str] = {}
    for name, value in re.findall(r"^#define (\w+) +(.*)$", source, re.MULTILINE):
        defines.setdefault(name, value.strip())
    return defines


def record(tool: str, stage: str | None = None, defines: dict[str, str] | None = None) -> None:
    if path := os.environ.get("STANDIN_LOG"):
        call = {"tool": tool, "argv": [tool, *sys.argv[1:]], "stage": stage}
        with open(path, "a") as log:
            log.write(json.dumps({**call, "defines": defines or {}, "pid": os.getpid()}) + "\n")


def action_for(stage: str, defines: dict[str, str]) -> str:
    for rule in json.loads(os.environ.get("STANDIN_RULES") or "[]"):
        wanted = rule.get("defines", {}).items()
        if rule["stage"] == stage and all(
            defines.get(name) in map(str, values) for name, values in wanted
        ):
            return str(rule["do"])
    return ""


def obey(stage: str, defines: dict[str, str], messages: dict[str, str]) -> str:
    """Fails, dies or blocks as the rules say. Returns the action if the compile goes on."""
    action = action_for(stage, defines)
    sys.stdout.flush()
    if action in messages:
        fail(messages[action])
    elif action == "disk":
        fail("Error: cannot write the netlist: No space left on device")
    elif action in ("crash", "killed"):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.kill(os.getpid(), signal.SIGSEGV if action == "crash" else signal.SIGKILL)
    elif action == "hang":
        # In a child, like the real tools, which leave the work to others.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if os.fork() == 0:
            record("hanging child")
        time.sleep(LONGEST_BLOCK_S)
        os._exit(1)
    elif action == "wait":
        deadline = time.monotonic() + LONGEST_BLOCK_S
        while not Path(os.environ["STANDIN_GO"]).exists():
            if time.monotonic() > deadline:
                fail("Error: STANDIN_GO never appeared")
            time.sleep(0.01)
    elif action not in ("", "no_report", "no_bitstream"):
        fail(f"Error: this stand-in cannot do {action}")
    return action


def make_bitstream(source: str, output: str) -> None:
    if command := os.environ.get("STANDIN_BINARY_COMMAND"):
        paths = [os.path.abspath(source), os.path.abspath(output)]
        if subprocess.run([*json.loads(command), *paths], check=False).returncode != 0:
            fail("Error: STANDIN_BINARY_COMMAND failed")
    else:
        write(output, "stand-in bitstream\n" + Path(source).read_text())
