"use strict";
// The tooltip of the mark that is pointed at, tapped, or reached with the arrow keys.

function enableTooltips() {
  const tooltip = document.getElementById("tooltip");
  let current = null;

  function show(mark) {
    current = mark;
    tooltip.hidden = !mark;
    if (!mark) return;
    tooltip.textContent = mark.getAttribute("aria-label");
    const box = mark.getBoundingClientRect();
    const rightmost = document.documentElement.clientWidth - tooltip.offsetWidth - 4;
    const left = Math.max(4, Math.min(rightmost, box.left + (box.width - tooltip.offsetWidth) / 2));
    tooltip.style.left = `${scrollX + left}px`;
    tooltip.style.top = `${scrollY + box.top - tooltip.offsetHeight - 4}px`;
  }

  document.addEventListener("pointerover", (event) => show(event.target.closest(".datum")));
  document.addEventListener("focusin", () => show(current?.matches(":hover") ? current : null));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") show(null);
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step || !event.target.matches("figure svg")) return;
    event.preventDefault();
    const marks = [...event.target.querySelectorAll(".datum")];
    show(marks.at((marks.includes(current) ? marks.indexOf(current) + step : 0) % marks.length));
  });
}
