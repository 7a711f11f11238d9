const section = document.getElementById("marks");
const body = section.querySelector("tbody");
const rows = [...body.rows];
const headings = [...section.querySelectorAll("thead th")];
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const byNumber = (a, b) => a - b;
// A cell with no number sorts below a zero.
const numberIn = (text) => (/^\d/.test(text) ? parseFloat(text) : -1);

headings.forEach((heading, column) => {
  heading.querySelector("button").onclick = () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const [read, compare] = column ? [numberIn, byNumber] : [String, byName];
    const keyed = rows.map((row) => [read(row.cells[column].textContent), row]);
    keyed.sort(([a], [b]) => sign * compare(a, b));
    // Emptied first, since taking rows out one at a time is far slower.
    body.replaceChildren();
    body.append(...keyed.map(([, row]) => row));
  };
});

section.querySelector("input").oninput = ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const row of rows) row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
};
