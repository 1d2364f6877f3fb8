"""The man page, and completion as typed into real shells."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


def complete(cltune, *words):
    return cltune("--complete", *words).stdout.split()[1:]


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def test_the_manual_and_completion_have_every_command_and_flag(cltune):
    listed = re.findall(r"^  ([a-z]+) ", cltune("--help").stdout, re.MULTILINE)
    assert "sweep" in listed
    assert complete(cltune, "") == sorted(listed)
    sections = cltune("manual").stdout.replace("\\-", "-").replace("\\fB", " ").split(".SS cltune ")
    manual = {section.split()[0]: flags_in(section) for section in sections[1:]}
    assert list(manual) == listed
    for command in listed:
        usage = cltune(command, "--help").stdout
        flags = set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", usage, re.MULTILINE))
        assert flags <= set(complete(cltune, command, "--"))
        assert flags - {"--help"} <= manual[command]


def test_the_manual_formats_without_warnings(cltune):
    require("groff")
    page = cltune("manual").stdout
    done = subprocess.run(
        ["groff", "-man", "-ww", "-z"], input=page, text=True, capture_output=True, check=True
    )
    assert done.stderr == ""


def test_values_come_from_the_definitions(cltune, repository):
    assert {"auto", "exhaustive", "random"} <= set(complete(cltune, "sweep", "--strategy", ""))
    assert {"auto", "fp16", "fp64"} <= set(complete(cltune, "sweep", "--precision", ""))
    assert "auto" not in complete(cltune, "best", "--precision", "")
    assert complete(cltune, "sweep", "--device", "") == ["all", "cpu", "fpga", "gpu"]
    assert complete(cltune, "sweep", "--fpga-level", "b") == ["board"]
    assert complete(cltune, "sweep", "--board", "arr") == ["arria10"]
    saxpy = repository / "examples/saxpy.json"
    assert complete(cltune, "sweep", saxpy, "--set", "") == ["GROUP=", "PER_ITEM=", "length="]
    assert complete(cltune, "sweep", "absent.json", "--set", "") == []
    assert complete(cltune, "nonsense", "") == []


LINES = {
    "swe\t": "sweep",
    "sweep histo\t--stra\texh\t": "sweep histogram --strategy exhaustive",
    "sweep --json my_pr\t": "sweep --json my_problem.json",
    "sweep conv2d --precision fp32,fp6\t": "sweep conv2d --precision fp32,fp64",
    "sweep conv2d --border=ref\t": "sweep conv2d --border=reflect",
    "sweep conv2d --set bor\tval\t": "sweep conv2d --set border=valid",
    "best --db my_pr\t": "best --db my_problem.json",
}


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        (["bash", "--norc", "-i"], "source <(cltune completion bash)"),
        (["zsh", "-f", "-i"], "autoload compinit; compinit -uD; source <(cltune completion zsh)"),
        (
            ["zsh", "-f", "-i"],
            "cltune completion zsh >_cltune; fpath+=($PWD); autoload compinit; compinit -uD",
        ),
    ],
    ids=["bash", "zsh", "zsh-fpath"],
)
def test_tab_completes_in_a_terminal(shell, setup, build, tmp_path):
    require(shell[0])
    (tmp_path / "my_problem.json").touch()
    # Ctrl-A goes to the line's start, where "echo" makes the shell record it instead of running it.
    keys = "".join(f"cltune {line}\x01echo >>lines \n" for line in LINES)
    ours, theirs = pty.openpty()
    env = {"PATH": f"{build}:{os.environ['PATH']}", "HOME": str(tmp_path), "TERM": "xterm"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(shell, cwd=tmp_path, env=env, start_new_session=True, **streams) as child:

        def type_until(text, mark):
            os.write(ours, f"{text}echo {mark}-$((6 * 7))\n".encode())
            screen = b""
            while f"{mark}-42".encode() not in screen:
                assert select.select([ours], [], [], 60)[0], screen
                screen += os.read(ours, 4096)

        try:
            type_until(f"set -o emacs; {setup}\n", "ready")
            type_until(keys, "done")
        finally:
            child.kill()
            os.close(ours)
            os.close(theirs)
    recorded = (tmp_path / "lines").read_text().splitlines()
    assert recorded == [f"cltune {line}" for line in LINES.values()]


def test_fish_completes(build, tmp_path):
    require("fish")
    (tmp_path / "conv_mine.json").touch()
    script = "cltune completion fish | source; complete -C 'cltune sweep conv'"
    env = {"PATH": f"{build}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    printed = subprocess.check_output(["fish", "-c", script], cwd=tmp_path, env=env, text=True)
    assert {"conv2d", "conv_mine.json"} <= set(printed.split())
