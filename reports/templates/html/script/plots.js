"use strict";
// Two forms that several charts take: labelled bars, and a matrix of shaded cells.

/** Rows are { label, value, text, colour, source, start }, each a bar under its label. */
function drawBars(canvas, rows, limit) {
  const step = 34;
  canvas.frame(rows.length * step);
  const x = d3.scale.linear().domain([0, limit || 1]).range([0, canvas.width]);
  rows.forEach(({ label, value, text, colour, source, start = 0 }, index) => {
    const y = index * step;
    const row = describeMark(canvas.svg.append("g"), label, text);
    canvas.text(fitText(label, canvas.width - textWidth(text) - 12), 0, y + 8, { colour: INK, parent: row });
    canvas.text(text, canvas.width, y + 8, { anchor: "end", parent: row });
    const box = { x: 0, y: y + 18, width: canvas.width, height: 9 };
    drawBar(row, box, GRID);
    if (value > 0) drawBar(row, { ...box, x: Math.min(x(start), canvas.width - 1), width: x(value) }, colour, source);
  });
}

/**
 * Cells are { column, row, strength (0 to 1, or null for none), text, lines, source, outlined }.
 * Labels that do not fit above their columns are slanted, and those that would collide left out.
 */
function drawMatrix(canvas, { columns, rows, columnTitle, rowTitle, cells }) {
  const left = Math.min(0.35 * canvas.width, widestText([...rows, rowTitle])) + 10;
  const room = Math.min(200, (canvas.width - left) / columns.length);
  const headings = columns.map((label) => wrapText(label, room - 6));
  const lineCount = d3.max(headings, (lines) => lines.length);
  const isSlanted = lineCount > 4 || widestText(columns.flatMap((label) => label.split(" "))) > room - 6;
  const slantedWidth = Math.min(widestText(columns), canvas.width / 3, 180);
  const width = isSlanted ? Math.min(room, (canvas.width - left - Math.max(0, slantedWidth / 2 - room / 2)) / columns.length) : room;
  const height = Math.max(Math.min(40, 520 / rows.length), 3);
  const top = 26 + (isSlanted ? 0.87 * slantedWidth + 12 : 15 * lineCount);
  canvas.frame(top + rows.length * height);
  canvas.text(fitText(columnTitle, canvas.width - left), left + (columns.length * width) / 2, 7, { anchor: "middle" });
  canvas.text(fitText(rowTitle, left - 9), left - 8, top - 11, { anchor: "end" });
  columns.forEach((label, index) => {
    if (index % Math.ceil(15 / width) !== 0) return;
    const [x, y] = [left + (index + 0.5) * width, top - 11];
    if (isSlanted) {
      canvas.text(fitText(label, slantedWidth), x, y, { colour: INK }).attr("transform", `rotate(-60,${x},${y})`);
      return;
    }
    headings[index].forEach((line, place, lines) =>
      canvas.text(line, x, y - 15 * (lines.length - 1 - place), { anchor: "middle", colour: INK }));
  });
  rows.forEach((label, index) => {
    if (index % Math.ceil(14 / height) !== 0) return;
    canvas.rowLabel(label, left - 8, top + (index + 0.5) * height, left - 9, height, "end");
  });
  const textOf = (cell) => (isEstimate(cell.source) ? "≈" : "") + cell.text;
  const fontSize = Math.min(FONT_SIZE, height - 5, (FONT_SIZE * (width - 6)) / widestText(cells.map(textOf)));
  for (const cell of cells) {
    const gap = Math.min(2, width / 8, height / 8);
    const box = { x: left + cell.column * width, y: top + cell.row * height, width: width - gap, height: height - gap, rx: 3 };
    const group = describeMark(canvas.svg.append("g"), ...cell.lines);
    // Skips the middle shades, on which neither dark nor light text reads.
    const isStrong = cell.strength > 0.6;
    const opacity = isStrong ? 0.25 + 0.75 * cell.strength : 0.05 + 0.65 * (cell.strength ?? 0);
    group.append("rect").attr({ ...box, "fill-opacity": opacity }).style("fill", isKnown(cell.strength) ? "var(--heat)" : WARNING);
    const colour = isStrong ? CARD : INK;
    if (cell.outlined || isEstimate(cell.source)) {
      group.append("rect").style("stroke", colour).attr({
        x: box.x + 2, y: box.y + 2, width: Math.max(0, box.width - 4), height: Math.max(0, box.height - 4), rx: 2,
        fill: "none", "stroke-width": cell.outlined ? 2 : 0.5, "stroke-dasharray": SOURCE_DASHES[cell.source] ?? null,
      });
    }
    if (fontSize < 7.5) continue;
    canvas.text(textOf(cell), box.x + box.width / 2, box.y + box.height / 2, { anchor: "middle", colour, parent: group })
      .attr("font-size", fontSize);
  }
}
