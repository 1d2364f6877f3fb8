"use strict";
// The trade between time and energy on one device.

/** Which config a result's least energy is of. */
function describeFrugal(result) {
  const { power_w: power, time_ms: time } = result.energy_winner ?? result;
  const name = result.energy_winner ? "the energy winner" : "the fastest config";
  return `${name}: kernel ${withSource(`${formatNumber(time, 4)} ms`, result.source)}${isKnown(power) ? `, ${formatNumber(power)} W` : ""}`;
}

function energyFrontFigure(report, result) {
  const { meter } = result.energy_winner ?? result;
  return {
    name: "energy-front", title: `Energy against time on ${report.devices[result.device].label}`,
    subject: describeResult(report, result),
    note: `No other config is both faster and more frugal than one on the line. Meter: ${meter}.`,
    draw: (canvas) => drawEnergyFront(canvas, result.energy_points, deviceLook(result.device)),
  };
}

/** Good configs lie close together, so the axes are linear and do not start at zero. */
function closeScale(values, range) {
  const [low, high] = d3.extent(values);
  const room = Math.max(0.08 * (high - low), 0.01 * high) || 1;
  return d3.scale.linear().domain([Math.max(0, low - room), high + room]).range(range);
}

function drawEnergyFront(canvas, points, look) {
  canvas.frame(280, { left: 56, right: 20 });
  const x = closeScale(points.map((point) => point.time_ms), [canvas.left, canvas.right]);
  const y = closeScale(points.map((point) => point.energy_mj), [canvas.bottom, canvas.top]);
  canvas.yAxis(y, y.ticks(5), "mJ for one run");
  canvas.xAxis(x, x.ticks(Math.min(5, canvas.xTickCount - 1)), "ms for one run");
  const place = (point) => [x(point.time_ms), y(point.energy_mj)];
  const drawConfig = (point, style, size) => describeMark(drawPoint(canvas.svg, ...place(point), style, "measured", size),
    point.differs_in || "the fastest config",
    `${formatNumber(point.energy_mj)} mJ, ${formatNumber(point.time_ms, 4)} ms, ${formatNumber(point.power_w)} W`);
  for (const point of points) if (!point.on_front) drawConfig(point, { colour: MUTED }, 14).attr("opacity", 0.6);
  const front = points.filter((point) => point.on_front).sort((a, b) => a.time_ms - b.time_ms);
  if (front.length > 1) drawPath(canvas.svg, front.map(place), look.colour, "measured", "step-after");
  for (const point of front) drawConfig(point, look);
}
