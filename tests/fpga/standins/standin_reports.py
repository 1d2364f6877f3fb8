"""Reports laid out as the vendors' are, for an Arria 10 GX 1150 and an Alveo U280."""

import json
from collections.abc import Sequence

from standin import Figures

Rows = Sequence[Sequence[object]]
RULE = "=" * 78
DASHES = "-" * 78


def aoc_summary(design: Figures) -> str:
    kernel = [2 * design.logic, design.registers, design.ram_blocks, design.dsps, 0]
    shell = [90000, 140000, 300, 0, 0]
    chip = [854400, 1708800, 2713, 1518, 0]
    total = [own + fixed for own, fixed in zip(kernel, shell, strict=True)]
    percent = [round(100 * total[column] / chip[column], 4) for column in range(4)]
    resources = {
        "name": "Estimated Resource Usage",
        "columns": ["Kernel Name", "ALUTs ", "FFs  ", "RAMs ", "DSPs ", "MLABs"],
        "children": [
            {"name": "Kernel Subtotal", "data": kernel},
            {"name": "Board Interface", "data": shell},
            {"name": "Total", "data": total, "data_percent": percent},
            {"name": "Available", "data": chip},
        ],
    }
    kernels = {"name": "Kernel Summary", "columns": ["Kernel Name"], "children": []}
    return json.dumps({"performanceSummary": kernels, "estimatedResources": resources}, indent=2)


def aoc_fit(design: Figures) -> str:
    def share(used: int, capacity: int) -> str:
        return f"{used:,} / {capacity:,} ( {round(100 * used / capacity)} % )"

    blocks = design.ram_blocks + 280
    return f"""\
ALUTs: {design.logic + 60000}
Registers: {design.registers + 130000:,}
Logic utilization: {share(design.logic + 42000, 427200)}
I/O pins: {share(300, 826)}
DSP blocks: {share(design.dsps, 1518)}
Memory bits: {share(blocks * 10000, 55562240)}
RAM blocks: {share(blocks, 2713)}
Actual clock freq: {design.mhz}
Kernel fmax: {design.mhz}.25
1x clock fmax: {design.mhz}.25
2x clock fmax: 10000
Highest non-global fanout: 4000
"""


def padded(rows: Rows) -> list[list[str]]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return [
        [str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)] for row in rows
    ]


def underlined(*rows: Sequence[object]) -> str:
    head, *body = padded(rows)
    return "\n".join("  ".join(row) for row in [head, ["-" * len(cell) for cell in head], *body])


def boxed(*rows: Sequence[object]) -> str:
    head, *body = ["| " + " | ".join(row) + " |" for row in padded(rows)]
    rule = "".join("+" if character == "|" else "-" for character in head)
    return "\n".join([rule, head, rule, *body, rule])


def system_estimate(kernel: str, design: Figures) -> str:
    """With no DSPs, as v++ 2020.2 writes it."""
    names = ["Compute Unit", "Kernel Name", "Module Name"]
    unit = [f"{kernel}_1", kernel, kernel]
    summary = underlined(
        ["Kernel Name", "Type", "Target", "OpenCL Library", "Compute Units"],
        [kernel, "clc", "fpga0:OCL_REGION_0", kernel, 1],
    )
    timing = underlined(
        [*names, "Target Frequency", "Estimated Frequency"], [*unit, 300, design.mhz + 10]
    )
    latency = underlined([*names, "Start Interval", "Best (cycles)"], [*unit, "undef", "undef"])
    area = underlined(
        [*names, "FF", "LUT", "DSP", "BRAM", "URAM"],
        [*unit, design.registers, design.logic, 0, design.ram_blocks, 0],
    )
    return f"""\
{RULE}
Version:    v++ v2020.2 (64-bit)
{RULE}

{DASHES}
Design Name:             {kernel}
Target Device:           xilinx:u280:xdma:201920.3
Target Clock:            300MHz
Total number of kernels: 1
{DASHES}

Kernel Summary
{summary}

{DASHES}
Timing Information (MHz)
{timing}

Latency Information
{latency}

Area Information
{area}
{DASHES}
"""


def synthesis(kernel: str, design: Figures) -> str:
    timing = boxed(
        ["Clock", "Target", "Estimated", "Uncertainty"],
        ["ap_clk", "3.33 ns", f"{1000 / (design.mhz + 10):.3f} ns", "0.90 ns"],
    )
    used = [design.ram_blocks, design.dsps, design.registers, design.logic, 0]
    area = boxed(
        ["Name", "BRAM_18K", "DSP", "FF", "LUT", "URAM"],
        ["Instance", *used],
        ["Total", *used],
        ["Available", 4032, 9024, 2607360, 1303680, 960],
    )
    return f"""\
{RULE}
== Vitis HLS Report for '{kernel}'
{RULE}
* Target device:  xcu280-fsvh2892-2L-e

{RULE}
== Performance Estimates
{RULE}
+ Timing:
    * Summary:
{timing}

{RULE}
== Utilization Estimates
{RULE}
* Summary:
{area}

+ Detail:
"""


def routed(copies: dict[str, int], design: Figures) -> str:
    platform = [200000, 30000, 330000, 200, 0, 4]
    chip = [1303680, 600480, 2607360, 2016, 960, 9024]
    budget = [whole - shell for whole, shell in zip(chip, platform, strict=True)]
    unit = [design.logic, 0, design.registers, (design.ram_blocks + 1) // 2, 0, design.dsps]
    used = [sum(copies.values()) * figure for figure in unit]

    def row(name: str, figures: list[int], wholes: list[int]) -> list[str]:
        pairs = zip(figures, wholes, strict=True)
        return [name, *(f"{figure} [{100 * figure / whole:6.2f}%]" for figure, whole in pairs)]

    unused = [whole - part for whole, part in zip(budget, used, strict=True)]
    table = boxed(
        ["Name", "LUT", "LUTAsMem", "REG", "BRAM", "URAM", "DSP"],
        row("Platform", platform, chip),
        row("User Budget", budget, budget),
        row("   Used Resources", used, budget),
        row("   Unused Resources", unused, budget),
        *(row(name, [count * part for part in unit], budget) for name, count in copies.items()),
    )
    return f"""\
{DASHES}
| Tool Version : Vivado v.2020.2 (lin64)
| Command      : report_accelerator_utilization
| Device       : xcu280
| Design State : Routed
{DASHES}

Accelerator Utilization Design Information

1. System Utilization
---------------------

{table}

"""


def xclbin_info(design: Figures) -> str:
    return f"""\
{RULE}
xclbin Information
------------------
   Generated by:           v++ (2020.2)
   Content:                Bitstream
{RULE}
Clocks
------
   Name:      DATA_CLK
   Index:     0
   Type:      DATA
   Frequency: {design.mhz} MHz

   Name:      KERNEL_CLK
   Index:     1
   Type:      KERNEL
   Frequency: 500 MHz
{RULE}
User Added Key Value Pairs
--------------------------
   <empty>
{RULE}
"""
