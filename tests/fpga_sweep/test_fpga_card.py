"""The board level, with the emulator dressed up as a card that loads prebuilt binaries."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

SWEEP = ["sweep", "twice.json", "--device", "fpga", "--yes", "--jobs", 1]


@pytest.fixture
def card(emulator, emulator_library, compiler, build):
    emulator.register("libpocl.so.2", emulator_library)
    script = Path(__file__).with_name("emulator_binary.py")
    emulator.env.update(
        LD_PRELOAD=str(build / "libcard_shim.so"),
        CARD_NAME="a10gx : Arria 10 Reference Platform (acla10_ref0)",
        CARD_LOG=str(emulator.folder / "card.log"),
        CARD_BUSY=str(emulator.folder / "busy"),
        STANDIN_BINARY_COMMAND=json.dumps(["env", "LD_PRELOAD=", sys.executable, str(script)]),
    )
    return emulator


def card_events(card):
    log = card.folder / "card.log"
    return log.read_text().split() if log.exists() else []


@pytest.mark.no_shortcuts
def test_designs_are_verified_and_timed_on_the_card(card, fpga_problem):
    fpga_problem(["glitch", "good"], [1])
    [result] = card.results(*SWEEP)
    assert (result["config"]["MODE"], result["counts"]["wrong"]) == ("good", 1)
    assert (result["source"], result["fpga"]["level"]) == ("measured", "board")
    assert result["fpga"]["verified_on"].startswith("a10gx")
    assert result["time_ci_ms"][0] <= result["time_ms"] <= result["time_ci_ms"][1]
    assert card.results(*SWEEP)[0]["time_ms"] == result["time_ms"]
    assert card_events(card).count("loaded") == 2


def test_a_cache_is_carried_to_a_machine_with_only_the_card(card, compiler, fpga_problem):
    fpga_problem(widths=[1, 2])
    card(*SWEEP, "--fpga-level", "compile", "--compile-cache", "server")
    assert card_events(card) == []
    shutil.move(card.folder / "server", card.folder / "carried here")
    card.database.unlink()
    card.env["PATH"] = compiler.plain_path

    assert "holds no bitstream" in card(*SWEEP).stderr
    [result] = card.results(*SWEEP, "--compile-cache", "carried here")
    assert (result["source"], result["fpga"]["designs"]["measured"]) == ("measured", 2)


def test_after_a_hang_the_sweep_stops_unless_a_known_design_still_works(card, fpga_problem):
    fpga_problem(["stall", "good"], [1])
    assert "reset the card" in card.error(*SWEEP, "--timeout", "2s", code=1)
    assert card.results(*SWEEP, "--timeout", "2s")[0]["config"]["MODE"] == "good"
    loads = card_events(card).count("loaded")
    [result] = card.results(*SWEEP, "--timeout", "2s", "--retry-failed")
    assert result["counts"]["timed_out"] == 1
    assert card_events(card).count("loaded") == loads + 2


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_loading_is_never_interrupted_or_timed(card, fpga_problem, wait_until, how):
    fpga_problem(widths=[1])
    (card.folder / "busy").touch()
    with card.start(*SWEEP, "--timeout", "200ms", stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: card_events(card) == ["loading"])
        time.sleep(0.5)
        process.send_signal(how)
        time.sleep(0.5)
        (card.folder / "busy").unlink()
        wait_until(lambda: card_events(card) == ["loading", "loaded"])
        # Leaving the block would close the pipe that it is about to print to.
        process.communicate(timeout=60)
    assert process.returncode in (130, -9)


def test_a_card_that_matches_no_one_board_or_package_is_refused(card, fpga_problem):
    fpga_problem()
    card.env["STANDIN_BOARDS"] = "a10gx_x8,a10gx_hostch"
    assert "--board-package" in card.error(*SWEEP)
    card.env["CARD_NAME"] = "mystery : A card"
    assert "cannot tell which board" in card.error(*SWEEP)


def test_a_design_that_ran_without_a_meter_runs_again_under_one(card, fpga_problem, meter_flags):
    fpga_problem(widths=[1])
    frugal = [*SWEEP, "--objective", "energy", *meter_flags]
    assert "never modelled" in card.error(*frugal, "--fpga-level", "model")
    assert card.results(*SWEEP)[0]["energy_mj"] is None
    for _ in range(2):
        [result] = card.results(*frugal)
        assert (result["objective"], result["power_w"]) == ("energy", pytest.approx(20))
    assert card_events(card).count("loaded") == 2
