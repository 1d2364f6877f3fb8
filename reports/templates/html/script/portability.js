"use strict";
// How each device's winner does on the others.

/** `visits` are those of one case of the comparison. */
function portabilityFigure(report, comparison, visits) {
  if (visits.length === 0) return null;
  const ids = [...new Set(visits.flatMap(({ home, host }) => [home, host]))].sort((a, b) => a - b);
  const label = (id) => report.devices[id].label;
  const results = resultsOf(report, comparison).filter((result) => result.x === visits[0].x);
  const cells = visits.map(({ home, host, share, exact, status }) => {
    const source = results.find((result) => result.device === host)?.source;
    return {
      column: ids.indexOf(host), row: ids.indexOf(home), source: isKnown(share) ? source : null,
      strength: isKnown(share) ? Math.min(1, share) : null,
      text: isKnown(share) ? formatShare(share) + (exact ? "" : "*") : "✕",
      lines: [`The winner of ${label(home)} on ${label(host)}`,
        isKnown(share) ? withSource(`${formatShare(share)} of that device's best speed`, source) : FAILURE_NAMES[status] ?? status,
        !exact && "with the nearest valid config"],
    };
  });
  const own = ids.map((id, index) => ({
    column: index, row: index, strength: 0, text: "own", lines: [`${label(id)} with its own winner`],
  }));
  const keys = [
    "100% is as fast as the device's own winner; a blank was not timed.",
    visits.some((visit) => isKnown(visit.share) && !visit.exact) && "* The nearest valid config stood in.",
    visits.some((visit) => !isKnown(visit.share)) && "✕ It did not work there.",
  ];
  return {
    name: "portability", title: "Each winner's speed on the other devices", wide: true,
    note: keys.filter(Boolean).join(" "), subject: `${describeComparison(comparison)} ${visits[0].x ?? ""}`,
    draw: (canvas) => drawMatrix(canvas, {
      columns: ids.map(label), rows: ids.map(label), columnTitle: "run on", rowTitle: "tuned for", cells: [...cells, ...own],
    }),
  };
}
