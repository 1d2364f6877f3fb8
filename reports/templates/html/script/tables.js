"use strict";
// Sorting and filtering for the tables that the page came with. Each tbody is one item.

const ROWS_AT_FIRST = 20;
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

class ItemTable {
  constructor(holder) {
    this.table = holder.querySelector("table");
    this.headers = [...this.table.tHead.rows[0].cells];
    this.items = [...this.table.tBodies].map((body) => ({
      body,
      cells: [...body.rows[0].cells].map((cell) => cell.textContent.trim()),
      text: [...body.querySelectorAll("td")].map((cell) => cell.textContent).join(" ").toLowerCase(),
    }));
    this.showsAll = false;
    this.addFilters(holder);
    this.more = addElement(holder.parentNode, "button", "", "show-all");
    this.more.addEventListener("click", () => {
      this.showsAll = !this.showsAll;
      this.update();
    });
    this.headers.forEach((header, column) => {
      const title = header.textContent;
      header.replaceChildren();
      addElement(header, "button", title).addEventListener("click", () => this.sort(column));
    });
    this.update();
    this.table.classList.add("ready");
  }

  addFilters(holder) {
    const bar = addElement(holder.parentNode, "div", "", "controls table-filters");
    holder.before(bar);
    bar.hidden = this.items.length < 2;
    this.search = Object.assign(addElement(bar, "input"), { type: "search", placeholder: "Search" });
    this.search.setAttribute("aria-label", `Search ${holder.getAttribute("aria-label")}`);
    this.filters = this.headers.flatMap((header, column) => {
      if (!header.hasAttribute("data-filter")) return [];
      const values = [...new Set(this.items.map((item) => item.cells[column]))].filter(Boolean).sort(naturalOrder);
      if (values.length < 2) return [];
      const select = addElement(bar, "select");
      select.setAttribute("aria-label", header.textContent);
      select.append(new Option(`${header.textContent}: all`, ""), ...values.map((value) => new Option(value, value)));
      return [{ select, column }];
    });
    this.count = addElement(bar, "output");
    for (const event of ["input", "change"]) bar.addEventListener(event, () => this.update());
  }

  /** Empty cells come last, whichever way. */
  sort(column) {
    const header = this.headers[column];
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of this.headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const number = (text) => parseFloat(text.replace("≈", ""));
    const order = header.matches(".n") ? (a, b) => number(a) - number(b) : naturalOrder;
    this.items.sort(({ cells: { [column]: a } }, { cells: { [column]: b } }) => (a && b ? sign * order(a, b) : !a - !b));
    this.table.append(...this.items.map((item) => item.body));
    this.update();
  }

  update(showsAll = this.showsAll) {
    const words = this.search.value.toLowerCase().split(/\s+/);
    let matches = 0;
    for (const { body, cells, text } of this.items) {
      const isMatch = words.every((word) => text.includes(word)) &&
        this.filters.every(({ select, column }) => !select.value || select.value === cells[column]);
      matches += isMatch;
      body.hidden = !isMatch || (!showsAll && matches > ROWS_AT_FIRST);
    }
    for (const control of [this.search, ...this.filters.map(({ select }) => select)]) {
      control.classList.toggle("in-use", control.value !== "");
    }
    this.count.value = `${formatCount(matches)} of ${formatCount(this.items.length)}`;
    this.more.hidden = matches <= ROWS_AT_FIRST;
    this.more.textContent = showsAll ? `Show the first ${ROWS_AT_FIRST}` : `Show all ${formatCount(matches)}`;
  }
}
