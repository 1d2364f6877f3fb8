"use strict";
// A roofline for each device.

function rooflineFigures(report, comparison) {
  const placed = resultsOf(report, comparison)
    .filter((result) => isPositive(result.gflop_per_s) && isPositive(result.flops_per_byte));
  return report.devices.map((device) => {
    const results = placed.filter((result) => result.device === device.id);
    if (results.length === 0) return null;
    const roof = { bandwidth: device.gb_per_s, peak: device.gflop_per_s?.[results[0].arithmetic], source: device.limit_source };
    return {
      name: "roofline", title: device.label, subject: `${describeComparison(comparison)}, roofline of ${device.label}`,
      note: describeRoof(roof, results[0].arithmetic), draw: (canvas) => drawRoofline(canvas, device, roof, results),
    };
  });
}

function describeRoof({ bandwidth, peak, source }, arithmetic) {
  const limits = [
    isPositive(bandwidth) && `${formatNumber(bandwidth)} GB/s`,
    isPositive(peak) && `${formatNumber(peak)} GFLOP/s in ${arithmetic}`,
  ].filter(Boolean);
  return limits.length > 0 ? withSource(limits.join(", "), source) : "Its limits are not known.";
}

function drawRoofline(canvas, device, roof, results) {
  canvas.frame(230, { left: 40 });
  const [bandwidth, peak] = [roof.bandwidth, roof.peak].map((limit) => (isPositive(limit) ? limit : Infinity));
  const ridge = peak / bandwidth;
  const x = logScale([ridge, ...results.map((result) => result.flops_per_byte)], [canvas.left, canvas.right], 2);
  const [first, last] = x.domain();
  const corners = [first, ridge, last].filter(isPositive)
    .map((intensity) => [intensity, Math.min(peak, bandwidth * intensity)]).filter(([, limit]) => isPositive(limit));
  const rates = [...corners.map(([, limit]) => limit), ...results.map((result) => result.gflop_per_s)];
  const y = logScale(rates, [canvas.bottom, canvas.top], 1.4);
  canvas.yAxis(y, logTicks(y, 5), "GFLOP/s");
  canvas.xAxis(x, logTicks(x, canvas.xTickCount + 1), "FLOP per byte");
  if (corners.length > 0) {
    const outline = corners.map(([intensity, limit]) => [x(intensity), y(limit)]);
    canvas.svg.append("polygon").style("fill", MUTED)
      .attr({ points: [...outline, [canvas.right, canvas.bottom], [canvas.left, canvas.bottom]].join(" "), opacity: 0.07 });
    drawPath(canvas.svg, outline, MUTED, roof.source);
  }
  results.forEach((result, index) => {
    const [across, down] = [x(result.flops_per_byte), y(result.gflop_per_s)];
    describeMark(drawPoint(canvas.svg, across, down, deviceLook(device.id), result.source),
      `${device.label} ${result.x ?? ""}`, withSource(`${formatNumber(result.gflop_per_s)} GFLOP/s`, result.source),
      `${formatNumber(result.flops_per_byte)} FLOP per byte`,
      isKnown(result.share_of_limit) && `${formatShare(result.share_of_limit)} of the limit`);
    if (results.length > 1 && (index === 0 || index === results.length - 1)) {
      const text = fitText(result.x, 70);
      canvas.text(text, Math.min(across + 2, canvas.width - textWidth(text)), down + 15);
    }
  });
}
