"use strict";
// Numbers and names as text. Whatever the document says enters the page as text, never as markup.

const isKnown = (value) => value !== null && value !== undefined;
const isPositive = (value) => Number.isFinite(value) && value > 0;
const isEstimate = (source) => isKnown(source) && source !== "measured";

function formatNumber(value, digits = 3) {
  if (value === 0) return "0";
  const decimals = digits - 1 - Math.floor(Math.log10(Math.abs(value)));
  return value.toFixed(Math.min(20, Math.max(0, decimals)));
}

const formatCount = (count) => count.toLocaleString("en-GB");
const formatShare = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

function formatTick(value) {
  const [size, suffix] = value >= 1e6 ? [1e6, "M"] : value >= 1e3 ? [1e3, "k"] : [1, ""];
  return Number((value / size).toPrecision(4)) + suffix;
}

/** "≈1.20 ms (modelled)", or "1.20 ms" if it was measured. */
const withSource = (text, source) => (isEstimate(source) ? `≈${text} (${source})` : text);

function weakestSource(...sources) {
  return ["modelled", "compiler"].find((source) => sources.includes(source)) ?? "measured";
}

const describeValues = (values) =>
  Object.entries(values ?? {}).map(([name, value]) => `${name}=${value}`).join(" ");

const describeComparison = (comparison) => `${comparison.problem} ${comparison.label}`.trim();

function addElement(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}
