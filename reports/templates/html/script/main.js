"use strict";
// Joins the controls to the charts. The other scripts only define things, so their order is free.

/** Fills a select with the items, keeping the reader's choice where it is still there. */
function choose(id, items, label) {
  const select = document.getElementById(id);
  const labels = items.map((item) => label(item) || "–");
  const before = select.selectedIndex;
  const text = select.options[before]?.value;
  const index = labels[before] === text ? Math.max(0, before) : Math.max(0, labels.indexOf(text));
  select.replaceChildren(...labels.map((one) => new Option(one, one)));
  select.selectedIndex = index;
  select.parentNode.hidden = items.length === 0 || (items.length === 1 && !label(items[0]));
  return items[index];
}

/** The results of the device that a section's controls name, and the one of the case they name. */
function chooseResult(section, report, results) {
  const ids = [...new Set(results.map((result) => result.device))];
  const device = choose(`${section}-device`, ids, (id) => report.devices[id].label);
  const own = results.filter((result) => result.device === device);
  return [own, choose(`${section}-case`, own, (result) => result.x)];
}

const CHART_SECTIONS = {
  speed: (report, comparison) => showFigures("speed", speedFigures(report, comparison), "No config worked on any device."),
  energy(report, comparison) {
    const metered = resultsOf(report, comparison).filter((result) => result.energy_points.length > 0);
    const x = choose("energy-case", [...new Set(metered.map((result) => result.x))], (name) => name);
    const figures = metered.filter((result) => result.x === x).map((result) => energyFrontFigure(report, result));
    showFigures("energy", figures, "In these cases, no two configs were measured on one device.");
  },
  limits: (report, comparison) =>
    showFigures("limits", rooflineFigures(report, comparison), "There is no roofline, since this problem's count of operations is not known."),
  tuning(report, comparison) {
    const [, result] = chooseResult("tuning", report, resultsOf(report, comparison));
    showWinnerCard(report, result);
    showFigures("tuning", tuningFigures(report, result), "Nothing more is known of this search.");
  },
  fpga(report, comparison) {
    const designs = resultsOf(report, comparison).filter((result) => result.fpga);
    showFigures("fpga", fpgaFigures(report, ...chooseResult("fpga", report, designs)), "No FPGA has a design for these cases.");
  },
  portability(report, comparison) {
    const visits = report.portability.filter((visit) => report.comparisons[visit.comparison] === comparison);
    const cases = comparison.rows.map((row) => row.x).filter((x) => visits.some((visit) => visit.x === x));
    const x = choose("portability-case", cases, (name) => name);
    const figure = portabilityFigure(report, comparison, visits.filter((visit) => visit.x === x));
    showFigures("portability", [figure], "No winner of these cases was timed on another device.");
  },
};

function drawCharts(report, sections = [...Object.keys(CHART_SECTIONS), "networks"]) {
  if (sections.includes("networks")) drawNetworks(report);
  if (report.results.length === 0) return;
  const comparison = choose("comparison", report.comparisons, describeComparison);
  for (const id of sections) {
    if (id in CHART_SECTIONS && document.getElementById(id)) CHART_SECTIONS[id](report, comparison);
  }
  if (report.changes.length > 0) showFigures("changes", [changesFigure(report)], "");
}

function enableThemeButton() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const update = () => button.setAttribute("aria-pressed", isDark());
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    update();
  });
  system.addEventListener("change", update);
  update();
}

function enablePrinting(report, tables) {
  const folded = document.querySelector("details.folded");
  let wasOpen = false;
  const layOut = (isPrinting) => {
    document.documentElement.classList.toggle("printing", isPrinting);
    if (isPrinting) wasOpen = folded?.open;
    folded?.toggleAttribute("open", isPrinting || wasOpen);
    for (const table of tables) table.update(isPrinting || table.showsAll);
    drawCharts(report);
  };
  addEventListener("beforeprint", () => layOut(true));
  addEventListener("afterprint", () => layOut(false));
}

addEventListener("DOMContentLoaded", () => {
  const report = JSON.parse(document.getElementById("document").textContent);
  const tables = [...document.querySelectorAll(".table")].map((holder) => new ItemTable(holder));
  enableThemeButton();
  enableTooltips();
  enablePrinting(report, tables);
  drawCharts(report);
  document.getElementById("charts")?.addEventListener("change", ({ target }) => {
    const section = target.closest("section");
    drawCharts(report, section ? [section.id] : undefined);
  });
  // A phone resizes the window's height as it scrolls, which changes no chart.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) drawCharts(report);
    width = innerWidth;
  });
});
