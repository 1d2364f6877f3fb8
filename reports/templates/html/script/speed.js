"use strict";
// The charts that set the platforms side by side.

const METRIC_UNITS = { gflop_per_s: " GFLOP/s", gb_per_s: " GB/s" };

const resultsOf = (report, comparison) =>
  comparison.rows.flatMap((row) => row.results.map((id) => report.results[id]));

function speedFigures(report, comparison) {
  const { metric } = comparison;
  const timed = resultsOf(report, comparison).filter((result) => isPositive(result.time_ms));
  const hasRates = timed.every((result) => isPositive(result[metric]));
  const figure = ({ measure, ...chart }) => {
    const points = timed.map((result) => ({ result, source: result.source, ...measure(result) }))
      .filter((point) => isPositive(point.value));
    if (points.length === 0) return null;
    const draw = comparison.rows.length > 1 ? drawTrends : drawRanking;
    // Many lines need the room for their names.
    const wide = chart.wide || new Set(points.map((point) => point.result.device)).size > 6;
    return { ...chart, wide, subject: describeComparison(comparison), draw: (canvas) => draw(canvas, report, comparison, points, chart) };
  };
  return [
    figure({
      name: "throughput", title: "Throughput", unit: METRIC_UNITS[metric], wide: true,
      note: "Higher is better. Whiskers span the 95% interval, or a model's range of error.",
      measure: (result) => ({
        value: result[metric],
        interval: result.time_ci_ms?.map((time) => (result[metric] * result.time_ms) / time).reverse(),
      }),
    }),
    !hasRates && figure({
      name: "time", title: "Kernel time", unit: " ms", note: "Lower is better.", lowIsBest: true, wide: true,
      measure: (result) => ({ value: result.time_ms, interval: result.time_ci_ms }),
    }),
    figure({
      name: "speed-up", title: "Speed-up over the baseline", unit: "×", mark: 1,
      note: "What tuning gained on each device. It does not compare devices.",
      measure: (result) => ({ value: result.speed_up, source: weakestSource(result.source, result.baseline_source) }),
    }),
    figure({
      name: "transfers", title: "Time with transfers", unit: " ms", lowIsBest: true,
      note: "The kernel, and the copies to and from the device. Lower is better.",
      measure: (result) => isKnown(result.transfer_ms) && {
        value: result.time_ms + result.transfer_ms,
        interval: result.time_ci_ms?.map((time) => time + result.transfer_ms),
      },
    }),
    figure({
      name: "energy", title: "Energy for one run", unit: " mJ", lowIsBest: true,
      note: "Of each device's energy winner if it has one, else of its fastest config. Lower is better.",
      measure: (result) => ({
        value: result.least_energy_mj, source: result.energy_source, remark: describeFrugal(result),
      }),
    }),
    figure({
      name: "efficiency", title: "Work for each watt", unit: " GFLOP/s/W",
      note: "Of the same configs as the energy. Higher is better.",
      measure: (result) => ({
        value: (result.energy_winner ?? result).gflop_per_s_per_w, source: "measured", remark: describeFrugal(result),
      }),
    }),
  ];
}

const intervalOf = (point) => (point.interval?.every(isPositive) ? point.interval : []);
const valuesToSpan = (points, chart) => [chart.mark, ...points.flatMap((point) => [point.value, ...intervalOf(point)])];
const unitTitle = (chart) => `${chart.unit === "×" ? "times as fast" : chart.unit.trim()}, log scale`;

function describePoint(mark, report, point, unit) {
  const { result } = point;
  const interval = intervalOf(point).map((value) => formatNumber(value)).join(" to ");
  describeMark(mark.attr("data-result", result.id), `${report.devices[result.device].label} ${result.x ?? ""}`,
    withSource(formatNumber(point.value) + unit, point.source), interval && `interval ${interval}`,
    point.remark ?? `kernel ${withSource(`${formatNumber(result.time_ms, 4)} ms`, result.source)}`);
}

/** A line for each device along the comparison's axis. */
function drawTrends(canvas, report, comparison, points, chart) {
  const series = d3.nest().key((point) => point.result.device).entries(points).map(({ key, values }) => {
    const source = weakestSource(...values.map((point) => point.source));
    const { label, type } = report.devices[key];
    const kind = type?.toUpperCase() ?? "";
    return { id: Number(key), points: values, source, label, type: label.includes(kind) ? "" : kind };
  }).sort((a, b) => a.id - b.id);
  const hasEndLabels = canvas.width > 700;
  const labelWidth = Math.min(240, widestText(series.map((one) => one.label)));
  const height = hasEndLabels ? Math.max(360, 16 * series.length + 70) : 270;
  canvas.frame(height, { right: hasEndLabels ? labelWidth + 70 : 8 });

  const names = comparison.rows.map((row) => row.x);
  const x = d3.scale.ordinal().domain(names).rangePoints([canvas.left, canvas.right], 0.6);
  const y = logScale(valuesToSpan(points, chart), [canvas.bottom, canvas.top]);
  const stride = Math.ceil(((widestText(names) + 4) * names.length) / (canvas.right - canvas.left));
  canvas.yAxis(y, logTicks(y, height / 40), unitTitle(chart));
  canvas.xAxis(x, names.filter((_, index) => index % stride === 0), comparison.axis ?? "", { format: String });
  if (chart.mark) canvas.line(canvas.left, y(chart.mark), canvas.right, y(chart.mark), MUTED);

  const place = (point) => [x(point.result.x), y(point.value)];
  for (const one of series) {
    const look = deviceLook(one.id);
    one.group = canvas.svg.append("g").classed("series", true);
    for (const [from, to] of d3.pairs(one.points)) {
      drawPath(one.group, [place(from), place(to)], look.colour, weakestSource(from.source, to.source));
    }
    for (const point of one.points) {
      const [across, down] = place(point);
      const ends = intervalOf(point).map(y);
      const whisker = one.group.append("g").attr("opacity", 0.65);
      if (ends.length > 0) canvas.line(across, ends[0], across, ends[1], look.colour, whisker);
      for (const end of ends) canvas.line(across - 4, end, across + 4, end, look.colour, whisker);
      describePoint(drawPoint(one.group, across, down, look, point.source), report, point, chart.unit);
    }
    one.labelY = y(one.points.at(-1).value);
  }
  if (hasEndLabels) drawEndLabels(canvas, series, labelWidth);
  if (!hasEndLabels) canvas.legend(series.map((one) => lineEntry(one.label, deviceLook(one.id), one.source)));
  canvas.legend(sourceEntries(points.map((point) => point.source), (source) => lineEntry(source, { colour: MUTED }, source)));
}

/** Names each line at its end, moving the names apart where lines end close together. */
function drawEndLabels(canvas, series, width) {
  const sorted = [...series].sort((a, b) => a.labelY - b.labelY);
  let above = -Infinity;
  for (const one of sorted) above = one.labelY = Math.max(one.labelY, above + 16);
  let below = canvas.bottom + 16;
  for (const one of sorted.reverse()) {
    below = Math.min(one.labelY, below - 16);
    drawPoint(one.group, canvas.right + 14, below, deviceLook(one.id), one.source, 30);
    const label = fitText(one.label, width);
    canvas.text(label, canvas.right + 25, below, { colour: INK, parent: one.group });
    canvas.text(fitText(one.type, 38), canvas.right + 31 + textWidth(label), below, { parent: one.group });
  }
}

/** With one case there is no trend: a row for each device, the best first. */
function drawRanking(canvas, report, comparison, points, chart) {
  const sorted = [...points].sort((a, b) => (chart.lowIsBest ? a.value - b.value : b.value - a.value));
  const labels = sorted.map((point) => report.devices[point.result.device].label);
  const texts = sorted.map((point) => (isEstimate(point.source) ? "≈" : "") + formatNumber(point.value));
  const left = Math.min(0.38 * canvas.width, widestText(labels)) + 12;
  const step = 32;
  canvas.frame(sorted.length * step + 40, { left, top: 0, right: widestText(texts) + 14 });
  const x = logScale(valuesToSpan(points, chart), [canvas.left, canvas.right]);
  canvas.xAxis(x, logTicks(x, canvas.xTickCount), unitTitle(chart), { grid: true });
  if (chart.mark) canvas.line(x(chart.mark), canvas.top, x(chart.mark), canvas.bottom, MUTED);
  sorted.forEach((point, index) => {
    const y = (index + 0.5) * step;
    const look = deviceLook(point.result.device);
    const ends = intervalOf(point).map(x);
    canvas.rowLabel(labels[index], 0, y, left - 11, step);
    canvas.text(texts[index], canvas.width, y, { anchor: "end", colour: INK });
    canvas.line(canvas.left, y, canvas.right, y, GRID);
    if (ends.length > 0) drawPath(canvas.svg, ends.map((end) => [end, y]), look.colour, point.source);
    describePoint(drawPoint(canvas.svg, x(point.value), y, look, point.source), report, point, chart.unit);
  });
  canvas.legend(sourceEntries(points.map((point) => point.source), (source) => pointEntry(source, { colour: MUTED }, source)));
}
