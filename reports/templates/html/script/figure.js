"use strict";
// Figures: a caption, a chart and its download.

/**
 * Replaces a section's figures. Each is { name, title, note, subject, wide, draw(canvas) }, or null
 * to leave it out; `subject` says in a download what the page's controls say here.
 */
function showFigures(sectionId, figures, whenNone) {
  const holder = document.querySelector(`#${sectionId} .figures`);
  const shown = figures.filter(Boolean);
  // Keeps the page from jumping while it is empty.
  holder.style.minHeight = `${holder.offsetHeight}px`;
  holder.replaceChildren();
  if (shown.length === 0) addElement(holder, "p", whenNone, "muted");
  // A chart's width is known only once all its neighbours are there.
  const plots = shown.map((figure) => addFigure(holder, figure));
  const widths = plots.map((plot) => Math.max(200, plot.clientWidth));
  shown.forEach((figure, index) => {
    const canvas = new Canvas(plots[index], widths[index]);
    canvas.svg.attr({ role: "group", tabindex: 0, "aria-label": `${figure.title}. Arrow keys step through it.` });
    figure.draw(canvas);
  });
  holder.style.minHeight = "";
}

function addFigure(holder, figure) {
  const element = addElement(holder, "figure", "", figure.wide ? "wide" : "");
  element.dataset.chart = figure.name;
  const caption = addElement(element, "figcaption");
  addElement(caption, "h3", figure.title);
  const button = addElement(caption, "button", "↓ SVG");
  button.setAttribute("aria-label", `Download as SVG: ${figure.title}`);
  button.addEventListener("click", () => downloadChart(element.querySelector("svg"), figure));
  addElement(caption, "p", figure.note);
  return addElement(element, "div");
}

/** The chart with its caption, its tooltips and the theme's colours, needing nothing of the page. */
function standaloneSvg(original, figure) {
  const margin = 16;
  const { width, height } = original.viewBox.baseVal;
  const svg = d3.select(original.cloneNode(true)).attr({ tabindex: null, "aria-label": null });
  // Bold letters are wider.
  const title = wrapText(figure.title, 0.85 * width);
  const lines = [...title, ...[figure.subject, figure.note].filter(Boolean).flatMap((text) => wrapText(text, width))];
  const above = 17 * lines.length + 8;
  const box = { x: -margin, y: -above - margin, width: width + 2 * margin, height: height + above + 2 * margin };
  svg.attr({ width: box.width, height: box.height, viewBox: Object.values(box).join(" ") });
  svg.insert("rect", ":first-child").attr(box).style("fill", CARD);
  svg.insert("title", ":first-child").text(figure.title);
  lines.forEach((line, index) => {
    const isTitle = index < title.length;
    svg.append("text").attr({ y: 12 - above + 17 * index, "font-weight": isTitle ? "bold" : null })
      .style("fill", isTitle ? INK : MUTED).text(line);
  });
  for (const mark of svg.node().querySelectorAll(".datum")) {
    d3.select(mark).append("title").text(mark.getAttribute("aria-label"));
  }
  // As attributes, which more programs read than styles.
  const theme = getComputedStyle(document.documentElement);
  for (const element of svg.node().querySelectorAll("[style]")) {
    for (const property of element.style) {
      element.setAttribute(property, element.style.getPropertyValue(property).replaceAll('"', "")
        .replace(/var\((.*)\)/, (_, name) => theme.getPropertyValue(name).trim()));
    }
    element.removeAttribute("style");
  }
  // XML has no way to write most control characters.
  return new XMLSerializer().serializeToString(svg.node())
    .replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
}

function downloadChart(svg, figure) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([standaloneSvg(svg, figure)], { type: "image/svg+xml" }));
  link.download = `${`${figure.name} ${figure.subject}`.replace(/\W+/g, "-").slice(0, 100).replace(/-$/, "")}.svg`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
