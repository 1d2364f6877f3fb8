"use strict";
// What FPGA designs take of the chip, and what more area would buy.

const RESOURCE_NAMES = { logic: "Logic", registers: "Registers", ram_blocks: "RAM", dsps: "DSPs" };
const resourceName = (key) => RESOURCE_NAMES[key] ?? key;

/** `results` are one board's, along the comparison's axis; `chosen` is one of them. */
function fpgaFigures(report, results, chosen) {
  if (!chosen) return [];
  const { fmax_mhz: clock } = chosen.fpga.figures ?? {};
  const designs = (chosen.detail?.front ?? []).filter((design) => isPositive(design.time_ms) && isKnown(design.area));
  const facts = [
    isKnown(clock) && `runs at ${withSource(`${formatNumber(clock)} MHz`, chosen.fpga.fmax_source)}`,
    chosen.fpga.limited_by && `is limited by ${resourceName(chosen.fpga.limited_by)}`,
  ].filter(Boolean).join(" and ");
  return [
    {
      name: "resources", title: "Each winner's share of the chip",
      note: facts && `${chosen.x ? `At ${chosen.x} it` : "It"} ${facts}.`,
      subject: `${describeComparison(report.comparisons[chosen.comparison])} on ${report.devices[chosen.device].label}`,
      draw: (canvas) => drawResources(canvas, results, chosen),
    },
    designs.length > 0 && {
      name: "front", title: "Speed against area", subject: describeResult(report, chosen),
      note: "No other design is both smaller and faster than one on the line.",
      draw: (canvas) => drawFront(canvas, designs, deviceLook(chosen.device)),
    },
  ];
}

function drawResources(canvas, results, chosen) {
  const present = results.flatMap((result) => Object.keys(result.fpga.shares ?? {}));
  const keys = [...new Set([...Object.keys(RESOURCE_NAMES).filter((key) => present.includes(key)), ...present])];
  const left = Math.min(90, widestText(results.map((result) => result.x ?? ""))) + 14;
  const [step, column] = [36, (canvas.width - left) / keys.length];
  const colour = deviceColour(chosen.device);
  canvas.frame(22 + results.length * step);
  keys.forEach((key, index) => canvas.text(fitText(resourceName(key), column - 2), left + index * column, 8, { colour: INK }));
  results.forEach((result, place) => {
    const y = 22 + place * step;
    const { shares, figures, source } = result.fpga;
    canvas.text(fitText(result.x ?? "", 90), 0, y + 21, { colour: INK }).attr("font-weight", result === chosen ? "bold" : null);
    keys.forEach((key, index) => {
      if (!isKnown(shares?.[key])) return;
      const box = { x: left + index * column, y: y + 16, width: column - 10, height: 11 };
      const cell = describeMark(canvas.svg.append("g"), `${resourceName(key)} ${result.x ?? ""}`,
        withSource(`${formatShare(shares[key])} of the chip`, source),
        isKnown(figures?.[key]) && `${formatCount(Math.round(figures[key]))} used`);
      drawBar(cell, box, GRID);
      drawBar(cell, { ...box, width: box.width * Math.min(1, shares[key]) }, colour, source);
      canvas.text((isEstimate(source) ? "≈" : "") + formatShare(shares[key]), box.x, y + 7, { parent: cell });
    });
  });
  canvas.legend(sourceEntries(results.map((result) => result.fpga.source), (source) => barEntry(source, colour, source)));
}

function drawFront(canvas, designs, look) {
  canvas.frame(280, { right: 20 });
  const x = d3.scale.linear().domain([0, d3.max(designs, (design) => design.area) || 1]).nice(5).range([canvas.left, canvas.right]);
  const y = logScale(designs.map((design) => design.time_ms), [canvas.bottom, canvas.top]);
  canvas.yAxis(y, logTicks(y, 6), "ms, log scale");
  canvas.xAxis(x, x.ticks(5), "share of the fullest resource", { format: (share) => `${formatTick(100 * share)}%` });
  const place = (design) => [x(design.area), y(design.time_ms)];
  const drawDesign = (design, style, size) => describeMark(drawPoint(canvas.svg, ...place(design), style, design.source, size),
    withSource(`${formatNumber(design.time_ms)} ms`, design.source), `${formatShare(design.area)} of the chip`);
  const front = designs.filter((design) => design.on_front).sort((a, b) => a.area - b.area);
  for (const design of designs) if (!design.on_front) drawDesign(design, { colour: MUTED }, 14).attr("opacity", 0.45);
  const sources = designs.map((design) => design.source);
  if (front.length > 1) drawPath(canvas.svg, front.map(place), look.colour, weakestSource(...front.map((design) => design.source)), "step-after");
  for (const design of front) drawDesign(design, look);
  canvas.legend(sourceEntries(sources, (source) => lineEntry(source, look, source)));
}
