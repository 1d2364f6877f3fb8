"""The command lines of aoc, v++ and platforminfo. Anything else is refused."""

import json
import re
from pathlib import Path

import standin_reports as reports
from standin import (
    boards,
    defines_of,
    fail,
    figures_of,
    make_bitstream,
    obey,
    record,
    version,
    write,
)

ALVEO = "xilinx_u280_xdma_201920_3"
AOC_PLAIN_FLAG = (
    r"-[DI].+|-cl-[\w=.-]+|-w|-Werror|-v|-g|--?(fp-relaxed|fpc|high-effort|fast-compile)"
    r"|-(ffp-reassociate|ffp-contract=fast|no-interleaving=\w+|fmax=\d+|clock=\w+)"
)
AOC_FAILURES = {
    "no_fit": "Error (184036): Cannot place the following 12 DSP cells -- a legal placement which "
    "satisfies all the DSP requirements could not be found\nError: Cannot fit kernel(s) on device",
    "timing": "Error: Kernel fit error, recommend using --high-effort.",
    "licence": "Error (292025): License file is not specified.\n"
    "Error: Compiler Error, not able to generate hardware",
    "error": "design.cl:9:3: error: use of undeclared identifier 'x'\nError: OpenCL parser FAILED",
    "no_quartus": "aoc: Quartus is not on the path!",
}
VITIS_FAILURES = {
    "no_fit": "ERROR: [VPL UTLZ-1] Resource utilization: DSPs over-utilized in Top Level Design "
    "(This design requires more DSPs cells than are available in the target device.)\n"
    "ERROR: [v++ 60-703] Failed to finish linking",
    "timing": "ERROR: [VPL 101-2] design did not meet timing\n"
    "ERROR: [v++ 60-703] Failed to finish linking",
    "licence": "ERROR: [Common 17-345] A valid license was not found for feature 'Synthesis'",
    "error": "ERROR: [v++ 207-3776] use of undeclared identifier 'x': design.cl:9:3\n"
    "ERROR: [v++ 60-592] Failed to finish compilation",
}


def parse(
    words: list[str], switches: list[str], settings: list[str], plain: str
) -> tuple[dict[str, list[str]], list[str]]:
    """Flags with their values, and files. A setting that ends in = has its value in one word."""
    flags: dict[str, list[str]] = {}
    files = []
    rest = iter(words)
    for word in rest:
        name, equals, value = word.partition("=")
        if word in switches:
            flags[word.lstrip("-")] = []
        elif equals and name + equals in settings:
            flags.setdefault(name.lstrip("-"), []).append(value)
        elif word in settings:
            value = next(rest, "") or fail(f"Error: {word} needs a value")
            flags.setdefault(word.lstrip("-"), []).append(value)
        elif not word.startswith("-"):
            files.append(word)
        elif not re.fullmatch(plain, word):
            fail(f"Error: unknown option {word}")
    return flags, files


def only(values: list[str] | None, what: str, pattern: str) -> str:
    if values is None or len(values) != 1 or not re.fullmatch(pattern, values[0]):
        fail(f"Error: expected one {what}, not {values}")
    return values[0]


def read_input(path: str) -> str:
    return Path(path).read_text() if Path(path).is_file() else fail(f"Error: cannot read {path}")


def aoc(words: list[str]) -> None:
    release, build = version("19.4.0", "64")
    number = tuple(int(part) for part in release.split(".")[:2])
    dash, equals = ("-", "=") if number >= (17, 1) else ("--", "")
    installed = boards("a10gx")
    if words == [dash + "version"]:
        record("aoc")
        print("Intel(R) FPGA SDK for OpenCL(TM), 64-Bit Offline Compiler")
        print(f"Version {release} Build {build} Pro Edition")
        return
    if words == [dash + "list-boards"]:
        record("aoc")
        print("Board list:")
        for name in installed:
            print(f"  {name}{' (default)' if name == installed[0] else ''}")
            print(f"     Board Package: /boards/{name}\n     Memories:      device, host\n")
        return

    quick = "rtl" if number >= (18, 0) else "c"
    settings = [f"{dash}board{equals}", f"{dash}seed{equals}", "-o", "-D", "-I"]
    flags, files = parse(words, [f"-{quick}", dash + "report"], settings, AOC_PLAIN_FLAG)
    source = only(files, "source", r".+\.cl")
    if only(flags.get("board"), "board", ".+") not in installed:
        fail(f"Error: No board named {flags['board'][0]}")
    only(flags.get("seed", ["1"]), "seed", r"\d+")
    stage = "estimate" if quick in flags else "full"
    output = source if quick in flags else only(flags.get("o"), "output", r".+\.aocx")
    project = Path(output).stem
    defines = defines_of(read_input(source))
    record("aoc", stage, defines)
    print("aoc: Running OpenCL parser....")
    write(f"{project}/kernel_hdl/netlist.v", "// an intermediate\n")
    action = obey(stage, defines, AOC_FAILURES)
    figures = figures_of(defines)
    if action != "no_report":
        write(f"{project}/reports/lib/json/summary.json", reports.aoc_summary(figures))
        if stage == "full":
            figures.mhz -= int(flags.get("seed", ["0"])[0]) % 16
            write(f"{project}/acl_quartus_report.txt", reports.aoc_fit(figures))
    if stage == "full" and action != "no_bitstream":
        make_bitstream(source, output)


def vitis(words: list[str]) -> None:
    if words == ["--version"]:
        record("v++")
        release, build = version("2020.2", "3064766")
        print(f"\n****** v++ v{release} (64-bit)\n  **** SW Build {build} on 2020-11-18-05:13:29")
        return
    settings = ["-t", "--platform", "-k", "-o", "-D", "-I", "--connectivity.nk", "--vivado.prop"]
    settings += ["--kernel_frequency", "--kernel_frequency=", "--optimize", "--optimize="]
    flags, files = parse(words, ["-c", "-l", "-R2"], settings, r"-[DI].+|-O[0-3s]|-g|--save-temps")
    only(flags.get("t"), "target", "hw")
    if only(flags.get("platform"), "platform", ".+") not in boards(ALVEO):
        fail(f"ERROR: [v++ 60-1258] No valid platform was found for {flags['platform'][0]}")
    if ("c" in flags) == ("l" in flags) or "R2" not in flags:
        fail("ERROR: expected -R2 and one of -c and -l")
    (vitis_compile if "c" in flags else vitis_link)(flags, files)


def copies_in(defines: dict[str, str]) -> int:
    return int(defines.get("COMPUTE_UNITS", "1"))


def vitis_compile(flags: dict[str, list[str]], files: list[str]) -> None:
    source = only(files, "source", r".+\.cl")
    kernel = only(flags.get("k"), "kernel", r"\w+")
    output = only(flags.get("o"), "output", r".+\.xo")
    text = read_input(source)
    if not re.search(rf"\b{kernel}\b", text):
        fail(f"ERROR: kernel {kernel} is not in {source}")
    defines = defines_of(text)
    record("v++", "estimate", defines)
    write(f"_x/{kernel}/netlist.v", "// an intermediate\n")
    if obey("estimate", defines, VITIS_FAILURES) != "no_report":
        figures = figures_of(defines, copies_in(defines))
        name = Path(output).stem
        folder = f"_x/reports/{name}"
        write(f"{folder}/system_estimate_{name}.xtxt", reports.system_estimate(kernel, figures))
        write(f"{folder}/hls_reports/{kernel}_csynth.rpt", reports.synthesis(kernel, figures))
    write(output, json.dumps({"kernel": kernel, "source": source}))


def vitis_link(flags: dict[str, list[str]], files: list[str]) -> None:
    output = only(flags.get("o"), "output", r".+\.xclbin")
    objects = [json.loads(read_input(only([file], "object", r".+\.xo"))) for file in files]
    if not objects or "k" in flags:
        fail("ERROR: linking takes objects, and no -k")
    copies = {entry["kernel"]: 1 for entry in objects}
    for setting in flags.get("connectivity.nk", []):
        kernel, count = only([setting], "kernel:count", r"\w+:[1-9]\d*").split(":")
        if kernel not in copies:
            fail(f"ERROR: no object has kernel {kernel}")
        copies[kernel] = int(count)
    for setting in flags.get("vivado.prop", []):
        only([setting], "property", r"run\.\w+\.[\w.]+=.+")
    source = objects[0]["source"]
    defines = defines_of(read_input(source))
    record("v++", "full", defines)
    action = obey("full", defines, VITIS_FAILURES)
    if action != "no_report":
        figures = figures_of(defines, copies_in(defines))
        write("_x/reports/link/imp/impl_1_kernel_util_routed.rpt", reports.routed(copies, figures))
        write(output + ".info", reports.xclbin_info(figures))
    if action != "no_bitstream":
        make_bitstream(source, output)


def platforminfo(words: list[str]) -> None:
    if words not in (["-l"], ["--list"]):
        fail(f"ERROR: unknown options {words}")
    record("platforminfo")
    platforms = [{"baseName": name, "dataCenter": "true"} for name in boards(ALVEO)]
    print(json.dumps({"platforms": platforms}, indent=4))
