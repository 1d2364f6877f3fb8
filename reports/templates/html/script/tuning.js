"use strict";
// One result: its winner, and what the search for it saw.

const FAILURE_NAMES = {
  wrong: "wrong output", build_failed: "failed to build", launch_failed: "failed to launch",
  crashed: "crashed", timed_out: "timed out",
};
const MOST_REASONS = 6;
const MOST_PARAMETERS = 8;

const describeResult = (report, result) =>
  `${describeComparison(report.comparisons[result.comparison])} ${result.x ?? ""} on ${report.devices[result.device].label}`;

function showWinnerCard(report, result) {
  const card = document.getElementById("winner-card");
  card.replaceChildren();
  const facts = addElement(card, "dl");
  const addFact = (name, value, format, source) => {
    if (!isKnown(value)) return;
    const fact = addElement(facts, "div");
    addElement(fact, "dt", name);
    const figure = addElement(fact, "dd", `${isEstimate(source) ? "≈" : ""}${format(value)} `);
    if (isEstimate(source)) addElement(figure, "span", source, `badge ${source}`);
  };
  const milliseconds = (time) => `${formatNumber(time, 4)} ms`;
  addFact("Winner", result.time_ms, milliseconds, result.source);
  addFact("Baseline", result.baseline_ms, milliseconds, result.baseline_source);
  addFact("Speed-up", result.speed_up, (factor) => `${formatNumber(factor)}×`, weakestSource(result.source, result.baseline_source));
  addFact("Of the device's limit", result.share_of_limit, formatShare, result.source);
  addFact("Storage / arithmetic", result.arithmetic, (type) => `${result.storage ?? type} / ${type}`);

  const chips = addElement(card, "div", "", "chips");
  for (const [name, value] of Object.entries(result.config ?? {})) {
    const before = result.baseline_config?.[name];
    const isChanged = isKnown(before) && before !== value;
    const chip = addElement(chips, "code", `${name}=`, isChanged ? "changed" : "");
    addElement(chip, isChanged ? "b" : "span", value);
    if (isChanged) addElement(chip, "span", ` (baseline ${before})`, "muted");
  }
  const origin = [
    report.devices[result.device].name, result.driver && `driver ${result.driver}`, result.date?.slice(0, 10),
    result.command && !result.command_stored && "its own command was not kept; this one sweeps the same case",
  ];
  addElement(card, "p", origin.filter(Boolean).join(" · "), "muted");
  if (result.command) addElement(card, "pre", result.command);
}

function tuningFigures(report, result) {
  const charts = [funnelFigure, ...(result.detail ? [progressFigure, spreadFigure, importanceFigure, heatMapFigure] : [])];
  // A search can rest on a model even where its winner was then measured.
  const search = { ...result, source: result.detail?.source ?? result.source };
  const subject = withSourceNote(describeResult(report, result), search.source);
  return charts.map((chart) => chart(search)).filter(Boolean).map((figure) => ({ ...figure, subject }));
}

const withSourceNote = (text, source) => (isEstimate(source) ? `${text} (${source})` : text);
const timeTitle = (result) => withSourceNote("ms, log scale", result.source);

/** Each loss starts where what is left ends, so that the bars step down as a funnel. */
function funnelFigure(result) {
  const { counts } = result;
  if (!isPositive(counts?.space)) return null;
  const reasons = Object.entries(result.pruned_by ?? {}).sort((a, b) => b[1] - a[1]);
  if (reasons.length > MOST_REASONS) {
    const rest = reasons.splice(MOST_REASONS - 1);
    reasons.push([`${rest.length} other reasons`, d3.sum(rest, ([, count]) => count)]);
  }
  const rows = [];
  let remaining = 0;
  const addStage = (label, value, source) => {
    remaining = value;
    rows.push({ label: withSourceNote(label, source), value, text: formatCount(value), colour: deviceColour(result.device), source });
  };
  const addLoss = (label, value) => {
    remaining = Math.max(0, remaining - value);
    if (value > 0) rows.push({ label: `− ${label}`, value, start: remaining, text: formatCount(value), colour: MUTED });
  };
  addStage(counts.estimated ? "All configs, estimated from a sample" : "All configs", counts.space);
  for (const [reason, count] of reasons) addLoss(reason, count);
  if (counts.pruned > 0) addStage("Left after pruning", counts.space - counts.pruned);
  addStage("Tried", counts.tried, result.source);
  for (const [status, label] of Object.entries(FAILURE_NAMES)) addLoss(label, counts[status] ?? 0);
  addStage("Worked", counts.ok, result.source);
  return {
    name: "funnel", title: "From the space to the trials",
    note: result.detail ? "Pruning rules configs out without running them." : "To keep this file small, the other charts of this result were left out.",
    draw: (canvas) => drawBars(canvas, rows, counts.space),
  };
}

function progressFigure(result) {
  const steps = (result.detail.progress ?? []).filter(([, time]) => isPositive(time));
  if (steps.length === 0) return null;
  const [lastTrial, best] = steps.at(-1);
  const trials = Math.max(result.detail.tried, lastTrial);
  const [foundAt] = steps.find(([, time]) => time === best);
  const draw = (canvas) => {
    canvas.frame(270, { right: 20 });
    const x = d3.scale.linear().domain([0, trials]).range([canvas.left, canvas.right]);
    const y = logScale(steps.map(([, time]) => time), [canvas.bottom, canvas.top]);
    const look = deviceLook(result.device);
    canvas.yAxis(y, logTicks(y, 6), timeTitle(result));
    canvas.xAxis(x, x.ticks(canvas.xTickCount).filter(Number.isInteger), "trials");
    drawPath(canvas.svg, [...steps, [trials, best]].map(([trial, time]) => [x(trial), y(time)]), look.colour, result.source, "step-after");
    for (const [trial, time] of steps.filter(([number]) => number <= foundAt)) {
      describeMark(drawPoint(canvas.svg, x(trial), y(time), look, result.source, 24),
        `Trial ${formatCount(trial)}`, withSource(`${formatNumber(time)} ms`, result.source));
    }
  };
  const place = `trial ${formatCount(foundAt)} of ${formatCount(trials)}`;
  const note = result.detail.sampled ? `In the sample of trials that was kept, the best came near ${place}.` : `The best came at ${place}.`;
  return { name: "progress", title: "Best so far", note, draw };
}

function spreadFigure(result) {
  const { edges_ms: edges, counts, whole_space: isWhole } = result.detail.spread ?? {};
  if (!counts?.length || !edges.every(isPositive)) return null;
  const draw = (canvas) => {
    canvas.frame(250, { top: 38 });
    const x = logScale([...edges, result.baseline_ms, result.time_ms], [canvas.left, canvas.right], 1.1);
    const y = d3.scale.linear().domain([0, d3.max(counts)]).nice(4).range([canvas.bottom, canvas.top]);
    canvas.yAxis(y, y.ticks(4).filter(Number.isInteger), "configs");
    canvas.xAxis(x, logTicks(x, canvas.xTickCount), timeTitle(result));
    counts.forEach((count, index) => {
      if (count === 0) return;
      const [low, high] = [edges[index], edges[index + 1]];
      const box = { x: x(low), y: y(count), width: x(high) - x(low) - 1.5, height: canvas.bottom - y(count) };
      describeMark(drawBar(canvas.svg, box, deviceColour(result.device), result.source),
        withSource(`${formatNumber(low)} to ${formatNumber(high)} ms`, result.source), `configs: ${formatCount(count)}`);
    });
    let taken = -Infinity;
    for (const [label, time] of [["winner", result.time_ms], ["baseline", result.baseline_ms]]) {
      if (!isPositive(time)) continue;
      canvas.line(x(time), canvas.top - 4, x(time), canvas.bottom, INK);
      const start = Math.min(Math.max(x(time) - textWidth(label) / 2, taken), canvas.width - textWidth(label));
      canvas.text(label, start, canvas.top - 12, { colour: INK });
      taken = start + textWidth(label) + 8;
    }
  };
  return {
    name: "spread", title: isWhole ? "The spread of the whole space" : "The spread of what was tried", draw,
    note: `${formatCount(d3.sum(counts))} stored times.${isWhole ? "" : " A search favours fast configs, so the whole space is likely slower."}`,
  };
}

function importanceFigure(result) {
  const all = [...(result.detail.importance ?? [])].sort((a, b) => b.share - a.share);
  if (all.length === 0) return null;
  const rows = all.slice(0, MOST_PARAMETERS).map(({ parameter, share }) => ({
    label: parameter, value: share, text: (isEstimate(result.source) ? "≈" : "") + formatShare(share),
    colour: deviceColour(result.device), source: result.source,
  }));
  return {
    name: "importance", title: "Which parameters matter", draw: (canvas) => drawBars(canvas, rows, 1),
    note: `How much of the differences in time each explains alone; the shares can overlap.${all.length > rows.length ? ` The top ${rows.length} of ${all.length}.` : ""}`,
  };
}

function heatMapFigure(result) {
  const map = result.detail.heat_map;
  const timed = map?.cells.filter(([, , time]) => isPositive(time)) ?? [];
  if (timed.length === 0) return null;
  const [best, worst] = d3.extent(timed, ([, , time]) => time);
  const cells = timed.map(([column, row, time, trials]) => ({
    column, row, text: formatNumber(time), source: result.source, outlined: time === best,
    strength: worst > best ? Math.log(worst / time) / Math.log(worst / best) : 1,
    lines: [`${map.x}=${map.x_values[column]} ${map.y}=${map.y_values[row]}`,
      `at best ${withSource(`${formatNumber(time)} ms`, result.source)}`, `trials: ${formatCount(trials)}`],
  }));
  return {
    name: "heat-map", title: "The top two together",
    note: "The best time in ms that was found for each pair. A stronger shade is faster.",
    draw: (canvas) => drawMatrix(canvas, {
      columns: map.x_values.map(String), rows: map.y_values.map(String), columnTitle: map.x, rowTitle: map.y, cells,
    }),
  };
}
