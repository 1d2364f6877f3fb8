"use strict";
// A network's time, layer by layer, on each device.

const MOST_CHARTED_LAYERS = 40;

function networkFigure(report, network) {
  const totalMs = (layer, run) => layer.count * run.time_ms;
  const shareOf = (layer, place) => totalMs(layer, layer.runs[place]) / network.runs[place].layers_ms;
  const timed = network.layers.filter((layer) => layer.runs.some((run) => isPositive(run.time_ms)));
  if (timed.length === 0) return null;
  const weight = (layer) => d3.max(layer.runs, (_, place) => shareOf(layer, place));
  const heaviest = new Set([...timed].sort((a, b) => weight(b) - weight(a)).slice(0, MOST_CHARTED_LAYERS));
  const layers = timed.filter((layer) => heaviest.has(layer));
  const nameOf = (layer) => layer.name + (layer.count > 1 ? ` ×${layer.count}` : "");
  const draw = (canvas) => {
    const step = 20;
    const left = Math.min(widestText(layers.map(nameOf)) + 12, 0.4 * canvas.width);
    canvas.frame(layers.length * step + 46, { left, top: 4, right: 16, bottom: 42 });
    const x = logScale(layers.flatMap((layer) => layer.runs.map((run) => totalMs(layer, run))), [canvas.left, canvas.right]);
    canvas.xAxis(x, logTicks(x, canvas.xTickCount), "ms, on a log scale", { grid: true });
    layers.forEach((layer, row) => {
      const y = canvas.top + (row + 0.5) * step;
      canvas.rowLabel(nameOf(layer), 0, y, left - 10, step);
      canvas.line(canvas.left, y, canvas.right, y, GRID);
      layer.runs.forEach((run, place) => {
        if (!isPositive(run.time_ms)) return;
        describeMark(drawPoint(canvas.svg, x(totalMs(layer, run)), y, deviceLook(run.device), "measured"),
          `${layer.name} on ${report.devices[run.device].label}`, `${layer.problem} ${layer.label}`,
          `${layer.count} × ${formatNumber(run.time_ms)} ms, ${formatShare(shareOf(layer, place))} of the network`,
          `${formatNumber(run.untuned_ms)} ms untuned`, describeValues(run.config));
      });
    });
    canvas.legend(network.runs.map(({ device }) => pointEntry(report.devices[device].label, deviceLook(device), "measured")));
  };
  return {
    name: "layers", title: layers.length < timed.length ? `The ${layers.length} heaviest layers` : "Where the time goes",
    note: "Layers of the same shape are added up. Further left is faster.", subject: network.label, wide: true, draw,
  };
}

function drawNetworks(report) {
  report.networks.forEach((network, index) =>
    showFigures(`network-${index + 1}`, [networkFigure(report, network)], "No layer took any time."));
}
