"use strict";
// The largest changes since an older database.

const MOST_CHANGES = 12;

function changesFigure(report) {
  const all = report.changes.filter(({ change, ratio }) => ["faster", "slower"].includes(change) && isPositive(ratio));
  if (all.length === 0) return null;
  const size = (change) => Math.abs(Math.log(change.ratio));
  const shown = all.sort((a, b) => size(b) - size(a)).slice(0, MOST_CHANGES).sort((a, b) => b.ratio - a.ratio);
  const draw = (canvas) => {
    const step = 34;
    const middle = canvas.width / 2;
    const reach = d3.scale.linear().domain([0, d3.max(shown, size)]).range([0, middle]);
    canvas.frame(shown.length * step);
    shown.forEach((change, index) => {
      const y = index * step;
      const isFaster = change.ratio > 1;
      const label = `${change.device} · ${change.problem} ${Object.values(change.case ?? {}).join(" ")}`;
      const text = withSource(`${formatNumber(Math.exp(size(change)))}× ${change.change}`, change.source);
      const row = describeMark(canvas.svg.append("g"), change.device, `${change.problem} ${describeValues(change.case)}`,
        `${formatNumber(change.old_ms, 4)} → ${formatNumber(change.new_ms, 4)} ms`, text);
      canvas.text(fitText(label, canvas.width - textWidth(text) - 12), 0, y + 8, { colour: INK, parent: row });
      canvas.text(text, canvas.width, y + 8, { anchor: "end", parent: row });
      const box = { x: 0, y: y + 18, width: canvas.width, height: 9 };
      const width = reach(size(change));
      drawBar(row, box, GRID);
      drawBar(row, { ...box, x: isFaster ? middle : middle - width, width }, isFaster ? ACCENT : WARNING, change.source);
      canvas.line(middle, y + 16, middle, y + 29, INK, row);
    });
  };
  return {
    name: "changes", title: all.length > shown.length ? `The ${shown.length} largest changes` : "What got faster or slower",
    note: "Slower to the left and faster to the right, on a log scale.", subject: `since ${report.against_name}`, wide: true, draw,
  };
}
