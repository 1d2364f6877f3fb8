"""The report's page, as a reader meets it."""

import base64
import http.server
import sqlite3
import threading
from contextlib import closing
from xml.etree import ElementTree

import pytest
from network_fixtures import HOSTILE_LAYER, network_database
from report_fixtures import HOSTILE_NAMES, HOSTILE_PROBLEM, PIXELS, database, scenario, winner
from selenium.webdriver.common.keys import Keys

SVG = "{http://www.w3.org/2000/svg}"
FPGA = "Arria 10 GX 1150"
CHARTS = ["throughput", "speed-up", "transfers", "roofline", "funnel", "progress", "spread"]
CHARTS += ["importance", "heat-map", "resources", "front", "portability", "changes"]
TIMES = "\N{MULTIPLICATION SIGN}"
FIRST_ANSWER = "#answer article:first-of-type"


@pytest.fixture
def handover(cltune):
    return scenario(cltune, "handover")


def stored_winners(path):
    """(time, low, high, baseline) by (device, precision, filter), read without cltune."""
    with closing(sqlite3.connect(path)) as connection:
        rows = connection.execute(
            "SELECT targets.name, case_values ->> 'precision', case_values ->> 'filter',"
            " time_ms, time_low_ms, time_high_ms, baseline_ms FROM winners"
            " JOIN results ON results.id = result_id JOIN studies ON studies.id = winners.study_id"
            " JOIN targets ON targets.id = target_id"
        )
        return {row[:3]: row[3:] for row in rows}


def number(text):
    return float(text.split()[0].strip(f"≈{TIMES}"))


def fits_the_window(page):
    return page.run("const root = document.documentElement; return root.scrollWidth <= innerWidth")


def test_the_numbers_are_the_databases(page, handover):
    page.open(handover)
    stored = stored_winners(handover)
    page.click("#winners .show-all")
    rows = page.rows("winners")
    assert len(rows) == len(stored) == 30
    for row in rows:
        time_ms, low, high, baseline = stored[row["Device"], row["Case"], row["Filter"]]
        shown = [row["Time ms"], *row["Interval ms"].split("\N{EN DASH}")]
        assert list(map(number, shown)) == pytest.approx([time_ms, low, high], rel=5e-4)
        speed_up = row["Speed\N{NON-BREAKING HYPHEN}up"]
        assert number(speed_up) == pytest.approx(baseline / time_ms, rel=5e-3)

    page.select("#comparison", "blur fp16")
    marks = page.marks("throughput")
    assert len(marks) == 15
    heights = page.each("[data-chart=throughput] .datum", "element.getBoundingClientRect().y")
    rates = []
    for name, rate, *_ in marks:
        device, _, size = name.rpartition(" ")
        flops = 2 * int(size.split("x")[0]) ** 2 * PIXELS
        rates.append(flops / stored[device, "fp16", size][0] / 1e6)
        assert number(rate) == pytest.approx(rates[-1], rel=5e-3)
    from_the_top = [round(rate) for _, rate in sorted(zip(heights, rates, strict=True))]
    assert from_the_top == sorted(from_the_top, reverse=True)


def test_the_answer_and_the_winners_need_no_script(page, handover):
    page.open(handover, scripts=False)
    assert page.charts() == []
    assert len(page.rows("winners")) == 30
    assert "Swift GPU" in page.texts(f"{FIRST_ANSWER} .headline")[0]
    leaders = page.texts(f"{FIRST_ANSWER} .stretch .leaders")
    assert leaders[0] == "Swift GPU"
    assert leaders[-2].startswith("Tie")
    assert leaders[-1] == FPGA
    assert (
        page.texts(f"{FIRST_ANSWER} .stretch li")[0] == f"3x3 2.50{TIMES} over Plain CPU 0.0900 ms"
    )
    page.click("label:has(#with-transfers)")
    assert page.texts(f"{FIRST_ANSWER} .stretch .leaders")[0] == "Plain CPU"
    assert page.texts(f"{FIRST_ANSWER} .stretch li")[0] == f"3x3 4.40{TIMES} 0.475 ms"


def test_every_chart_is_drawn_and_downloads_alone(page, cltune, handover):
    page.open(handover, "--against", scenario(cltune, "before_handover"))
    assert set(page.charts()) == set(CHARTS)
    assert "NaN" not in page.run("return document.querySelector('main').innerHTML")
    for chart in CHARTS:
        text = page.download(chart).read_text()
        root = ElementTree.fromstring(text)
        assert root.tag == f"{SVG}svg"
        assert root.findtext(f"{SVG}title") == page.texts(f"[data-chart={chart}] h3")[0]
        assert root.find(f".//*[@class='datum']/{SVG}title") is not None
        assert "var(" not in text
        assert 'fill="#' in text


def test_estimates_differ_by_more_than_colour(page, handover):
    page.open(handover)
    opacity = "element.lastChild.getAttribute('fill-opacity')"
    points = "[data-chart=throughput] .datum"
    assert set(page.each(f"{points}[data-source=modelled]", opacity)) == {"0"}
    assert set(page.each(f"{points}[data-source=measured]", opacity)) == {"1"}
    for name, rate, *_ in page.marks("throughput"):
        assert ("modelled" in rate) == name.startswith(FPGA)
    for row in page.rows("winners"):
        assert row["Source"] == ("modelled" if row["Device"] == FPGA else "measured")
    assert "modelled" in page.texts(f"{FIRST_ANSWER} .stretch")[-1]
    assert "modelled" not in page.texts(f"{FIRST_ANSWER} .stretch li")[0]
    assert page.texts(f"{FIRST_ANSWER} .stretch strong")[-1].startswith("≈")


def test_the_controls_choose_the_result(page, handover):
    page.open(handover)
    page.select("#tuning-device", "Plain CPU")
    page.select("#tuning-case", "7x7")
    assert page.texts("#winner-card dd")[0] == "1.225 ms"
    assert page.marks("progress")[-1][1] in ["1.22 ms", "1.23 ms"]
    assert page.marks("importance")[0][0] == "ROWS"
    funnel = page.marks("funnel")
    assert funnel[:2] == [["All configs", "40"], ["\N{MINUS SIGN} local memory", "10"]]
    assert funnel[-1] == ["Worked", "22"]
    page.select("#comparison", "blur fp16")
    assert page.each("#tuning select", "element.value") == ["Plain CPU", "7x7"]
    assert page.texts("#winner-card dd")[-1] == "fp16 / fp32"


def test_tables_filter_and_sort(page, handover):
    page.open(handover)
    page.select("#winners select[aria-label=Device]", "Swift GPU")
    assert [row["Device"] for row in page.rows("winners")] == ["Swift GPU"] * 10
    page.find("#winners input").send_keys("FP16")
    assert page.texts("#winners output") == ["5 of 30"]
    page.click("#winners th:nth-child(3) button")
    assert [row["Filter"] for row in page.rows("winners")] == ["3x3", "5x5", "7x7", "9x9", "11x11"]
    for expected in [[0.09, 0.25, 0.49, 0.81, 1.21], [1.21, 0.81, 0.49, 0.25, 0.09]]:
        page.click("#winners th:nth-child(4) button")
        assert [number(row["Time ms"]) for row in page.rows("winners")] == expected
    failures = {row["Device"]: row["Trials"] for row in page.rows("failures")}
    assert failures == {"Swift GPU": "20", "Plain CPU": "20"}


def test_the_keyboard_reaches_the_marks(page, handover):
    page.open(handover)
    page.find("[data-chart=throughput] button").send_keys(Keys.TAB)
    page.browser.switch_to.active_element.send_keys(Keys.RIGHT, Keys.RIGHT)
    assert page.texts("#tooltip") == [" ".join(page.marks("throughput")[1])]
    page.browser.switch_to.active_element.send_keys(Keys.ESCAPE)
    assert page.texts("#tooltip") == []


def test_hostile_names_stay_text(page, cltune):
    hostile = scenario(cltune, "hostile")
    page.open(hostile, "--against", hostile)
    assert HOSTILE_PROBLEM in page.texts("h1")[0]
    assert {row["Device"] for row in page.rows("winners")} == set(HOSTILE_NAMES)
    assert {row["Driver"] for row in page.rows("devices")} == set(HOSTILE_NAMES)
    assert page.each("b b, .device b, h1 *, h3 *, svg b, .headline *", "element.outerHTML") == []
    page.find("[data-chart=throughput] svg").send_keys(Keys.RIGHT)
    assert page.texts("#tooltip")[0].startswith(HOSTILE_NAMES[0])
    root = ElementTree.parse(page.download("throughput"))
    assert set(HOSTILE_NAMES) <= {text.text for text in root.iter(f"{SVG}text")}


def test_odd_text_breaks_neither_the_page_nor_a_download(page, cltune):
    names = ['<!--<script> {{version}} "&amp;', "bell\a var(--ink)", "long" * 60]
    winners = [winner(name, 3, i + 1) for i, name in enumerate(names)]
    page.open(database(cltune, "odd", winners), width=375)
    assert page.rows("winners")[0]["Device"] == names[0]
    assert len(page.marks("throughput")) == 3
    assert fits_the_window(page)
    assert "var(--ink)" in "".join(
        ElementTree.parse(page.download("throughput")).getroot().itertext()
    )


def test_an_empty_database_says_what_to_do(page, cltune):
    page.open(scenario(cltune, "empty"))
    assert page.texts("h1") == ["No results to report"]
    assert "cltune sweep" in page.texts("main")[0]
    assert page.texts("table, figure, select") == []


def test_one_device_shows_its_times(page, cltune):
    page.open(scenario(cltune, "one_device"))
    assert page.texts("h1") == ["blur on Swift GPU"]
    assert page.texts(".stretch li")[0] == f"3x3 0.0900 ms 7.34{TIMES} the baseline"
    assert len(page.marks("throughput")) == 3


def test_results_with_little_known_of_them_still_show(page, cltune):
    lone = winner("Swift GPU", 3, 1, transfer_ms=None)
    compiled = winner(FPGA, 5, 2, kind="fpga", source="compiler")
    page.open(database(cltune, "sparse", [lone, compiled, winner("Swift GPU", 5, 3)]))
    assert page.texts(".stretch p")[0] == "Swift GPU (the only one known)"
    assert page.rows("winners")[0]["With transfers"] == ""
    assert [f"{FPGA} 5x5", "≈50.0 GFLOP/s (compiler)"] in [m[:2] for m in page.marks("throughput")]
    page.click("label:has(#with-transfers)")
    assert page.texts(".stretch p")[0] == "Not known"
    assert "NaN" not in page.run("return document.querySelector('main').innerHTML")


def test_ties_and_energy_are_in_the_answer(page, cltune):
    page.open(scenario(cltune, "ties"))
    assert page.texts(".stretch p") == ["Tie: Left GPU Right GPU"]
    page.open(scenario(cltune, "energy"))
    page.click("label:has(#frugal)")
    assert page.texts(".stretch p") == ["Thrifty GPU beats Swift GPU by"]
    assert page.texts(".stretch li")[0] == f"3x3 3.00{TIMES} 30.0 mJ"
    assert len(page.marks("energy")) == 4


def test_meters_give_watts_and_a_front(page, cltune):
    page.open(scenario(cltune, "meters"))
    first = page.rows("winners")[0]
    assert [first[name] for name in ["Energy mJ", "Power W", "GFLOP/s/W"]] == [
        "300",
        "300",
        "0.120",
    ]
    assert page.texts(".energy-winner summary") == [
        "Energy winner: 120 mJ, 100 W, 0.300 GFLOP/s/W, 1.200 ms"
    ]
    assert ["GROUP=64", "120 mJ, 1.200 ms, 100 W"] in page.marks("energy-front")
    page.select("#energy-case", "5x5")
    assert len(page.marks("energy-front")) == len(page.marks("efficiency")) == 4
    page.click("label:has(#frugal)")
    assert page.texts(".stretch li")[0] == f"3x3 2.00{TIMES} 120 mJ"


@pytest.mark.parametrize("width", [375, 1280])
def test_twenty_devices_stay_apart(page, cltune, width):
    page.open(scenario(cltune, "twenty_devices"), width=width)
    assert len(page.marks("throughput")) == 80
    assert page.charts().count("roofline") == 20
    assert len(set(page.each("#devices .mark", "element.className"))) == 20
    boxes = page.each("[data-chart=throughput] text", "element.getBoundingClientRect()")
    for index, a in enumerate(boxes):
        for b in boxes[:index]:
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) < 1
    assert fits_the_window(page)


def test_dark_on_screen_and_whole_on_paper(page, handover):
    page.open(handover, scheme="dark")
    brightness = "return +getComputedStyle(document.body).color.match(/\\d+/)[0]"
    assert page.run(brightness) > 200
    page.command("Emulation.setEmulatedMedia", media="print")
    assert page.run(brightness) < 50
    page.command("Emulation.setEmulatedMedia", media="screen")
    page.click("#theme")
    assert page.run(brightness) > 200
    page.run(
        "addEventListener('beforeprint', () => window.printedRows ="
        " document.querySelectorAll('#winners tbody:not([hidden])').length)"
    )
    assert base64.b64decode(page.command("Page.printToPDF")["data"]).startswith(b"%PDF")
    assert page.run("return printedRows") == 30
    assert len(page.rows("winners")) == 20


def test_the_page_forbids_itself_the_network(page, handover):
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    page.open(handover)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        page.run("return fetch(arguments[0], {mode: 'no-cors'}).catch(() => null)", address)
        server.shutdown()
    assert asked == []
    assert "Content Security Policy" in page.messages()[0]


@pytest.mark.parametrize(("sides", "width"), [((3, 5, 7, 9), 1280), ((3,), 390)])
def test_a_network_has_a_chart_and_a_table_of_its_layers(page, cltune, sides, width):
    page.open(network_database(cltune, sides=sides), width=width)
    assert [row["Layer"] for row in page.rows("network-1")] == ["stem", HOSTILE_LAYER, "head"]
    assert page.texts("#network-1 .leads") == ["0.100", "0.500", "0.505", "0.200", "2.10"]
    marks = page.marks("layers")
    assert len(marks) == 6
    assert marks[2][0] == f"{HOSTILE_LAYER} on Swift GPU"
    assert "75% of the network" in marks[2][2]
    assert ("throughput" in page.charts()) == (9 in sides)
    assert len(page.rows("devices")) == 2
    assert fits_the_window(page)
