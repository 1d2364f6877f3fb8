"""A problem for FPGAs, and the stand-ins for the vendors' compilers."""

import json

import pytest


@pytest.fixture
def fpga_problem(write_problem):
    """The same problem for FPGAs: VECTOR_WIDTH stands for a design's size and speed, and the
    first mode is the fastest."""

    def write(modes=("good",), widths=(1, 2, 4, 8)):
        counts = {
            "multiplies": "16 * VECTOR_WIDTH",
            "ports": [{"bytes": 64}, {"bytes": 64, "store": True}],
            "cycles": f"(MODE == '{modes[0]}' ? 100000 : 150000) / VECTOR_WIDTH",
        }
        parameters = {"MODE": list(modes), "GROUP": [16], "VECTOR_WIDTH": list(widths)}
        return write_problem(parameters=parameters, fpga=counts)

    return write


class Compiler:
    """The stand-ins for the vendors' compilers, on the PATH of `cltune`."""

    def __init__(self, cltune, repository):
        self.env = cltune.env
        self.log = cltune.folder / "compiler.log"
        self.go = cltune.folder / "go"
        self.plain_path = self.env["PATH"]
        self.env["PATH"] = f"{repository / 'tests/fpga/standins'}:{self.plain_path}"
        self.env.update(STANDIN_LOG=str(self.log), STANDIN_GO=str(self.go), STANDIN_BOARDS="a10gx")

    def behave(self, action, stage="full", **defines):
        self.env["STANDIN_RULES"] = json.dumps([{"stage": stage, "do": action, "defines": defines}])

    def full_compiles(self):
        """The VECTOR_WIDTH of each so far."""
        calls = map(json.loads, self.log.read_text().splitlines()) if self.log.exists() else []
        return [
            int(call["defines"]["VECTOR_WIDTH"])
            for call in calls
            if call["stage"] and any(word.endswith(".aocx") for word in call["argv"])
        ]


@pytest.fixture
def compiler(cltune, repository):
    return Compiler(cltune, repository)
