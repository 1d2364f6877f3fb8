"use strict";
// A chart's SVG element, its text and its axes.

const CHART_FONT = 'system-ui, "Segoe UI", Roboto, Helvetica, Arial, sans-serif';
const FONT_SIZE = 12;
const [INK, MUTED, RULE, GRID, CARD, ACCENT, WARNING] =
  ["ink", "muted", "rule", "grid", "card", "accent", "warning"].map((name) => `var(--${name})`);

const textRuler = document.createElement("canvas").getContext("2d");
textRuler.font = `${FONT_SIZE}px ${CHART_FONT}`;
const textWidth = (text) => textRuler.measureText(text).width;
const widestText = (texts) => Math.max(0, ...texts.map(textWidth));

/** Cuts from the middle, since names that are alike tend to differ at their ends. */
function fitText(text, width) {
  const letters = [...String(text)];
  let fitted = letters.join("");
  for (let kept = Math.min(letters.length - 1, 200); kept > 1 && textWidth(fitted) > width; --kept) {
    const tail = Math.floor(kept / 2);
    fitted = `${letters.slice(0, kept - tail).join("")}…${letters.slice(-tail).join("")}`;
  }
  return fitted;
}

function wrapText(text, width) {
  const lines = [];
  for (const word of String(text).split(" ")) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && textWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(fitText(word, width));
  }
  return lines;
}

/** A logarithmic scale with a little room around the values. */
function logScale(values, range, room = 1.25) {
  const [low, high] = d3.extent(values.filter(isPositive));
  return d3.scale.log().domain([low / room, high * room]).range(range);
}

/** At most `count` round values on a logarithmic scale. */
function logTicks(scale, count) {
  const [low, high] = d3.extent(scale.domain());
  if (high / low < 6) return d3.scale.linear().domain([low, high]).ticks(Math.min(count, 4)).filter(isPositive);
  const powers = d3.range(Math.floor(Math.log10(low)), Math.log10(high) + 1);
  const ticksOf = (steps) => powers.flatMap((power) => steps.map((step) => step * 10 ** power))
    .filter((tick) => tick >= low && tick <= high);
  const ticks = [[1, 2, 5], [1, 3]].map(ticksOf).find((some) => some.length <= count) ?? ticksOf([1]);
  return ticks.filter((_, index) => index % Math.ceil(ticks.length / count) === 0);
}

class Canvas {
  constructor(parent, width) {
    this.width = width;
    this.svg = d3.select(parent).append("svg").attr({ "font-family": CHART_FONT, "font-size": FONT_SIZE });
  }

  /** Sets the size, and the edges of the plot within the margins. */
  frame(height, { left = 48, right = 12, top = 22, bottom = 40 } = {}) {
    Object.assign(this, { left, top, right: this.width - right, bottom: height - bottom });
    this.resize(height);
  }

  resize(height) {
    this.height = height;
    this.svg.attr({ width: this.width, height, viewBox: `0 0 ${this.width} ${height}` });
  }

  text(text, x, y, { anchor = "start", colour = MUTED, parent = this.svg } = {}) {
    return parent.append("text").attr({ x, y, dy: "0.35em", "text-anchor": anchor })
      .style("fill", colour).text(text);
  }

  /** A name beside a row, on two lines if it needs them and the row has the room. */
  rowLabel(text, x, y, width, height, anchor = "start") {
    const [first, ...rest] = wrapText(text, width);
    const lines = height >= 28 && rest.length > 0 ? [first, rest.join(" ")] : [text];
    lines.forEach((line, index) =>
      this.text(fitText(line, width), x, y + 13 * (index - (lines.length - 1) / 2), { anchor, colour: INK }));
  }

  line(x1, y1, x2, y2, colour, parent = this.svg) {
    return parent.append("line").attr({ x1, y1, x2, y2 }).style("stroke", colour);
  }

  axis(scale, side, ticks, format, gridLength) {
    const axis = d3.svg.axis().scale(scale).orient(side).tickValues(ticks).tickFormat(format)
      .innerTickSize(-gridLength).outerTickSize(0).tickPadding(7);
    const offset = side === "left" ? [this.left, 0] : [0, this.bottom];
    const group = this.svg.append("g").attr("transform", `translate(${offset})`).call(axis);
    group.select("path").style({ fill: "none", stroke: side === "left" ? "none" : RULE });
    group.selectAll("line").style("stroke", GRID);
    group.selectAll("text").style("fill", MUTED);
  }

  yAxis(scale, ticks, title, format = formatTick) {
    this.axis(scale, "left", ticks, format, this.right - this.left);
    this.text(fitText(title, this.width), 0, 7);
  }

  xAxis(scale, ticks, title, { format = formatTick, grid = false } = {}) {
    this.axis(scale, "bottom", ticks, format, grid ? this.bottom - this.top : 0);
    const middle = (this.left + this.right) / 2;
    const fitted = fitText(title, this.width);
    this.text(fitted, Math.min(middle, this.width - textWidth(fitted) / 2), this.bottom + 32, { anchor: "middle" });
  }

  /** How many labels fit along the bottom. */
  get xTickCount() {
    return Math.max(3, Math.floor((this.right - this.left) / 60));
  }

  /** Adds rows below the chart. An entry is { label, draw(group) }, which draws around (0, 0). */
  legend(entries) {
    let [x, y] = [0, this.height + 14];
    for (const { label, draw } of entries) {
      const text = fitText(label, this.width - 32);
      if (x > 0 && x + 30 + textWidth(text) > this.width) [x, y] = [0, y + 20];
      draw(this.svg.append("g").attr("transform", `translate(${x + 12},${y})`));
      this.text(text, x + 30, y, { colour: INK });
      x += 46 + textWidth(text);
    }
    if (entries.length > 0) this.resize(y + 10);
  }
}
