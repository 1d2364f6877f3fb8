"use strict";
// Points, lines and bars. Colour and shape tell the device; fill and dashes tell the source.

const DEVICE_COLOURS = 7;
const DEVICE_SHAPES = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross"];
const SOURCE_DASHES = { modelled: "6 4", compiler: "1 4" };
const SOURCE_FILL_OPACITY = { modelled: 0, compiler: 0.35 };

const deviceColour = (id) => `var(--device-${id % DEVICE_COLOURS})`;
const deviceLook = (id) => ({ colour: deviceColour(id), shape: DEVICE_SHAPES[id % DEVICE_SHAPES.length] });

/** Gives a mark the lines of its tooltip, which a screen reader reads too. */
const describeMark = (mark, ...lines) =>
  mark.attr({ role: "img", "aria-label": lines.filter(Boolean).join("\n") }).classed("datum", true);

function drawPoint(parent, x, y, { colour, shape = "circle" }, source, size = 46) {
  const point = parent.append("g").attr({ transform: `translate(${x},${y})`, "data-source": source });
  const d = d3.svg.symbol().type(shape).size(size)();
  point.append("circle").attr({ r: 9, opacity: 0 });  // Easier to point at.
  point.append("path").attr("d", d).style("fill", CARD);
  point.append("path").attr({ d, "stroke-width": 1.5, "fill-opacity": SOURCE_FILL_OPACITY[source] ?? 1 })
    .style({ fill: colour, stroke: colour });
  return point;
}

function drawPath(parent, points, colour, source, interpolation = "linear") {
  return parent.append("path").style("stroke", colour).attr({
    d: d3.svg.line().interpolate(interpolation)(points), fill: "none", "stroke-width": 2,
    "stroke-linecap": "round", "stroke-linejoin": "round", "stroke-dasharray": SOURCE_DASHES[source] ?? null,
  });
}

let patternCount = 0;

/** A colour, or for an estimate a pattern of it: stripes for a model, dots for a compiler. */
function sourceFill(parent, colour, source) {
  if (!isEstimate(source)) return colour;
  const id = `pattern-${patternCount++}`;
  const pattern = parent.append("defs").append("pattern")
    .attr({ id, width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" });
  const size = source === "modelled" ? { width: 1.8, height: 5 } : { width: 2, height: 2, rx: 1 };
  pattern.append("rect").attr(size).style("fill", colour);
  return `url(#${id})`;
}

function drawBar(parent, box, colour, source) {
  const fill = sourceFill(parent, colour, source);
  return parent.append("rect").attr({ ...box, width: Math.max(1, box.width), rx: 2, "data-source": source })
    .style({ fill, stroke: isEstimate(source) ? colour : "none" });
}

const lineEntry = (label, look, source) => ({
  label,
  draw(group) {
    drawPath(group, [[-11, 0], [11, 0]], look.colour, source);
    drawPoint(group, 0, 0, look, source);
  },
});

const pointEntry = (label, look, source) => ({ label, draw: (group) => drawPoint(group, 0, 0, look, source) });

const barEntry = (label, colour, source) => ({
  label,
  draw: (group) => drawBar(group, { x: -10, y: -6, width: 20, height: 12 }, colour, source),
});

/** Legend entries that tell the sources apart, unless all were measured. */
function sourceEntries(sources, entry) {
  if (!sources.some(isEstimate)) return [];
  return ["measured", "compiler", "modelled"].filter((source) => sources.includes(source)).map(entry);
}
