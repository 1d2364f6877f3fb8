"""The report's verdicts, and its JSON, CSV and Markdown forms."""

import csv
import io
import json
import re
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest
from report_fixtures import (
    BEST,
    CONFIGS,
    HOSTILE_NAMES,
    HOSTILE_PROBLEM,
    SCENARIOS,
    database,
    results_file,
    scenario,
    winner,
)

SVG = "{http://www.w3.org/2000/svg}"


def printed(cltune, form, *stores, flags=()):
    words = [word for store in stores for word in ["--db", store]]
    return cltune("report", "-o", "-", "--format", form, *words, *flags).stdout


def document(cltune, *stores, flags=()):
    return json.loads(printed(cltune, "json", *stores, flags=flags))


def document_of(cltune, *winners):
    return document(cltune, results_file(cltune.folder / "given.json", list(winners)))


def leaders(report, verdict):
    return [report["devices"][device]["label"] for device in verdict["leaders"]]


def test_the_lead_changes_hands_and_a_model_is_named(cltune):
    report = document(cltune, scenario(cltune, "handover"))
    single, half = report["comparisons"]
    assert (single["label"], half["label"], single["axis"]) == ("fp32", "fp16", "filter")
    gpu, fpga = "Swift GPU", "Arria 10 GX 1150"
    rows = {row["x"]: row for row in single["rows"]}
    assert {x: leaders(report, row["kernel"]) for x, row in rows.items()} == {
        "3x3": [gpu], "5x5": [gpu], "7x7": [gpu], "9x9": [fpga, gpu], "11x11": [fpga],
    }  # fmt: skip
    assert list(rows) == ["3x3", "5x5", "7x7", "9x9", "11x11"]
    assert single["headline"].startswith("Swift GPU is fastest at 3x3 to 7x7, 1.63 to 2.50 times")
    assert single["headline"].endswith("This rests on modelled figures.")
    assert single["answers"][0].startswith("Among measured results, Swift GPU is fastest at all")
    assert single["handovers"][1] == (
        f"Between 9x9 and 11x11 the lead passes from a tie of {fpga} (modelled) and {gpu} "
        f"to {fpga} (modelled)."
    )
    assert (rows["3x3"]["kernel"]["source"], rows["3x3"]["measured_only"]) == ("measured", None)
    last = rows["11x11"]
    assert last["kernel"]["factor"] == pytest.approx(1.21 / 0.8)
    assert last["kernel"]["source"] == "modelled"
    assert leaders(report, last["measured_only"]) == [gpu]
    assert leaders(report, rows["3x3"]["with_transfers"]) == ["Plain CPU"]
    assert leaders(report, last["with_transfers"]) == [gpu]
    assert f"Transfers are not known for {fpga}" in last["with_transfers"]["text"]
    assert any("On Plain CPU, fp16 is storage only" in text for text in half["caveats"])
    assert not any("storage only" in text for text in single["caveats"])


def test_overlapping_intervals_tie(cltune):
    report = document(cltune, scenario(cltune, "ties"))
    [comparison] = report["comparisons"]
    assert comparison["headline"] == "Left GPU and Right GPU tie at 3x3 and 5x5."
    verdict = comparison["rows"][0]["kernel"]
    assert report["devices"][verdict["runner_up"]]["label"] == "Slow GPU"


def test_a_wide_range_does_not_bring_a_beaten_device_into_a_tie(cltune):
    model = winner("Board", 3, 1, kind="fpga", margin=0.5)
    report = document_of(cltune, model, winner("A", 3, 1.1), winner("B", 3, 1.3))
    assert leaders(report, report["comparisons"][0]["rows"][0]["kernel"]) == ["Board", "A"]


def test_the_scatter_of_transfers_does_not_decide_a_lead(cltune):
    gpu = [winner("GPU", side, 0.1, transfer_ms=ms) for side, ms in [(3, 2), (5, 3), (7, 2.2)]]
    cpu = [winner("CPU", side, ms, transfer_ms=1) for side, ms in [(3, 1.5), (5, 1.5), (7, 4)]]
    [comparison] = document_of(cltune, *gpu, *cpu)["comparisons"]
    assert [len(row["with_transfers"]["leaders"]) for row in comparison["rows"]] == [2, 2, 1]


def test_the_most_frugal_need_not_be_the_fastest(cltune):
    report = document(cltune, scenario(cltune, "energy"))
    row = report["comparisons"][0]["rows"][0]
    assert leaders(report, row["kernel"]) == ["Swift GPU"]
    assert (leaders(report, row["frugal"]), row["frugal"]["factor"]) == (["Thrifty GPU"], 3)
    assert "Energy is not known for Plain CPU" in row["frugal"]["text"]


def test_unlike_results_are_kept_apart_or_flagged(cltune):
    ours = [
        winner("A", 3, 1),
        winner("Lossy", 3, 0.1, supplied={"max_error": 0.01}),
        winner("Unchecked", 3, 2, verified=False, baseline_config=CONFIGS[1]),
        winner("Simulator", 3, 0.001, emulated=True),
        winner("Cut", 3, 4),
    ]
    store = database(cltune, "ours", ours)
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute(
            "DELETE FROM winners WHERE result_id IN (SELECT id FROM results WHERE time_ms = 4)"
        )
    edited = results_file(
        cltune.folder / "edited.json",
        [winner("B", 3, 3)],
        source="kernel void blur(global float* pixels) {}",
    )
    report = document(cltune, store, edited)
    exact, lossy = report["comparisons"]
    assert lossy["label"] == "fp32 (error up to 0.01)"
    assert lossy["headline"].startswith("Only Lossy has results")
    assert leaders(report, exact["rows"][0]["kernel"]) == ["A"]
    assert "Left out Simulator" in report["notes"][0]
    caveats = " ".join(exact["caveats"])
    assert "Another version of the kernel was tuned on B," in caveats
    assert "The baseline is another config on Unchecked," in caveats
    assert "Results on Unchecked are unverified" in caveats
    assert "Results on Cut are unconfirmed" in caveats


def test_a_device_appears_once_with_its_newest_driver(cltune):
    old = database(cltune, "old", [winner("A", 3, 1, driver="550.54")])
    new = results_file(cltune.folder / "new.json", [winner("A", 3, 2, driver="550.127")])
    for stores in [(old, new), (new, old, new)]:
        [result] = document(cltune, *stores)["results"]
        assert (result["driver"], result["time_ms"]) == ("550.127", 2)


def test_flags_narrow_several_databases(cltune):
    stores = [scenario(cltune, "handover"), scenario(cltune, "hostile")]
    flags = ["--problem", "blur", "--device", "plain", "--filter", "5,7", "--precision", "half"]
    cases = [result["case"] for result in document(cltune, *stores, flags=flags)["results"]]
    assert cases == [{"filter": x, "precision": "fp16"} for x in ["5x5", "7x7"]]
    nothing = document(cltune, *stores, flags=["--filter", "31"])
    assert nothing["notes"][0].startswith("No current result matches")


def test_details_come_from_the_trials(cltune):
    report = document(
        cltune, scenario(cltune, "handover"), flags=["--filter=3", "--precision=fp32"]
    )
    gpu, cpu, fpga = report["results"]
    detail = gpu["detail"]
    assert [one["parameter"] for one in detail["importance"]] == ["ROWS", "GROUP", "STAGING"]
    assert detail["importance"][2]["share"] == 0
    heat = detail["heat_map"]
    x, y, best_ms, _ = min(heat["cells"], key=lambda cell: cell[2])
    assert (heat["x_values"][x], heat["y_values"][y], best_ms) == (4, 32, 0.09)
    assert detail["progress"][-2:] == [[CONFIGS.index(BEST) + 1, 0.09], [24, 0.09]]
    assert sum(detail["spread"]["counts"]) == detail["trials"] == 22
    [failure] = gpu["failures"]
    assert (failure["cause"], failure["count"]) == ("image[N] is N, not N", 2)
    points = fpga["detail"]["front"]
    for point in points:
        others = [one for one in points if one is not point and one["on_front"]]
        is_beaten = any(
            one["area"] <= point["area"] and one["time_ms"] <= point["time_ms"] for one in others
        )
        assert point["on_front"] != is_beaten
    shares = {one["host"]: (one["share"], one["exact"]) for one in report["portability"]}
    assert shares == {gpu["device"]: (1, True), cpu["device"]: (0.5, False)}


def test_a_sample_of_trials_keeps_guests_and_true_counts(cltune):
    whole = scenario(cltune, "handover")
    cltune("export", "blur", "--db", whole, "--trials", "5", "-o", "sample.json")
    full, sampled = document(cltune, whole), document(cltune, "sample.json")
    assert sampled["portability"] == full["portability"] != []
    result = sampled["results"][0]
    assert result["counts"] == full["results"][0]["counts"]
    assert sum(one["count"] for one in result["failures"]) == result["counts"]["wrong"]
    assert result["detail"]["sampled"]
    assert result["detail"]["trials"] <= 5
    assert result["detail"]["progress"][-1][0] == 24


def test_against_tells_each_kind_of_change(cltune):
    old = [winner("A", side, 1) for side in [3, 5, 7, 9]]
    new = [winner("A", 3, 2), winner("A", 5, 0.5), winner("A", 7, 1.01), winner("A", 11, 1)]
    flags = ["--db", database(cltune, "new", new), "--against", database(cltune, "old", old)]
    changes = document(cltune, flags=flags)["changes"]
    kinds = [
        ("3x3", "slower"),
        ("5x5", "faster"),
        ("9x9", "gone"),
        ("11x11", "new"),
        ("7x7", "same"),
    ]
    assert [(one["case"]["filter"], one["change"]) for one in changes] == kinds
    assert [one["ratio"] for one in changes[:4]] == [0.5, 2, None, None]
    rows = csv.DictReader(io.StringIO(printed(cltune, "csv", flags=flags)))
    assert sorted((row["case.filter"], row["change"]) for row in rows) == sorted(kinds)
    assert "r-changes.svg" in cltune.json("report", "-o", "r.md", *flags)["files"]
    assert "1 slower, 1 faster, 1 the same" in (cltune.folder / "r.md").read_text()


def test_a_real_sweep_and_its_edited_kernel(intel, write_problem):
    problem = write_problem(modes=["good", "broken"])
    [best] = intel.results("sweep", problem, "--db", "old.db")
    report = document(intel, "old.db")
    [comparison], [result] = report["comparisons"], report["results"]
    assert (comparison["axis"], comparison["metric"]) == ("length", "gb_per_s")
    for name in ["time_ms", "time_ci_ms", "gb_per_s", "config", "transfer_ms"]:
        assert result[name] == best[name]
    assert result["command"].startswith("cltune sweep")
    assert result["command_stored"]
    assert result["failures"][0]["status"] == "build_failed"
    assert "problem file" in intel.error("report", "--db", "old.db", "-o", problem)

    kernel = intel.folder / "twice.cl"
    kernel.write_text(kernel.read_text().replace("result = 2 *", "result = 2.0f *"))
    assert "1 stale result" in document(intel, "old.db")["notes"][0]
    intel("sweep", problem)
    [change] = document(intel, flags=["--against", "old.db"])["changes"]
    assert change["old_ms"] == best["time_ms"]
    assert change["ratio"] > 0


@pytest.mark.parametrize("name", SCENARIOS)
def test_markdown_is_whole_and_reproducible(cltune, name):
    store = scenario(cltune, name)

    def write():
        files = cltune.json("report", "--db", store, "-o", "my report.md")["files"]
        return {file: (cltune.folder / file).read_text() for file in files}

    files = write()
    assert files == write()
    text = files.pop("my report.md")
    links = re.findall(r"!\[.*\]\((.*)\)", text)
    assert sorted(links) == sorted(file.replace(" ", "%20") for file in files)
    assert bool(files) != ("cltune sweep conv2d" in text)
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()}) == 1
    for chart in files.values():
        marks = [one.get("class") for one in ElementTree.fromstring(chart).iter(SVG + "path")]
        assert "mark" in marks
        assert ("mark modelled" in marks) == ("handover" in name)


def test_hostile_names_stay_text(cltune):
    store = scenario(cltune, "hostile")
    rows = list(csv.DictReader(io.StringIO(printed(cltune, "csv", store))))
    assert [row["device"] for row in rows[:3]] == ["</script><b>", "'=1+1", "a|b"]
    assert [row["verdict"] for row in rows[:3]] == ["best", "behind", "behind"]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    old = database(cltune, "old", [winner("a|b", 3, 9)], name=HOSTILE_PROBLEM)
    cltune("report", "--db", store, "--against", old, "-o", "r.md")
    text = (cltune.folder / "r.md").read_text()
    assert "<b>" not in text
    assert "a|b" not in text
    assert "| &lt;/script&gt;&lt;b&gt; |" in text
    assert "| a\\|b |" in text
    chart = ElementTree.parse(cltune.folder / "r-throughput-1.svg")
    assert {one.text for one in chart.iter(SVG + "text")} >= set(HOSTILE_NAMES)
    changes = ElementTree.parse(cltune.folder / "r-changes.svg")
    assert any(HOSTILE_PROBLEM in one.text for one in changes.iter(SVG + "text"))


def test_a_large_report_is_cut_and_says_so_but_csv_has_all(cltune):
    winners = [
        winner(f"Card {n}", side, n, driver="long " * 2000, target="", trials=[])
        for n in range(1, 21)
        for side in range(1, 21)
    ]
    for one in winners:
        one["study"]["key"] = f"{one['device']} {one['case']}"
    store = results_file(cltune.folder / "large.json", winners)
    text = printed(cltune, "json", store)
    report = json.loads(text)
    assert len(text) < 3_600_000
    assert f"shows {len(report['results'])} of 400 results" in report["notes"][0]
    assert {len(row["results"]) for row in report["comparisons"][0]["rows"]} == {20}
    assert printed(cltune, "csv", store).count("\n") == 401


def test_bad_input_is_refused_and_nothing_is_lost(cltune):
    store = results_file(cltune.folder / "kept.json", [winner("A", 3, 1)])
    kept = store.read_bytes()
    for flags, words in [
        (["-o", "r.pdf"], "tells no format"),
        (["-o", "kept.json"], "give -o another file"),
        (["-o", "r.md", "--against", "absent.db"], "no such file"),
        (["-o", "r.md", "--device", "zebra"], "there are: A"),
        (["-o", "r.md", "--problem", "zebra"], "zebra"),
        (["-o", "r.md", "--precision", "fp7"], "fp7"),
    ]:
        assert words in cltune.error("report", "--db", store, *flags)
    assert store.read_bytes() == kept
    assert not list(cltune.folder.glob("r*.*"))


def test_a_note_of_the_users_is_shown_as_text(cltune):
    for kind in ["html", "md"]:
        page = cltune("report", "-o", "-", "--format", kind, "--note", "Mind <b>this").stdout
        assert "Mind &lt;b&gt;this" in page


def test_unlike_amounts_of_work_are_not_compared(cltune):
    small = winner("B", 3, 0.001)
    small["study"]["bytes"] /= 1000
    report = document_of(cltune, winner("A", 3, 1), small)
    assert [len(one["rows"][0]["results"]) for one in report["comparisons"]] == [1, 1]


def test_a_change_in_a_modelled_time_is_not_lost_in_the_models_error(cltune):
    old, new = (
        database(cltune, f"at{time_ms}", [winner("Board", 3, time_ms, kind="fpga", margin=0.9)])
        for time_ms in [1, 2]
    )
    [change] = document(cltune, new, flags=["--against", old])["changes"]
    assert (change["change"], change["source"]) == ("slower", "modelled")


def test_shipped_results_do_not_mix_with_the_users_of_the_same_device(cltune):
    shipped = cltune.folder / "shipped_files"
    shipped.mkdir()
    results_file(shipped / "blur.json", [winner("A", 3, 1), winner("A", 5, 2)])
    cltune.env["CLTUNE_SHIPPED"] = str(shipped)
    report = document(cltune, database(cltune, "own", [winner("A", 3, 1)]), "shipped")
    assert [device["label"] for device in report["devices"]] == ["A (shipped)", "A (yours)"]
    assert len(report["results"]) == 3
